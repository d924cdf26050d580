/* A link as its node sees it, and how the threads that share it call each other. */
#include "link.h"

#include <sys/eventfd.h>
#include <time.h>
#include <unistd.h>

#include "../../thread.h"

/* How often a node that waits for its first connection looks whether the graph was stopped. */
#define STOP_CHECK (50 * WAKE_MS)

/* The real clock, even in a simulation, since the server is real. */
int64_t wake_nats_now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * WAKE_S + time.tv_nsec;
}

void wake_nats_poke(nats_link *link) {
  if (!link->poked) pthread_cond_signal(&link->poke);
  link->poked = true;
}

void wake_nats_ring(nats_link *link) {
  if (!link->rung) eventfd_write(link->bell, 1);
  link->rung = true;
  pthread_cond_signal(&link->news);
}

void wake_nats_wait(nats_link *link, pthread_cond_t *condition, int64_t deadline) {
  struct timespec time = {deadline / WAKE_S, deadline % WAKE_S};
  if (deadline == WAKE_FOREVER)
    pthread_cond_wait(condition, &link->lock);
  else
    pthread_cond_timedwait(condition, &link->lock, &time);
}

static void init_conditions(nats_link *link) {
  pthread_condattr_t monotonic;
  pthread_condattr_init(&monotonic);
  pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
  pthread_cond_init(&link->poke, &monotonic);
  pthread_cond_init(&link->news, &monotonic);
  pthread_condattr_destroy(&monotonic);
}

void *wake_nats_create(wake_node *node, const wake_nats_options *options, const nats_role *role,
                       size_t size) {
  nats_link *link = calloc(1, size);
  if (!link) {
    wake_fail(node, NULL, 0, "out of memory");
    return NULL;
  }
  *link = (nats_link){.role = role, .node = node, .options = *options, .bell = -1};
  pthread_mutex_init(&link->lock, NULL);
  init_conditions(link);
  return link;
}

/* The threads that libnats starts from the keeper inherit its blocked signals. */
static bool create_keeper(nats_link *link) {
  int code = wake_thread_start(&link->keeper, wake_nats_keep, link);
  link->has_keeper = code == 0;
  return link->has_keeper || REFUSE(link, code, "cannot create a thread: %s", strerror(code));
}

bool wake_nats_start(nats_link *link) {
  if (link->options.connect_timeout <= 0)
    return REFUSE(link, EINVAL, "connect_timeout must be above zero");
  if (!wake_nats_read_servers(link)) return false;
  link->bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  if (link->bell < 0) return REFUSE(link, errno, "cannot make a descriptor: %s", strerror(errno));
  link->first_deadline = later_by(wake_nats_now(), link->options.connect_timeout);
  if (!create_keeper(link)) return false;
  nats_lock(link);
  while (!link->was_ready && !link->failed && !wake_stopping(link->node))
    wake_nats_wait(link, &link->news, wake_nats_now() + STOP_CHECK);
  nats_unlock(link);
  return !wake_nats_report(link);
}

bool wake_nats_report(nats_link *link) {
  nats_lock(link);
  bool failed = link->failed;
  nats_unlock(link);
  return failed && !REFUSE(link, EIO, "%s", link->trouble);
}

static void hear_bell(void *context) {
  nats_link *link = context;
  eventfd_t rings;
  nats_lock(link);
  eventfd_read(link->bell, &rings);
  link->rung = false;
  nats_unlock(link);
  if (!wake_nats_report(link)) link->role->answer(link);
}

void wake_nats_watch(nats_link *link) {
  if (link->watch.node) return;
  wake_watch_start(link->node, &link->watch, link->bell, WAKE_READ, hear_bell, link);
}

void wake_nats_stop(nats_link *link, int64_t patience) {
  wake_watch_stop(&link->watch);
  if (!link->has_keeper) return;
  nats_lock(link);
  link->closing = true;
  link->leave_by = later_by(wake_nats_now(), patience);
  wake_nats_poke(link);
  nats_unlock(link);
  pthread_join(link->keeper, NULL);
  link->has_keeper = false;
}

void wake_nats_free(nats_link *link) {
  if (link->bell >= 0) close(link->bell);
  pthread_cond_destroy(&link->poke);
  pthread_cond_destroy(&link->news);
  pthread_mutex_destroy(&link->lock);
  free(link->servers.text);
  free(link->servers.items);
  free(link);
}
