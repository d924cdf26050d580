/* Where a queue keeps the contents of bytes and strings.
 *
 * The sender fills one chunk after another, and reuses a chunk once its readers have passed the
 * last event in it. Readers know nothing of chunks, and a steady flow allocates nothing. */
#include <stdlib.h>

#include "engine.h"

enum { CHUNK_BYTES = 64 << 10, PAGE_BYTES = 4096 };

typedef struct wake_chunk {
  struct wake_chunk *next;
  size_t size;
  wake_seq first, end; /* the events that it serves; the newest chunk's end is the tail */
  _Alignas(64) char data[];
} wake_chunk;

static bool is_free(const wake_queue *queue, const wake_chunk *chunk) {
  if (chunk->first == chunk->end) return true;
  if (chunk->end > queue->head) return false;
  /* A pool lets go of a slot as soon as its event begins. */
  FOR_EACH_READER(reader, queue) {
    if (reader->share && wake_pool_is_reading(reader->share, chunk->first, chunk->end))
      return false;
  }
  return true;
}

/* Takes the oldest chunk that is free out of the queue. */
static wake_chunk *take_free_chunk(wake_queue *queue) {
  wake_chunk *previous = NULL;
  for (wake_chunk **link = &queue->oldest_chunk; *link; link = &previous->next) {
    wake_chunk *chunk = *link;
    if (is_free(queue, chunk)) {
      *link = chunk->next;
      if (chunk == queue->newest_chunk) queue->newest_chunk = previous;
      queue->chunk_bytes -= chunk->size;
      return chunk;
    }
    if (chunk->end > queue->head) break;
    previous = chunk;
  }
  return NULL;
}

static void stop_filling(wake_queue *queue) {
  wake_chunk *chunk = queue->newest_chunk;
  if (chunk && queue->filling) chunk->end = queue->lane->tail;
  queue->filling = false;
  queue->lane->spare_end = queue->lane->spare;
}

static void start_filling(wake_queue *queue, wake_chunk *chunk) {
  chunk->next = NULL;
  chunk->first = queue->lane->tail;
  *(queue->newest_chunk ? &queue->newest_chunk->next : &queue->oldest_chunk) = chunk;
  queue->newest_chunk = chunk;
  queue->chunk_bytes += chunk->size;
  queue->filling = true;
  queue->lane->spare = chunk->data;
  queue->lane->spare_end = chunk->data + chunk->size;
}

static wake_chunk *new_chunk(wake_queue *queue, size_t size) {
  void *memory;
  if (posix_memalign(&memory, _Alignof(wake_chunk), sizeof(wake_chunk) + size)) {
    wake_node_fault(queue->sender, ENOMEM, "out of memory for the bytes of an event");
    return NULL;
  }
  wake_chunk *chunk = memory;
  chunk->size = size;
  return chunk;
}

/* True once there is no point in waiting: there is space, or no memory and the graph has failed. */
static bool find_space(wake_queue *queue, size_t extent, bool is_bounded) {
  if (wake_lane_has_space(queue->lane, extent)) return true;
  size_t size = (LESSER(extent, SIZE_MAX / 2) / PAGE_BYTES + 1) * PAGE_BYTES;
  size = GREATER(size, CHUNK_BYTES);
  stop_filling(queue);
  wake_queue_refresh(queue);
  wake_chunk *chunk;
  while ((chunk = take_free_chunk(queue)) && (chunk->size < size || chunk->size / 2 > size))
    free(chunk);
  if (!chunk && is_bounded && queue->chunk_bytes >= WAKE_QUEUE_BYTES) return false;
  if (!chunk) chunk = new_chunk(queue, size);
  if (chunk) start_filling(queue, chunk);
  return true;
}

bool wake_payload_find_space(wake_queue *queue, size_t extent) {
  int saved = errno;
  bool found = find_space(queue, extent, true) && wake_lane_has_space(queue->lane, extent);
  errno = saved;
  return found;
}

typedef struct {
  wake_queue *queue;
  size_t extent;
} space_request;

static bool has_found_space(void *context) {
  space_request *request = context;
  return find_space(request->queue, request->extent, wake_queue_may_wait(request->queue));
}

bool wake_lane_await_space(wake_lane *lane, size_t extent) {
  int saved = errno;
  space_request request = {lane->queue, extent};
  if (!has_found_space(&request))
    wake_queue_wait(lane->queue, has_found_space, &request, WAKE_FOREVER);
  errno = saved;
  return wake_lane_has_space(lane, extent);
}

/* Gives back what one huge event took, when its sender has nothing else to do. */
void wake_payload_trim(wake_queue *queue) {
  if (queue->chunk_bytes <= 2 * WAKE_QUEUE_BYTES) return;
  STORE(queue->wanted, true);
  stop_filling(queue);
  wake_queue_refresh(queue);
  for (wake_chunk *chunk; (chunk = take_free_chunk(queue));) free(chunk);
}

void wake_payload_free(wake_queue *queue) {
  for (wake_chunk *chunk = queue->oldest_chunk, *next; chunk; chunk = next) {
    next = chunk->next;
    free(chunk);
  }
}
