/* Stages with `threads: 0`. Their events are queued like any others, and the sender then runs the
 * stage's loop itself, under the stage's lock. An event that would be alone in its only queue goes
 * straight to its handlers: under the lock, an empty queue means that all earlier sends are done.
 */
#include "door.h"

/* A hurried caller never waits, so it fails if the stage is running already, further up this stack
 * or on another thread. */
static bool enter(wake_worker *worker, bool hurried, wake_inside *inside) {
  if (hurried ? pthread_mutex_trylock(&worker->lock) : pthread_mutex_lock(&worker->lock))
    return false;
  worker->hurried = hurried;
  wake_graph_enter(worker->graph, inside);
  return true;
}

static void leave(wake_worker *worker, wake_inside *inside) {
  WAKE_POKE(worker->running, NO_FLOOR);
  wake_graph_leave(inside);
  worker->hurried = false;
  pthread_mutex_unlock(&worker->lock);
}

static void run_until_idle(wake_worker *worker) {
  if (LOAD(worker->called)) STORE(worker->called, false);
  while (wake_worker_step(worker, NO_FLOOR, worker->graph->simulation)) continue;
  if (!worker->exited && wake_worker_is_done(worker)) wake_worker_exit(worker);
}

/* A caller that cannot enter leaves its events to the one inside. */
void wake_inline_run(wake_worker *worker, bool hurried) {
  if (hurried) STORE(worker->called, true);
  do {
    wake_inside inside;
    if (!enter(worker, hurried, &inside)) return;
    run_until_idle(worker);
    leave(worker, &inside);
  } while (LOAD(worker->called));
}

/* The only reader of an input, if its slots are plain events. */
static wake_reader *sole_reader(const wake_worker *input) {
  const wake_queue *queue = input->queues;
  bool is_plain = queue->def->slot_size == input->stage->def->event_size;
  return is_plain && !queue->next && queue->reader_count == 1 ? queue->readers[0] : NULL;
}

/* While the input is not shut the reader cannot have finished, and the lock keeps it so. */
size_t wake_inline_deliver(wake_worker *input, const void *events, size_t count, bool hurried) {
  wake_reader *reader = sole_reader(input);
  wake_inside inside;
  if (!reader || input->graph->simulation || !enter(reader->worker, hurried, &inside)) return 0;
  wake_worker *worker = reader->worker;
  size_t delivered = 0;
  if (!LOAD(input->door->shut) && !worker->suspensions &&
      LOAD(reader->queue->lane->tail) == reader->head) {
    wake_worker_enter(worker, reader->rank);
    delivered = reader->def->drain(worker->memory, events, count, &reader->batch);
    WAKE_COUNT(reader->queue->bypassed, delivered);
    if (worker->flushed.count || worker->due_count || LOAD(worker->notice)) run_until_idle(worker);
    wake_worker_mark(worker, NO_FLOOR);
  }
  leave(worker, &inside);
  if (LOAD(worker->called)) wake_inline_run(worker, hurried);
  return delivered;
}

/* The stage that `queue` leads to, if that has no thread. */
static wake_worker *inline_receiver(const wake_queue *queue) {
  wake_worker *worker = queue->readers[0]->worker;
  return worker->stage->def->kind == WAKE_STAGE_INLINE ? worker : NULL;
}

void wake_inline_run_fed(wake_worker *input, bool hurried) {
  /* A simulation that is running gets to the stage by itself, and holds no lock to say so. */
  if (input->graph->simulation && wake_is_inside(input->graph)) return;
  for (wake_queue *queue = input->queues; queue; queue = queue->next)
    if (inline_receiver(queue)) wake_inline_run(inline_receiver(queue), hurried);
}

static bool has_room(wake_queue *queue) {
  if (queue->def->kind != WAKE_LANE_BOUNDED || queue->def->is_lossy) return true;
  return wake_lane_fits(queue->lane, queue->chunk_bytes ? 1 : 0);
}

/* A hurried run lets queues grow past their capacity, so none may start while one is full. */
bool wake_inline_has_room(wake_worker *input) {
  bool room = true;
  for (wake_queue *in = input->queues; in; in = in->next) {
    wake_worker *worker = inline_receiver(in);
    if (!worker || pthread_mutex_trylock(&worker->lock)) continue;
    for (wake_queue *out = worker->queues; out; out = out->next) room &= has_room(out);
    pthread_mutex_unlock(&worker->lock);
    if (LOAD(worker->called)) wake_inline_run(worker, true);
  }
  return room;
}
