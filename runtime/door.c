/* Who may write to a host input. Any thread may send, so the input's lanes are under a lock.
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

#include "door.h"

enum {
  STREAK_FOR_FAVOUR = 64,
  SENDS_WORTH_A_FENCE = 1024,
  MOST_SEATS = 256,
  COURTESY = 50 * WAKE_US /* how long a favoured thread may stream on while another waits */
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
void wake_door_seal(wake_door *door) {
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
  if (worker->door) wake_door_seal(worker->door);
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

void wake_door_unlock(wake_door *door) {
  if (needs_no_seat(door)) offer_room(door);
  pthread_mutex_unlock(&door->lock);
  if (LOAD(door->shut) && !LOAD(door->sealed)) wake_doors_seal(door->worker->graph);
}

bool wake_door_lock(wake_door *door, bool hurried) {
  /* Only a wire with a timeout makes a sender wait inside. */
  if (!hurried || !door->def->has_timeout)
    pthread_mutex_lock(&door->lock);
  else if (pthread_mutex_trylock(&door->lock))
    return false;
  if (LOAD(door->shut)) {
    wake_door_unlock(door);
    return false;
  }
  if (!needs_no_seat(door)) take_over(door);
  if (door->def->has_timeout) door->worker->hurried = hurried;
  return true;
}

int wake_sender_confirm(wake_port *port) {
  wake_door *door = port->door;
  wake_queue *queue = door->worker->queues;
  pthread_mutex_lock(&door->lock);
  bool counts = queue->lane->tail <= LOAD(queue->end);
  if (!counts)
    STORE(queue->lane->tail, LOAD(queue->end));
  else if (!LOAD(door->sealed))
    wake_lane_advance(queue->lane);
  wake_door_unlock(door);
  return counts ? WAKE_OK : WAKE_CLOSED;
}
