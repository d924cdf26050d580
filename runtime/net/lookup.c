/* Looks names up on threads of their own, since getaddrinfo() blocks and cannot be interrupted.
 * The threads serve the whole process, and end when no lookup waits. */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "../thread.h"
#include "transport.h"

enum { MOST_THREADS = 32 };

struct wake_lookup {
  wake_url url;
  wake_addresses addresses;
  wake_reason reason;
  int bell;
  /* Under the lock. */
  wake_io result;
  bool abandoned;
  wake_lookup *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static wake_lookup *waiting, **waiting_end = &waiting;
static int thread_count;

static wake_lookup *take_next(void) {
  wake_lookup *lookup = waiting;
  if (lookup) waiting = lookup->next;
  if (!waiting) waiting_end = &waiting;
  return lookup;
}

static void *look_up(void *unused) {
  pthread_mutex_lock(&lock);
  for (wake_lookup *lookup; (lookup = take_next());) {
    bool wanted = !lookup->abandoned;
    pthread_mutex_unlock(&lock);
    bool found = wanted && wake_resolve(&lookup->url, &lookup->addresses, &lookup->reason);
    pthread_mutex_lock(&lock);
    lookup->result = found ? WAKE_IO_DONE : WAKE_IO_FAULT;
    if (lookup->abandoned)
      free(lookup);
    else
      wake_bell_ring(lookup->bell);
  }
  thread_count--;
  pthread_mutex_unlock(&lock);
  return unused;
}

static void add_thread(void) {
  pthread_t thread;
  errno = wake_thread_start(&thread, look_up, NULL);
  if (errno) return;
  pthread_detach(thread);
  thread_count++;
}

static bool enqueue(wake_lookup *lookup) {
  pthread_mutex_lock(&lock);
  if (thread_count < MOST_THREADS) add_thread();
  bool served = thread_count > 0;
  if (served) {
    *waiting_end = lookup;
    waiting_end = &lookup->next;
  }
  pthread_mutex_unlock(&lock);
  return served;
}

wake_lookup *wake_lookup_start(const wake_url *url, wake_reason *reason) {
  wake_lookup *lookup = calloc(1, sizeof *lookup);
  if (!lookup) {
    wake_because(reason, "out of memory");
    return NULL;
  }
  lookup->url = *url;
  lookup->result = WAKE_IO_BLOCKED;
  lookup->bell = wake_bell_open();
  if (lookup->bell >= 0 && enqueue(lookup)) return lookup;
  wake_because(reason, "%s%s", lookup->bell < 0 ? "" : "cannot create a thread: ", strerror(errno));
  if (lookup->bell >= 0) close(lookup->bell);
  free(lookup);
  return NULL;
}

int wake_lookup_fd(const wake_lookup *lookup) { return lookup->bell; }

wake_io wake_lookup_result(wake_lookup *lookup, wake_addresses *addresses, wake_reason *reason) {
  pthread_mutex_lock(&lock);
  wake_io result = lookup->result;
  pthread_mutex_unlock(&lock);
  if (result == WAKE_IO_DONE) *addresses = lookup->addresses;
  if (result == WAKE_IO_FAULT) *reason = lookup->reason;
  return result;
}

void wake_lookup_free(wake_lookup *lookup) {
  pthread_mutex_lock(&lock);
  close(lookup->bell);
  lookup->abandoned = true;
  if (lookup->result != WAKE_IO_BLOCKED) free(lookup);
  pthread_mutex_unlock(&lock);
}
