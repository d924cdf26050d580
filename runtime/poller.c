/* A worker's libevent base.
 *
 * Bases are made as the graph opens, before any body runs. Later on a crowd of clients may hold
 * every descriptor, or take the last from under libevent, which would exit. */
#include <event2/event.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "engine.h"

enum {
  /* epoll, and a pipe for signals. libevent exits if it cannot have them. */
  BASE_DESCRIPTORS = 3,
  GLANCE_PERIOD = 50 * WAKE_US
};

struct wake_poller {
  struct event_base *base;
  struct event *bell_event, *timer_event;
  int bell;
  /* Ends a wait on time. libevent's precise timer would cost a system call in every poll. */
  int timer;
  int64_t timer_deadline;
  int watches;
  int floor;
  bool found;
  int64_t last_poll;
};

/* All workers of a simulation share one. */
static wake_worker *owner_of(wake_worker *worker) {
  wake_simulation *simulation = worker->graph->simulation;
  return simulation ? simulation->sleeper : worker;
}

static void on_bell(evutil_socket_t bell, short what, void *unused) {
  (void)what;
  (void)unused;
  wake_bell_silence(bell);
}

static void set_timer(wake_poller *poller, int64_t deadline) {
  if (deadline != poller->timer_deadline) wake_timer_set(poller->timer, deadline);
  poller->timer_deadline = deadline;
}

static void on_timer(evutil_socket_t timer, short what, void *poller) {
  (void)timer;
  (void)what;
  set_timer(poller, WAKE_FOREVER);
}

/* Held so that no other graph takes a descriptor that was just found free for libevent. */
static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;

static bool descriptors_are_free(int original) {
  int copies[BASE_DESCRIPTORS];
  int count = 0;
  while (count < BASE_DESCRIPTORS && (copies[count] = fcntl(original, F_DUPFD_CLOEXEC, 0)) >= 0)
    count++;
  for (int i = 0; i < count; i++) close(copies[i]);
  return count == BASE_DESCRIPTORS;
}

struct event_base *wake_event_base_new(int bell) {
  struct event_config *config = event_config_new();
  if (!config) return NULL;
  event_config_set_flag(config, EVENT_BASE_FLAG_NOLOCK | EVENT_BASE_FLAG_IGNORE_ENV);
  pthread_mutex_lock(&one_at_a_time);
  struct event_base *base = descriptors_are_free(bell) ? event_base_new_with_config(config) : NULL;
  pthread_mutex_unlock(&one_at_a_time);
  event_config_free(config);
  return base;
}

static void free_poller(wake_poller *poller) {
  int saved = errno;
  if (poller->timer_event) event_free(poller->timer_event);
  if (poller->bell_event) event_free(poller->bell_event);
  if (poller->base) event_base_free(poller->base);
  if (poller->bell >= 0) close(poller->bell);
  if (poller->timer >= 0) close(poller->timer);
  free(poller);
  errno = saved;
}

static bool open_poller(wake_poller *poller) {
  pthread_mutex_lock(&one_at_a_time);
  poller->bell = wake_bell_open();
  poller->timer = wake_timer_open();
  poller->timer_deadline = WAKE_FOREVER;
  pthread_mutex_unlock(&one_at_a_time);
  if (poller->bell >= 0 && poller->timer >= 0) poller->base = wake_event_base_new(poller->bell);
  if (!poller->base) return false;
  poller->bell_event = event_new(poller->base, poller->bell, EV_READ | EV_PERSIST, on_bell, NULL);
  poller->timer_event =
      event_new(poller->base, poller->timer, EV_READ | EV_PERSIST, on_timer, poller);
  return poller->bell_event && poller->timer_event && event_add(poller->bell_event, NULL) == 0 &&
         event_add(poller->timer_event, NULL) == 0;
}

static wake_poller *poller_of(wake_worker *worker) {
  worker = owner_of(worker);
  if (worker->poller) return worker->poller;
  wake_poller *poller = calloc(1, sizeof *poller);
  if (!poller) return NULL;
  if (open_poller(poller))
    STORE(worker->poller, poller);
  else
    free_poller(poller);
  return worker->poller;
}

bool wake_pollers_open(wake_graph *graph) {
  FOR_EACH_WORKER(worker, graph) {
    if (!worker->watching.count || !wake_can_watch(worker->watching.items[0]) || poller_of(worker))
      continue;
    wake_graph_fail(graph, errno, "%s: stage '%s': cannot watch descriptors: %s", graph->def->file,
                    worker->stage->def->name, strerror(errno));
    return false;
  }
  return true;
}

void wake_poller_free(wake_worker *worker) {
  if (worker->poller) free_poller(worker->poller);
}

static void on_ready(evutil_socket_t fd, short what, void *argument) {
  (void)fd;
  (void)what;
  wake_watch *watch = argument;
  wake_poller *poller = owner_of(watch->node->worker)->poller;
  poller->found |= wake_watch_fired(watch, poller->floor);
}

bool wake_poller_add(wake_watch *watch) {
  wake_poller *poller = poller_of(watch->node->worker);
  if (!poller) return false;
  short events =
      (short)((watch->fd >= 0 ? EV_PERSIST : 0) | (watch->events & WAKE_READ ? EV_READ : 0) |
              (watch->events & WAKE_WRITE ? EV_WRITE : 0));
  watch->event = event_new(poller->base, watch->fd, events, on_ready, watch);
  if (!watch->event) return false;
  poller->watches++;
  return watch->fd < 0 || event_add(watch->event, NULL) == 0;
}

void wake_poller_remove(wake_watch *watch) {
  event_free(watch->event);
  owner_of(watch->node->worker)->poller->watches--;
}

void wake_poller_park(wake_watch *watch) {
  watch->unpolled = watch->fd >= 0;
  if (watch->unpolled) event_del(watch->event);
}

/* Does nothing to a watch that is not parked. */
bool wake_poller_unpark(wake_watch *watch) {
  if (!watch->unpolled) return true;
  watch->unpolled = false;
  return event_add(watch->event, NULL) == 0;
}

bool wake_poller_is_active(const wake_worker *worker) {
  return worker->poller && worker->poller->watches;
}

/* libevent's clock lags by up to a tick. Counting from there, a watch may be that late, but never
 * early. */
bool wake_poller_set_time(wake_watch *watch, int64_t deadline) {
  struct timeval now;
  event_gettime_monotonic(event_get_base(watch->event), &now);
  int64_t left =
      deadline > wake_clock() ? deadline - now.tv_sec * WAKE_S - now.tv_usec * WAKE_US : 0;
  int64_t microseconds = (left + WAKE_US - 1) / WAKE_US;
  struct timeval delay = {microseconds / 1000000, microseconds % 1000000};
  return evtimer_add(watch->event, &delay) == 0;
}

bool wake_poller_wait(wake_worker *worker, int floor, int64_t deadline) {
  wake_poller *poller = worker->poller;
  poller->floor = floor;
  poller->found = false;
  if (deadline) set_timer(poller, deadline);
  /* Without EVLOOP_ONCE, a look would go on for as long as any descriptor stays ready. */
  event_base_loop(poller->base, EVLOOP_ONCE | (deadline ? 0 : EVLOOP_NONBLOCK));
  poller->last_poll = wake_clock();
  return poller->found;
}

/* Keeps a busy worker fair to its descriptors, without a system call in every round. */
void wake_poller_glance(wake_worker *worker, int floor) {
  if (wake_poller_is_active(worker) && wake_clock() - worker->poller->last_poll > GLANCE_PERIOD)
    wake_poller_wait(worker, floor, 0);
}

void wake_poller_interrupt(wake_worker *worker) { wake_bell_ring(LOAD(worker->poller)->bell); }
