/* A host's send, where the inlined path cannot serve: putting events, and waiting for room. */
#include <sched.h>

#include "door.h"

enum { PATIENCE = 50 * WAKE_US };

/* One call of wake_port_send(). */
typedef struct {
  wake_door *door;
  const char *events;
  size_t count, accepted;
  bool hurried;
} delivery;

static const void *next_events(const delivery *send) {
  return send->events + send->accepted * send->door->def->event_size;
}

static size_t next_count(const delivery *send) {
  return LESSER(send->count - send->accepted, 4096);
}

static bool accept_events(delivery *send, size_t count) {
  send->accepted += count;
  return count;
}

static bool put_some(delivery *send) {
  wake_door *door = send->door;
  return accept_events(
      send, door->def->put(door->port, next_events(send), next_count(send), send->hurried));
}

static bool put(delivery *send) {
  wake_seat *seat = wake_port_enter(send->door->port);
  if (!seat && !wake_door_lock(send->door, send->hurried)) return false;
  bool put = put_some(send);
  if (seat)
    wake_port_leave(seat);
  else
    wake_door_unlock(send->door);
  return put;
}

/* True once the send has moved on, or never will. */
static bool try_to_send(void *context) {
  delivery *send = context;
  wake_door *door = send->door;
  if (LOAD(door->shut)) return true;
  if (!door->def->feeds_inline) return put(send);
  if (send->hurried && !wake_inline_has_room(door->worker)) return false;
  if (accept_events(send, wake_inline_deliver(door->worker, next_events(send), next_count(send),
                                              send->hurried)))
    return true;
  if (!put(send)) return false;
  wake_inline_run_fed(door->worker, send->hurried);
  return true;
}

/* Returns the word to sleep on. A mere flag would not do: another sender could set it again between
 * the last wake-up and our sleep. */
static uint32_t ask_to_be_woken(wake_door *door) {
  uint32_t word = __atomic_or_fetch(&door->waiting, 1, __ATOMIC_SEQ_CST);
  for (wake_queue *queue = door->worker->queues; queue; queue = queue->next)
    STORE(queue->wanted, true);
  return word;
}

/* The queues behind a `threads: 0` stage wake that stage, not us, so a timed send looks again. */
static int64_t sleep_deadline(const delivery *send, int64_t now, int64_t deadline) {
  return send->hurried ? LESSER(deadline, now + WAKE_MS) : deadline;
}

static bool wait_to_send(delivery *send, int64_t deadline) {
  wake_door *door = send->door;
  if (door->worker->graph->simulation)
    return wake_simulation_run(door->worker->graph, NO_FLOOR, try_to_send, send, deadline);
  for (int64_t now, since = wake_clock(); (now = wake_clock()) < deadline;) {
    bool sleeps = now - since > PATIENCE;
    uint32_t word = sleeps ? ask_to_be_woken(door) : 0;
    if (!sleeps) sched_yield();
    if (try_to_send(send)) return true;
    if (sleeps) wake_futex_wait(&door->waiting, word, sleep_deadline(send, now, deadline));
  }
  return try_to_send(send);
}

static int send_all(delivery *send, int64_t timeout) {
  wake_graph *graph = send->door->worker->graph;
  int64_t deadline = -1;
  while (send->accepted < send->count) {
    size_t before = send->accepted;
    if (!try_to_send(send)) {
      if (timeout <= 0 || wake_is_inside(graph)) return WAKE_FULL;
      if (deadline < 0) deadline = wake_time_after(wake_graph_now(graph), timeout);
      wake_observe_host_wait(send->door->worker, 1);
      bool sent = wait_to_send(send, deadline);
      wake_observe_host_wait(send->door->worker, -1);
      if (!sent) return WAKE_FULL;
    }
    if (send->accepted == before) return WAKE_CLOSED;
  }
  return WAKE_OK;
}

int wake_port_send(wake_port *port, const void *events, size_t count, int64_t timeout,
                   size_t *accepted) {
  wake_door *door = port->door;
  bool could_wait_inside = door->def->has_timeout || door->def->feeds_inline;
  delivery send = {door, events, count, 0,
                   could_wait_inside &&
                       (timeout != WAKE_FOREVER || wake_is_inside(door->worker->graph))};
  int result = send_all(&send, timeout);
  if (accepted) *accepted = send.accepted;
  return result;
}
