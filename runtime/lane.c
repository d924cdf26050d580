/* The sender's slow paths: wrapping, waking the readers, and waiting for room.
 *
 * The fast path (wake/lane.h) stores the slot, stores the tail, and compares the tail with `limit`.
 * It has no fence. A reader that wants to sleep pays instead:
 *
 *   reader (sleep.c)                    sender's slow path
 *   R1  set its sleeping word           S1  refill limit
 *   R2  zero limit                      S2  if the reader's word is set, clear it and wake
 *   R3  fence all threads
 *   R4  look at the tail again
 *   R5  sleep while the word is set
 *
 * No wake-up is lost. If the sender stores the tail before R3's fence reaches it, R4 sees the
 * event. If after, its comparison sees R2's zero and takes the slow path; or it sees a later S1,
 * whose S2 then followed R1, so the word has been cleared and R5 does not sleep. Where threads
 * cannot be fenced, limit stays 0, and S1 is the fence after every tail store.
 *
 * A sender facing a full lane is the mirror image: it sets its word and `wanted`, looks at the
 * heads again, and sleeps. A reader stores its head and then tests `wanted`, once in a batch. */
#include <stdio.h>
#include <stdlib.h>

#include "engine.h"

enum { FIRST_FEEDBACK_SLOTS = 256 };

static char no_space[1];

static wake_ring *new_ring(const wake_lane_def *def, wake_seq first, size_t slot_count) {
  size_t alignment = GREATER(def->slot_alignment, 128);
  size_t bytes;
  if (__builtin_mul_overflow(slot_count, def->slot_size, &bytes) || bytes > SIZE_MAX / 2)
    return NULL;
  wake_ring *ring = malloc(sizeof *ring + alignment + bytes);
  if (!ring) return NULL;
  char *slots = (char *)(ring + 1);
  *ring = (wake_ring){NULL, first, slot_count, slots + (-(uintptr_t)slots & (alignment - 1))};
  return ring;
}

static size_t index_in(const wake_ring *ring, wake_seq number) {
  return (size_t)(number - ring->first) & (ring->slot_count - 1);
}

char *wake_ring_find(wake_ring **ring, size_t slot_size, wake_seq number, size_t *count) {
  wake_ring *next;
  while ((next = LOAD((*ring)->next)) && next->first <= number) *ring = next;
  size_t index = index_in(*ring, number);
  *count = LESSER(*count, (*ring)->slot_count - index);
  if (next) *count = LESSER(*count, next->first - number);
  return (*ring)->slots + index * slot_size;
}

/* The first event whose slot is still in use. */
static wake_seq ring_end(const wake_queue *queue) {
  return GREATER(queue->head, queue->ring->first) + queue->ring->slot_count;
}

/* Points the lane at the lap of the ring that its tail is in, and returns where that lap ends. */
static wake_seq aim(wake_queue *queue) {
  wake_lane *lane = queue->lane;
  wake_seq lap = lane->tail - index_in(queue->ring, lane->tail);
  lane->origin = (uintptr_t)queue->ring->slots - (uintptr_t)lap * queue->def->slot_size;
  return lap + queue->ring->slot_count;
}

bool wake_queue_init(wake_queue *queue, wake_seq capacity) {
  size_t slot_count = 2;
  while (slot_count <= capacity &&
         (queue->def->kind != WAKE_LANE_FEEDBACK || slot_count < FIRST_FEEDBACK_SLOTS))
    slot_count *= 2;
  queue->ring = queue->first_ring = new_ring(queue->def, 0, slot_count);
  if (!queue->ring) return false;
  queue->capacity = capacity;
  queue->end = ~0ULL;
  pthread_mutex_init(&queue->lock, NULL);
  *queue->lane =
      (wake_lane){.room = capacity, .spare = no_space, .spare_end = no_space, .queue = queue};
  aim(queue);
  return true;
}

void wake_queue_free(wake_queue *queue) {
  wake_payload_free(queue);
  for (wake_ring *ring = queue->first_ring, *next; ring; ring = next) {
    next = ring->next;
    free(ring);
  }
}

void wake_queue_refresh(wake_queue *queue) {
  wake_seq head = ~0ULL;
  FOR_EACH_READER(reader, queue) {
    wake_seq own = wake_reader_head(reader);
    head = LESSER(head, own);
  }
  queue->head = head;
  queue->lane->room = head + queue->capacity;
}

/* Of a pool's sleepers, each event wakes one. Says whether any is left asleep. */
static bool wake_one_of(wake_reader **readers, int count) {
  bool woke = false;
  for (int i = 0; i < count; i++) {
    if (!wake_worker_sleeps_below(readers[i]->worker, readers[i]->rank)) continue;
    if (woke) return true;
    woke = wake_worker_wake(readers[i]->worker);
  }
  return false;
}

static void refill_and_wake(wake_queue *queue) {
  wake_lane *lane = queue->lane;
  wake_seq limit = aim(queue);
  limit = LESSER(limit, ring_end(queue));
  if (lane->room >= lane->tail)
    limit = LESSER(limit, lane->room + 1);
  else
    limit = 0;
  STORE(lane->limit, queue->sender->worker->graph->light_fences ? limit : 0);
  wake_worker_mark(queue->sender->worker, NO_FLOOR);
  for (int i = 0; i < queue->reader_count; i += wake_readers_alike(queue->readers[i]))
    if (wake_one_of(queue->readers + i, wake_readers_alike(queue->readers[i])))
      STORE(lane->limit, 0);
  wake_worker_mark(queue->sender->worker, queue->sender->rank);
}

bool wake_queue_may_wait(const wake_queue *queue) {
  return queue->def->kind != WAKE_LANE_FEEDBACK && !queue->sender->worker->hurried;
}

bool wake_queue_wait(wake_queue *queue, wake_condition *ready, void *context, int64_t deadline) {
  wake_worker *worker = queue->sender->worker;
  wake_queue *outer = worker->awaiting;
  int running = worker->running;
  int64_t since = wake_clock();
  WAKE_POKE(worker->awaiting, queue);
  WAKE_POKE(queue->full_since, since);
  bool is_ready = wake_worker_run(worker, queue->sender->rank, ready, context, deadline);
  WAKE_POKE(queue->full_since, 0);
  WAKE_COUNT(queue->full_time, wake_clock() - since);
  WAKE_POKE(worker->awaiting, outer);
  WAKE_POKE(worker->running, running);
  if (worker->probe) wake_probe_waited(worker->probe, queue->sender->rank, since);
  return is_ready;
}

static bool is_within_capacity(void *context) {
  wake_queue *queue = context;
  wake_queue_refresh(queue);
  return queue->lane->tail <= queue->lane->room;
}

static bool has_free_slot(void *context) {
  wake_queue *queue = context;
  wake_queue_refresh(queue);
  return queue->lane->tail < ring_end(queue);
}

/* Without memory the graph fails. Then feedback is dropped, so its readers make room. */
static void grow(wake_queue *queue) {
  wake_ring *ring = new_ring(queue->def, queue->lane->tail, queue->ring->slot_count * 2);
  if (ring) {
    STORE(queue->ring->next, ring);
    queue->ring = ring;
    return;
  }
  wake_node_fault(queue->sender, ENOMEM, "out of memory for a queue that cannot wait");
  if (queue->def->kind == WAKE_LANE_FEEDBACK)
    queue->lane->overflowed = true;
  else
    wake_queue_wait(queue, has_free_slot, queue, WAKE_FOREVER);
}

static void overflow(wake_queue *queue) {
  char what[256];
  (void)snprintf(what, sizeof what, "the feedback wire %s holds more than its limit of %llu events",
                 queue->def->readers[0].name, queue->capacity);
  wake_node_fault(queue->sender, ENOBUFS, what);
  queue->lane->overflowed = true;
}

void wake_lane_advance(wake_lane *lane) {
  wake_queue *queue = lane->queue;
  int saved = errno;
  bool is_over = !is_within_capacity(queue);
  if (!wake_queue_may_wait(queue)) {
    if (is_over && queue->def->kind == WAKE_LANE_FEEDBACK)
      overflow(queue);
    else if (lane->tail >= ring_end(queue))
      grow(queue);
  } else if (is_over) {
    refill_and_wake(queue);
    wake_queue_wait(queue, is_within_capacity, queue, WAKE_FOREVER);
  }
  refill_and_wake(queue);
  errno = saved;
}

void wake_lane_count_overflow(wake_lane *lane) { WAKE_COUNT(lane->queue->counts.feedback, 1); }

typedef struct {
  wake_queue *queue;
  size_t extent;
} room_request;

static bool has_room(void *context) {
  room_request *request = context;
  wake_lane *lane = request->queue->lane;
  wake_queue_refresh(request->queue);
  return lane->tail < lane->room && wake_payload_find_space(request->queue, request->extent);
}

bool wake_lane_find_room(wake_lane *lane, size_t extent) {
  return has_room(&(room_request){lane->queue, extent});
}

bool wake_lane_await_room(wake_lane *lane, size_t extent, int64_t timeout) {
  wake_queue *queue = lane->queue;
  int saved = errno;
  int64_t deadline = wake_time_after(wake_now(queue->sender), timeout);
  bool found = wake_queue_may_wait(queue) &&
               wake_queue_wait(queue, has_room, &(room_request){queue, extent}, deadline);
  errno = saved;
  return found;
}

size_t wake_lane_put_many(wake_lane *lane, const void *events, size_t count) {
  wake_queue *queue = lane->queue;
  size_t size = queue->def->slot_size;
  if (!wake_lane_fits(lane, 0)) return 0;
  count = LESSER(count, lane->room - lane->tail);
  count = LESSER(count, queue->ring->slot_count - index_in(queue->ring, lane->tail));
  memcpy(wake_lane_slot(lane, lane->tail, size), events, count * size);
  tell_releasing(&lane->tail);
  wake_lane_publish(lane, lane->tail + count - 1);
  return count;
}

void wake_lane_count_dropped(wake_lane *lane) { WAKE_COUNT(lane->queue->counts.dropped, 1); }
void wake_lane_count_diverted(wake_lane *lane) { WAKE_COUNT(lane->queue->counts.diverted, 1); }

void *wake_lane_untaken(wake_lane *lane) {
  wake_queue *queue = lane->queue;
  pthread_mutex_lock(&queue->lock);
  if (lane->tail > queue->sealed)
    return queue->ring->slots + index_in(queue->ring, lane->tail - 1) * queue->def->slot_size;
  pthread_mutex_unlock(&queue->lock);
  return NULL;
}

void wake_lane_merged(wake_lane *lane) {
  WAKE_COUNT(lane->queue->counts.merged, 1);
  pthread_mutex_unlock(&lane->queue->lock);
}

void wake_lane_fail_to_merge(wake_lane *lane, const void *untaken) {
  if (untaken) pthread_mutex_unlock(&lane->queue->lock);
  wake_node_fault(lane->queue->sender, ENOMEM, "out of memory for a merged event");
}

/* Called by a reader that has just stored its head. */
void wake_queue_release(wake_queue *queue) {
  if (LOAD(queue->wanted) && EXCHANGE(queue->wanted, false))
    wake_worker_wake(queue->sender->worker);
}

void wake_queue_wake_readers(wake_queue *queue) {
  for (int i = 0; i < queue->reader_count; i++) wake_worker_wake(queue->readers[i]->worker);
}

/* The end is a flag, so it needs no room. */
void wake_queue_close(wake_queue *queue, bool failed) {
  STORE(queue->failed, failed);
  STORE(queue->closed, true);
  wake_queue_wake_readers(queue);
}
