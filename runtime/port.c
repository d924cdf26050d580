/* Host inputs. Any thread may send, so the input's lanes are under a lock.
 *
 * A thread that keeps sending is favoured: it then enters with two plain stores (wake/port.h). Any
 * other thread takes the mutex, withdraws the favour, fences all threads and waits for the favoured
 * one to leave. Nobody waits for room with the lock held, so the lanes can always be ended, and an
 * event is either in them before their end or refused.
 *
 * Nobody takes over from a private sender, so if its input is simple it does not enter at all:
 *
 *   sender (wake/port.h)                     whoever ends its lane, under the lock
 *   store the event and the tail             E1  keep the readers from taking more
 *   if at the lane's limit, ask under        E2  zero the limit, and fence all threads
 *   the lock whether the event counts        E3  let the readers go on to the tail as it is now
 *
 * Either E3 sees the event, or the sender sees the zero and learns where the lane ended. */
#include <sched.h>

#include "engine.h"

enum {
  STREAK_FOR_FAVOUR = 64,
  SENDS_WORTH_A_FENCE = 1024,
  MOST_SEATS = 256,
  COURTESY = 50 * WAKE_US, /* how long a favoured thread may stream on while another waits */
  PATIENCE = 50 * WAKE_US
};

struct wake_door {
  wake_worker *worker;
  wake_port *port;
  const wake_stage_def *def;
  bool shut, sealed; /* atomic */
  uint32_t waiting;  /* atomic; senders make it odd and sleep on it, and a wake-up counts it on */
  bool is_private;
  bool in_use; /* under the graph's lock */

  WAKE_OWN_LINE pthread_mutex_t lock;
  wake_seat *holder; /* was favoured, and may still be inside */
  wake_seq sent_at_favour;
  wake_seat *seats;
  int seat_count;
  const char *last_sender;
  int streak;
};

__thread char wake_thread_mark;

static wake_seat nobody;

bool wake_door_init(wake_worker *worker) {
  wake_door *door = ALLOCATE(worker->graph, 1, wake_door);
  if (!door) return false;
  door->worker = worker;
  door->port = (wake_port *)(void *)worker->memory;
  door->def = worker->stage->def;
  pthread_mutex_init(&door->lock, NULL);
  door->port->favoured = &nobody;
  door->port->door = worker->door = door;
  return true;
}

static wake_seq count_sent(const wake_door *door) {
  wake_seq sent = 0;
  for (wake_queue *queue = door->worker->queues; queue; queue = queue->next)
    sent += WAKE_PEEK(queue->lane->tail);
  return sent;
}

static void let_holder_stream(const wake_door *door) {
  int64_t deadline = wake_clock() + COURTESY;
  wake_seq sent = count_sent(door);
  for (wake_seq before = sent - 1; sent != before && wake_clock() < deadline;) {
    before = sent;
    for (int i = 0; i < 8; i++) sched_yield();
    sent = count_sent(door);
  }
}

/* Says whether the favour was worth its fence. */
static bool withdraw_favour(wake_door *door) {
  STORE(door->port->favoured, &nobody);
  wake_fence_all_threads();
  while (LOAD(door->holder->busy)) sched_yield();
  door->holder = NULL;
  return count_sent(door) - door->sent_at_favour >= SENDS_WORTH_A_FENCE;
}

/* A seat is never given to another thread, since its old owner might still write to it. */
static wake_seat *seat_for_this_thread(wake_door *door) {
  for (wake_seat *seat = door->seats; seat; seat = seat->next)
    if (seat->thread == &wake_thread_mark) return seat;
  wake_graph *graph = door->worker->graph;
  if (door->seat_count == MOST_SEATS || pthread_mutex_trylock(&graph->lock)) return NULL;
  wake_seat *seat = ALLOCATE(graph, 1, wake_seat);
  pthread_mutex_unlock(&graph->lock);
  if (!seat) return NULL;
  *seat = (wake_seat){.thread = &wake_thread_mark, .next = door->seats};
  door->seat_count++;
  return door->seats = seat;
}

static bool needs_no_seat(const wake_door *door) {
  return door->is_private && door->def->is_simple && door->worker->graph->light_fences;
}

/* With the mutex held: lets the sender fill the room that its lane has now. */
static void offer_room(wake_door *door) {
  STORE(door->port->room, door->worker->queues->lane->room);
  if (LOAD(door->shut)) STORE(door->port->room, 0);
}

static void cut_off(wake_queue *queue) {
  STORE(queue->end, 0);
  STORE(queue->lane->limit, 0);
  wake_fence_all_threads();
  STORE(queue->end, LOAD(queue->lane->tail));
}

static void favour_this_thread(wake_door *door) {
  door->streak = 0;
  if (!door->worker->graph->light_fences || door->def->has_timeout) return;
  door->holder = seat_for_this_thread(door);
  if (!door->holder) return;
  door->sent_at_favour = count_sent(door);
  STORE(door->port->favoured, door->holder);
  if (LOAD(door->shut)) STORE(door->port->favoured, &nobody);
}

/* With the mutex held: makes sure that no other thread is inside. */
static void take_over(wake_door *door) {
  door->streak = door->last_sender == &wake_thread_mark ? door->streak + 1 : 0;
  door->last_sender = &wake_thread_mark;
  if (door->holder && door->holder->thread != &wake_thread_mark) {
    let_holder_stream(door);
    if (withdraw_favour(door)) door->streak = STREAK_FOR_FAVOUR;
  }
  if (!door->holder && door->streak >= STREAK_FOR_FAVOUR) favour_this_thread(door);
}

/* If a sender holds the mutex, it comes here itself once it has let go. */
static void seal(wake_door *door) {
  if (!LOAD(door->shut) || LOAD(door->sealed) || pthread_mutex_trylock(&door->lock)) return;
  if (!LOAD(door->sealed)) {
    if (door->holder) withdraw_favour(door);
    if (needs_no_seat(door)) cut_off(door->worker->queues);
    bool failed = LOAD(door->worker->graph->failed);
    for (wake_queue *queue = door->worker->queues; queue; queue = queue->next)
      wake_queue_close(queue, failed);
    STORE(door->sealed, true);
  }
  pthread_mutex_unlock(&door->lock);
}

/* The graph's lock keeps a private sender from being added to an input that has ended. */
void wake_doors_seal(wake_graph *graph) {
  pthread_mutex_lock(&graph->lock);
  FOR_EACH_WORKER(worker, graph)
  if (worker->door) seal(worker->door);
  pthread_mutex_unlock(&graph->lock);
}

void wake_door_wake(wake_door *door) {
  if (LOAD(door->waiting) % 2 == 0) return;
  ADD(door->waiting, 1);
  wake_futex_wake(&door->waiting);
}

void wake_door_shut(wake_door *door) {
  STORE(door->shut, true);
  STORE(door->port->favoured, &nobody);
  STORE(door->port->room, 0);
  wake_door_wake(door);
}

static void unlock(wake_door *door) {
  pthread_mutex_unlock(&door->lock);
  if (LOAD(door->shut) && !LOAD(door->sealed)) wake_doors_seal(door->worker->graph);
}

int wake_sender_confirm(wake_port *port) {
  wake_door *door = port->door;
  wake_queue *queue = door->worker->queues;
  pthread_mutex_lock(&door->lock);
  bool counts = queue->lane->tail <= LOAD(queue->end);
  if (!counts) {
    STORE(queue->lane->tail, LOAD(queue->end));
  } else if (!LOAD(door->sealed)) {
    wake_lane_advance(queue->lane);
    offer_room(door);
  }
  unlock(door);
  return counts ? WAKE_OK : WAKE_CLOSED;
}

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

static bool put_locked(delivery *send) {
  wake_door *door = send->door;
  /* Only a wire with a timeout makes a sender wait inside. */
  if (!send->hurried || !door->def->has_timeout)
    pthread_mutex_lock(&door->lock);
  else if (pthread_mutex_trylock(&door->lock))
    return false;
  bool put = false;
  if (!LOAD(door->shut)) {
    if (!needs_no_seat(door)) take_over(door);
    if (door->def->has_timeout) door->worker->hurried = send->hurried;
    put = put_some(send);
    if (needs_no_seat(door)) offer_room(door);
  }
  unlock(door);
  return put;
}

static bool put(delivery *send) {
  wake_seat *seat = wake_port_enter(send->door->port);
  if (!seat) return put_locked(send);
  bool put = put_some(send);
  wake_port_leave(seat);
  return put;
}

/* True once the send has moved on, or never will. */
static bool try_to_send(void *context) {
  delivery *send = context;
  wake_door *door = send->door;
  if (LOAD(door->shut)) return true;
  if (!door->def->feeds_inline) return put(send);
  if (send->hurried && !wake_inline_has_room(door->worker)) return false;
  if (accept_events(send, wake_inline_deliver(door->worker, &door->shut, next_events(send),
                                              next_count(send), send->hurried)))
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

static wake_door *find_idle_sender(wake_graph *graph, const wake_stage *stage) {
  FOR_EACH_WORKER(worker, graph)
  if (worker->stage == stage && worker->door->is_private && !worker->door->in_use)
    return worker->door;
  return NULL;
}

static wake_door *new_sender(wake_graph *graph, wake_stage *stage) {
  wake_door *shared = stage->workers[0]->door;
  wake_worker *worker = LOAD(shared->shut) ? NULL : wake_build_private_sender(graph, stage);
  if (!worker) return NULL;
  worker->door->is_private = true;
  /* A stop meanwhile may have missed it. */
  if (LOAD(shared->shut)) {
    wake_door_shut(worker->door);
    seal(worker->door);
  }
  return worker->door;
}

/* A sender's lanes last as long as the input, and serve the next sender once it is closed. */
wake_port *wake_sender_open(wake_port *shared) {
  wake_graph *graph = shared->door->worker->graph;
  wake_stage *stage = shared->door->worker->stage;
  if (!shared->door->def->has_private_senders) return shared;
  pthread_mutex_lock(&graph->lock);
  wake_door *door = find_idle_sender(graph, stage);
  if (!door) door = new_sender(graph, stage);
  if (door) door->in_use = true;
  pthread_mutex_unlock(&graph->lock);
  return door ? door->port : shared;
}

void wake_sender_close(wake_port *port) {
  wake_graph *graph = port->door->worker->graph;
  pthread_mutex_lock(&graph->lock);
  port->door->in_use = false;
  pthread_mutex_unlock(&graph->lock);
}
