/* The receiving end of a queue: what may be taken, how much at a time, and the end of the stream.
 *
 * A turn takes the events that were waiting when it began, in slices. After each slice the sender
 * may reuse the slots. Slices are sized by the clock, so that tiny events travel by the thousand
 * and slow ones keep no alarm, no other queue and no idle worker waiting. */
#include "engine.h"

enum {
  SLICE_TIME = 50 * WAKE_US,
  CLAIM_TIME = 250 * WAKE_US, /* longer, since an idle worker can steal the rest */
  TURN_TIME = WAKE_MS,
  LARGEST_SLICE = 4096,
  LEAST_TIMED = 4 /* fewer events than this are not worth reading the clock for */
};

static bool is_feedback(const wake_reader *reader) {
  return reader->queue->def->kind == WAKE_LANE_FEEDBACK;
}

static void limit_feedback(wake_reader *reader, wake_seq head, wake_offer *offer) {
  if (LOAD(reader->worker->graph->phase) < PHASE_STARTING_SOURCES)
    offer->end = head;
  else if (reader->signalled || LOAD(wake_node_at(reader->worker, reader->rank)->halted))
    offer->unwanted = &reader->counts.feedback;
}

/* From here on the sender folds new events into another slot. A sender that has folded some is
 * streaming, so what is taken counts as a batch, after which the worker does not hurry back. */
static void seal(wake_reader *reader, wake_seq end) {
  wake_queue *queue = reader->queue;
  pthread_mutex_lock(&queue->lock);
  queue->sealed = end;
  reader->worker->taken += queue->counts.merged != queue->merged_at_seal;
  queue->merged_at_seal = queue->counts.merged;
  pthread_mutex_unlock(&queue->lock);
}

void wake_reader_look(wake_reader *reader, wake_seq head, wake_offer *offer) {
  wake_queue *queue = reader->queue;
  bool closed = LOAD(queue->closed);
  wake_seq tail = LOAD(queue->lane->tail);
  reader->seen_tail = tail;
  wake_seq end = LOAD(queue->end);
  if (end < tail) tail = GREATER(end, head);
  offer->end = tail;
  offer->unwanted = NULL;
  if (tail > head) {
    if (reader->def->gate_count) wake_gates_limit(reader, head, offer);
    if (reader->marks) wake_order_limit(reader, head, offer);
    if (is_feedback(reader)) limit_feedback(reader, head, offer);
    if (reader->worker->suspensions && !offer->unwanted && wake_reader_is_held(reader))
      offer->end = head;
  }
  offer->last = closed && offer->end == tail;
}

size_t wake_reader_slice(wake_reader *reader, wake_seq waiting) {
  wake_simulation *simulation = reader->worker->graph->simulation;
  if (simulation) {
    uint64_t most = UINT64_C(1) << wake_simulation_random(simulation, 10);
    reader->slice = 1 + wake_simulation_random(simulation, most);
  }
  return LESSER(reader->slice, waiting);
}

static void resize_slice(wake_reader *reader, size_t count, int64_t time) {
  size_t largest = LESSER(LARGEST_SLICE, reader->queue->capacity / 4 + 1);
  size_t fitting = count * (reader->share ? CLAIM_TIME : SLICE_TIME) / (size_t)GREATER(time, 1);
  size_t slice = LESSER(fitting, GREATER(reader->slice, count * 2));
  reader->slice = GREATER(LESSER(slice, largest), 1);
}

static size_t deliver(wake_reader *reader, const void *slots, size_t count) {
  bool is_timed = count >= LESSER(reader->slice, LEAST_TIMED);
  int64_t start = is_timed ? wake_clock() : 0;
  count = reader->def->drain(reader->worker->memory, slots, count, &reader->batch);
  wake_worker_mark(reader->worker, NO_FLOOR);
  if (is_timed && count) {
    int64_t time = wake_clock() - start;
    reader->turn_time += time;
    reader->worker->drain_time += time;
    resize_slice(reader, count, time);
  }
  return count;
}

/* The sender overwrites the copy only after it has published another event. */
static bool copy_express(const wake_reader *reader, char *copy) {
  wake_lane *lane = reader->queue->lane;
  wake_seq number = reader->batch.first;
  if (!reader->queue->def->is_express || reader->seen_tail != number + 1) return false;
  memcpy(copy, lane->express[number & 1], WAKE_EXPRESS_BYTES);
  WAKE_LIGHT_FENCE();
  return WAKE_PEEK(lane->tail) == number + 1;
}

size_t wake_reader_take(wake_reader *reader, size_t count, uint64_t *unwanted) {
  const char *slots =
      wake_ring_find(&reader->ring, reader->queue->def->slot_size, reader->batch.first, &count);
  _Alignas(max_align_t) char copy[WAKE_EXPRESS_BYTES];
  if (copy_express(reader, copy)) slots = copy;
  if (unwanted) {
    if (reader->def->discard) reader->def->discard(slots, count);
    WAKE_COUNT(*unwanted, count);
  } else {
    count = deliver(reader, slots, count);
  }
  reader->worker->taken += count;
  return count;
}

/* A loop that was cut short by a failure has not completed. */
static bool has_failed(const wake_reader *reader) {
  return LOAD(reader->queue->failed) || wake_gates_failed(reader) ||
         (is_feedback(reader) && LOAD(reader->worker->graph->failed));
}

static void signal_end(wake_reader *reader) {
  for (int i = 0; i < reader->def->receivers.count; i++)
    wake_node_end_input(wake_node_at(reader->worker, reader->def->receivers.items[i]),
                        reader->queue->sender, has_failed(reader));
  reader->signalled = true;
}

/* A feedback wire ends with its loop, before its sender does. */
bool wake_reader_end_loop(wake_reader *reader) {
  if (!is_feedback(reader) || reader->signalled || !LOAD(reader->member->loop->done)) return false;
  signal_end(reader);
  return true;
}

/* For a reader that has taken the last event. */
bool wake_reader_finish(wake_reader *reader) {
  /* A private sender that was opened before this end must be counted before it. */
  if (LOAD(reader->worker->arrivals)) return true;
  if (!reader->signalled) signal_end(reader);
  if (reader->worker->stage->def->ordered) wake_order_finish(reader->worker);
  reader->finished = true;
  reader->worker->open_readers--;
  return true;
}

static bool turn_is_over(wake_reader *reader) {
  wake_worker *worker = reader->worker;
  return reader->turn_time > TURN_TIME || worker->graph->simulation ||
         (worker->suspensions && wake_reader_is_held(reader));
}

/* Flattened, since every call lies between an event and its answer. */
__attribute__((flatten)) bool wake_reader_turn(wake_reader *reader) {
  bool advanced = reader->marks && wake_order_advance(reader);
  wake_seq head = WAKE_PEEK(reader->head);
  if (wake_reader_end_loop(reader)) return true;
  wake_offer offer;
  wake_reader_look(reader, head, &offer);
  if (offer.end == head)
    return (offer.last && wake_order_is_spent(reader) && wake_reader_finish(reader)) || advanced;

  wake_worker_enter(reader->worker, reader->rank);
  if (reader->member) wake_loop_stir(reader->member);
  if (reader->queue->def->kind == WAKE_LANE_MERGED) seal(reader, offer.end);
  reader->turn_time = 0;
  do {
    reader->batch.first = head;
    head += wake_reader_take(reader, wake_reader_slice(reader, offer.end - head), offer.unwanted);
    STORE(reader->head, head);
    wake_queue_release(reader->queue);
  } while (head < offer.end && !turn_is_over(reader));
  return true;
}
