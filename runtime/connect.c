/* Makes the queues that one worker sends on, and their readers. */
#include <inttypes.h>

#include "engine.h"

enum { DEFAULT_FEEDBACK_LIMIT = 16000000, MERGED_CAPACITY = 3 };

static wake_stage *stage_of_reader(const wake_graph *graph, const wake_reader_def *def) {
  return wake_stage_of(graph, def->receivers.items[0]);
}

static wake_seq default_capacity(size_t slot_size) {
  wake_seq slots = 4;
  while (slots * 2 * slot_size <= (slots < WAKE_RING_SLOTS ? WAKE_QUEUE_BYTES : WAKE_RING_BYTES))
    slots *= 2;
  return slots - 1;
}

/* In a pool, an event that a worker has begun must not keep the next from an idle one. */
static wake_seq capacity_into(const wake_stage *stage, const wake_lane_def *def) {
  wake_seq sharers = def->sharded ? 1 : (wake_seq)stage->worker_count;
  wake_seq wanted =
      stage->capacity ? (wake_seq)stage->capacity + sharers - 1 : default_capacity(def->slot_size);
  wake_seq slots_in_bound = WAKE_QUEUE_BYTES / def->slot_size;
  if (wanted >= slots_in_bound) wanted = slots_in_bound ? slots_in_bound - 1 : 0;
  return GREATER(wanted, sharers);
}

/* 0 if the graph has failed. */
static wake_seq feedback_limit(const wake_queue *queue) {
  wake_graph *graph = queue->sender->worker->graph;
  if (!queue->def->feedback_limit) return DEFAULT_FEEDBACK_LIMIT;
  int64_t limit = queue->def->feedback_limit(graph->values);
  if (limit >= 1) return (wake_seq)limit;
  wake_fail(queue->sender, NULL, 0, "the feedback limit is %" PRId64 ", but must be at least 1",
            limit);
  return 0;
}

static wake_seq capacity_of(const wake_queue *queue) {
  const wake_lane_def *def = queue->def;
  if (def->kind == WAKE_LANE_MERGED) return MERGED_CAPACITY;
  if (def->kind == WAKE_LANE_FEEDBACK) return feedback_limit(queue);
  wake_seq least = ~0ULL;
  for (int i = 0; i < def->reader_count; i++) {
    wake_seq capacity =
        capacity_into(stage_of_reader(queue->sender->worker->graph, &def->readers[i]), def);
    least = LESSER(least, capacity);
  }
  return least;
}

static bool attach_gates(wake_reader *reader) {
  wake_graph *graph = reader->worker->graph;
  reader->gates = ALLOCATE(graph, reader->def->gate_count, wake_gate *);
  wake_waiter *waiters = ALLOCATE(graph, reader->def->gate_count, wake_waiter);
  if (!reader->gates || !waiters) return false;
  for (int i = 0; i < reader->def->gate_count; i++) {
    wake_gate_def def = reader->def->gates[i];
    wake_node *keeper = wake_node_at(wake_stage_of(graph, def.rank)->workers[0], def.rank);
    wake_gate *gate = &keeper->gates[def.index][reader->batch.sender];
    waiters[i] = (wake_waiter){reader->worker, gate->waiters};
    gate->waiters = &waiters[i];
    reader->gates[i] = gate;
  }
  return true;
}

static bool add_reader(wake_queue *queue, const wake_reader_def *def, wake_worker *worker,
                       wake_share *share) {
  wake_reader *reader = ALLOCATE(worker->graph, 1, wake_reader);
  if (!reader) return false;
  *reader = (wake_reader){.batch.sender = queue->sender->worker->index,
                          .def = def,
                          .queue = queue,
                          .worker = worker,
                          .rank = def->receivers.items[0],
                          .ring = queue->first_ring,
                          .slice = 1,
                          .share = share};
  queue->readers[queue->reader_count++] = reader;
  wake_loop_add_reader(reader);
  return attach_gates(reader);
}

static bool add_stage_readers(wake_queue *queue, const wake_reader_def *def, int shard) {
  wake_graph *graph = queue->sender->worker->graph;
  wake_stage *stage = stage_of_reader(graph, def);
  if (queue->def->sharded || stage->def->kind != WAKE_STAGE_POOL)
    return add_reader(queue, def, stage->workers[shard], NULL);

  wake_share *share = ALLOCATE(graph, 1, wake_share);
  if (!share) return false;
  pthread_mutex_init(&share->lock, NULL);
  share->ring = queue->first_ring;
  share->readers = queue->readers + queue->reader_count;
  share->reader_count = stage->worker_count;
  for (int i = 0; i < stage->worker_count; i++)
    if (!add_reader(queue, def, stage->workers[i], share)) return false;
  return true;
}

/* The lane that `worker` has for `def`. */
static wake_lane *lane_at(const wake_worker *worker, const wake_lane_def *def, int shard) {
  void *place = worker->memory + def->offset;
  return def->sharded ? &((wake_shards *)place)->lanes[shard] : place;
}

static bool add_queue(wake_node *sender, const wake_lane_def *def, int shard) {
  wake_worker *worker = sender->worker;
  wake_graph *graph = worker->graph;
  int most_readers = 0;
  for (int i = 0; i < def->reader_count; i++)
    most_readers += def->sharded ? 1 : stage_of_reader(graph, &def->readers[i])->worker_count;
  wake_queue *queue = ALLOCATE(graph, 1, wake_queue);
  wake_reader **readers = ALLOCATE(graph, most_readers, wake_reader *);
  if (!queue || !readers) return false;
  *queue = (wake_queue){.def = def,
                        .lane = lane_at(worker, def, shard),
                        .sender = sender,
                        .next = worker->queues,
                        .readers = readers};
  worker->queues = queue;

  wake_seq capacity = capacity_of(queue);
  if (!capacity || !wake_queue_init(queue, capacity)) return false;
  for (int i = 0; i < def->reader_count; i++)
    if (!add_stage_readers(queue, &def->readers[i], shard)) return false;
  if (!worker->stage->def->ordered) return true;
  return wake_order_join(readers[0],
                         lane_at(worker->stage->workers[0], def, shard)->queue->readers[0]);
}

static bool add_lane(wake_node *sender, const wake_lane_def *def) {
  if (!def->sharded) return add_queue(sender, def, 0);
  wake_graph *graph = sender->worker->graph;
  wake_shards *shards = (wake_shards *)(void *)(sender->worker->memory + def->offset);
  int count = stage_of_reader(graph, def->readers)->worker_count;
  *shards = (wake_shards){ALLOCATE(graph, count, wake_lane), (uint32_t)count};
  if (!shards->lanes) return false;
  for (int shard = 0; shard < count; shard++)
    if (!add_queue(sender, def, shard)) return false;
  return true;
}

/* The workers of a stage must be connected in order. */
bool wake_connect(wake_worker *worker) {
  for (int i = 0; i < worker->nodes.count; i++) {
    wake_node *node = worker->nodes.items[i];
    for (int k = 0; k < node->def->lane_count; k++)
      if (!add_lane(node, &node->def->lanes[k])) return false;
  }
  return true;
}
