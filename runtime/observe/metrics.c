/* Takes a snapshot of the counters that the engine keeps anyway, without its threads' help. */
#include <stdlib.h>

#include "observe.h"

bool wake_queues_number(wake_graph *graph) {
  const wake_graph_def *def = graph->def;
  int *first = graph->first_queue = ALLOCATE(graph, def->instance_count + 1, int);
  for (int rank = 0; first && rank < def->instance_count; rank++) {
    first[rank + 1] = first[rank];
    for (int i = 0; i < def->instances[rank].lane_count; i++)
      first[rank + 1] += def->instances[rank].lanes[i].reader_count;
  }
  return first;
}

int wake_reader_index(const wake_reader *reader) {
  const wake_queue *queue = reader->queue;
  int index = reader->worker->graph->first_queue[queue->sender->rank];
  for (const wake_lane_def *lane = queue->sender->def->lanes; lane < queue->def; lane++)
    index += lane->reader_count;
  return index + (int)(reader->def - queue->def->readers);
}

wake_seq wake_reader_depth(const wake_reader *reader) {
  wake_seq head = wake_reader_head(reader);
  wake_seq depth = WAKE_PEEK(reader->queue->lane->tail) - head;
  return LESSER(depth, reader->queue->capacity);
}

const wake_reader *wake_slowest_reader(const wake_queue *queue) {
  const wake_reader *slowest = queue->readers[0];
  FOR_EACH_READER(reader, queue) {
    if (wake_reader_depth(reader) > wake_reader_depth(slowest)) slowest = reader;
  }
  return slowest;
}

/* A total and the start of the stretch under way cannot be read in one step. So that no time ever
 * runs backwards, the most that was reported is kept, under the graph's lock. */
static int64_t at_least(int64_t *reported, int64_t time) {
  return *reported = GREATER(*reported, time);
}

static int64_t time_so_far(const int64_t *total, const int64_t *since, int64_t now) {
  int64_t time = LOAD(*total);
  int64_t start = LOAD(*since);
  return start ? time + GREATER(now - start, 0) : time;
}

static int64_t full_time_of(wake_queue *queue, int64_t now) {
  const wake_host_wait *host = &queue->sender->worker->host_wait;
  int64_t time = time_so_far(&queue->full_time, &queue->full_since, now) + queue->host_full_time;
  if (host->count && host->queue == queue) time += now - host->since;
  return at_least(&queue->reported_full, time);
}

static void add_queue(wake_metrics *metrics, wake_queue *queue, int64_t now) {
  int64_t full_time = full_time_of(queue, now);
  FOR_EACH_READER(reader, queue) {
    wake_queue_metrics *sum = &metrics->queues[wake_reader_index(reader)];
    sum->name = reader->def->name;
    sum->from = queue->sender->def->name;
    sum->to = reader->worker->graph->def->instances[reader->rank].name;
    sum->stage = reader->worker->stage->def->name;
    sum->depth += wake_reader_depth(reader);
    sum->events += WAKE_PEEK(queue->lane->tail) + WAKE_PEEK(queue->bypassed);
    sum->capacity += queue->capacity;
    sum->full_time += full_time;
    wake_counts_add(&sum->undelivered, &queue->counts);
  }
  for (int i = 0; i < queue->reader_count; i++)
    wake_counts_add(&metrics->queues[wake_reader_index(queue->readers[i])].undelivered,
                    &queue->readers[i]->counts);
}

static void add_stage(wake_metrics *metrics, const wake_graph *graph, const wake_stage *stage,
                      int64_t now) {
  if (stage->def->kind == WAKE_STAGE_HOST) return;
  wake_stage_metrics *sum = &metrics->stages[metrics->stage_count++];
  sum->name = stage->def->name;
  if (stage->def->kind == WAKE_STAGE_INLINE || graph->simulation) return;
  for (; sum->threads < stage->worker_count; sum->threads++) {
    wake_worker *worker = stage->workers[sum->threads];
    int64_t idle = time_so_far(&worker->idle_time, &worker->idle_since, now);
    idle = at_least(&worker->reported_idle, idle);
    sum->idle_time += idle;
    sum->busy_time += at_least(&worker->reported_busy, metrics->uptime - idle);
  }
}

static bool add_measure(wake_metrics *metrics, const wake_graph *graph, int rank, int index) {
  const wake_instance_def *instance = &graph->def->instances[rank];
  const wake_measure_def *def = &instance->measures[index];
  const wake_stage *stage = wake_stage_of(graph, rank);
  wake_measure *sum = &metrics->measures[metrics->measure_count++];
  *sum = (wake_measure){def->name, def->help, instance->name, stage->def->name, def->kind, 0, NULL};
  if (def->kind == WAKE_HISTOGRAM && !(sum->histogram = calloc(1, sizeof *sum->histogram)))
    return false;
  uint64_t value = 0;
  for (int i = 0; i < stage->worker_count; i++) {
    void *own = wake_node_at(stage->workers[i], rank)->measures[index];
    if (sum->histogram)
      wake_histogram_merge(sum->histogram, own);
    else
      value += WAKE_PEEK(*(uint64_t *)own);
  }
  sum->value = (int64_t)(sum->histogram ? wake_histogram_count(sum->histogram) : value);
  return true;
}

static bool fill(wake_metrics *metrics, wake_graph *graph) {
  const wake_graph_def *def = graph->def;
  size_t measures = 0;
  for (int rank = 0; rank < def->instance_count; rank++)
    measures += (size_t)def->instances[rank].measure_count;
  metrics->graph = def->name;
  metrics->refused = wake_graph_counts(graph).refused;
  metrics->queue_count = graph->first_queue[def->instance_count];
  metrics->queues = calloc((size_t)metrics->queue_count + 1, sizeof *metrics->queues);
  metrics->stages = calloc((size_t)def->stage_count + 1, sizeof *metrics->stages);
  metrics->measures = calloc(measures + 1, sizeof *metrics->measures);
  if (!metrics->queues || !metrics->stages || !metrics->measures) return false;

  pthread_mutex_lock(&graph->lock);
  int64_t now = wake_clock();
  metrics->uptime = now - graph->opened;
  for (int i = 0; i < def->stage_count; i++) add_stage(metrics, graph, &graph->stages[i], now);
  FOR_EACH_WORKER(worker, graph) {
    for (wake_queue *queue = worker->queues; queue; queue = queue->next)
      add_queue(metrics, queue, now);
  }
  pthread_mutex_unlock(&graph->lock);

  for (int rank = 0; rank < def->instance_count; rank++)
    for (int i = 0; i < def->instances[rank].measure_count; i++)
      if (!add_measure(metrics, graph, rank, i)) return false;
  return true;
}

wake_metrics *wake_metrics_read(wake_graph *graph) {
  wake_metrics *metrics = calloc(1, sizeof *metrics);
  if (metrics && fill(metrics, graph)) return metrics;
  wake_metrics_free(metrics);
  return NULL;
}

void wake_metrics_free(wake_metrics *metrics) {
  if (!metrics) return;
  for (int i = 0; i < metrics->measure_count; i++) free(metrics->measures[i].histogram);
  free(metrics->queues);
  free(metrics->stages);
  free(metrics->measures);
  free(metrics);
}
