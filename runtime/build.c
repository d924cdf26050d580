/* Makes a graph's stages, workers and nodes from its tables. connect.c adds the queues. */
#include <inttypes.h>
#include <stdlib.h>

#include "engine.h"
#include "timers.h"

static void add_node_if(bool wanted, wake_nodes *nodes, wake_node *node) {
  if (wanted) nodes->items[nodes->count++] = node;
}

static void init_node(wake_worker *worker, int rank) {
  const wake_instance_def *def = &worker->graph->def->instances[rank];
  wake_node *node = wake_node_at(worker, rank);
  node->def = def;
  node->worker = worker;
  node->rank = rank;
  node->values = worker->graph->values;
  node->position = worker->nodes.count;
  node->seed = worker->graph->seed;
  node->started = !wake_needs_start(def);
  node->status = node->started ? WAKE_RUNNING : WAKE_UNSTARTED;
  wake_link_init(&node->watches);
  wake_link_init(&node->ready);
  wake_link_init(&node->parked);
  wake_link_init(&node->parked_until_resume);
  wake_keys_init(node);

  add_node_if(true, &worker->nodes, node);
  add_node_if(def->poll, &worker->polled, node);
  add_node_if(def->alarm_count, &worker->timed, node);
  add_node_if(def->watch_count, &worker->watching, node);
  add_node_if(def->flush || def->key_size || def->gate_senders.count, &worker->flushed, node);
}

static void count_input(wake_node *node, const wake_instance_def *sender) {
  node->open_inputs++;
  if (sender->loop != node->def->loop) node->open_outer_inputs++;
}

static bool add_nodes(wake_worker *worker) {
  wake_ranks ranks = worker->stage->def->instances;
  wake_nodes *lists[] = {&worker->nodes, &worker->polled, &worker->timed, &worker->watching,
                         &worker->flushed};
  for (int i = 0; i < WAKE_COUNT_OF(lists); i++) {
    lists[i]->items = ALLOCATE(worker->graph, ranks.count, wake_node *);
    if (!lists[i]->items) return false;
  }
  for (int i = 0; i < ranks.count; i++) init_node(worker, ranks.items[i]);
  for (int i = 0; i < ranks.count; i++) {
    wake_node *node = worker->nodes.items[i];
    for (int k = 0; k < node->def->fused.count; k++)
      count_input(wake_node_at(worker, node->def->fused.items[k]), node->def);
    if (node->def->loop && !wake_loop_join(node)) return false;
    if (!wake_measures_init(node)) return false;
  }
  worker->open_nodes = ranks.count;
  worker->due = ALLOCATE(worker->graph, ranks.count / 64 + 1, uint64_t);
  return worker->due;
}

static wake_worker *new_worker(wake_graph *graph, wake_stage *stage, int index) {
  const wake_stage_def *def = stage->def;
  wake_worker *worker = ALLOCATE(graph, 1, wake_worker);
  char *memory = wake_graph_allocate(graph, 1, def->size, GREATER(def->alignment, 128));
  if (!worker || !memory) return NULL;
  *worker = (wake_worker){
      .graph = graph, .stage = stage, .index = index, .memory = memory, .running = NO_FLOOR};
  pthread_mutex_init(&worker->lock, NULL);
  if (!add_nodes(worker)) return NULL;
  if (def->kind == WAKE_STAGE_HOST && !wake_door_init(worker)) return NULL;
  return worker;
}

static void enrol(wake_worker *worker) {
  worker->next = worker->graph->workers;
  STORE(worker->graph->workers, worker);
}

static bool read_option(wake_graph *graph, const wake_stage *stage, const char *name,
                        int64_t (*option)(void *), int64_t most, int64_t *value) {
  if (!option) return true;
  *value = option(graph->values);
  if (*value >= 1 && *value <= most) return true;
  wake_graph_fail(graph, EINVAL, "%s: stage '%s': %s is %" PRId64 ", but must be at %s %" PRId64,
                  graph->def->file, stage->def->name, name, *value, *value < 1 ? "least" : "most",
                  *value < 1 ? 1 : most);
  return false;
}

static bool build_stage(wake_graph *graph, wake_stage *stage) {
  const wake_stage_def *def = stage->def;
  int64_t threads = 1;
  if (!read_option(graph, stage, "threads", def->threads, WAKE_MOST_THREADS, &threads) ||
      !read_option(graph, stage, "capacity", def->capacity, INT64_MAX, &stage->capacity))
    return false;
  stage->workers = ALLOCATE(graph, threads, wake_worker *);
  if (!stage->workers) return false;
  for (; stage->worker_count < threads; stage->worker_count++) {
    wake_worker *worker = new_worker(graph, stage, stage->worker_count);
    if (!worker) return false;
    stage->workers[stage->worker_count] = worker;
    enrol(worker);
  }
  if (def->kind != WAKE_STAGE_HOST) graph->live_workers += stage->worker_count;
  if (def->kind != WAKE_STAGE_INLINE) graph->thread_count += stage->worker_count;
  return true;
}

static bool add_gates(wake_node *node) {
  wake_graph *graph = node->worker->graph;
  wake_ranks senders = node->def->gate_senders;
  node->gates = ALLOCATE(graph, senders.count, wake_gate *);
  if (!node->gates) return false;
  for (int i = 0; i < senders.count; i++) {
    node->gates[i] =
        ALLOCATE(graph, wake_stage_of(graph, senders.items[i])->worker_count, wake_gate);
    if (!node->gates[i]) return false;
  }
  return true;
}

void wake_worker_add_reader(wake_worker *worker, wake_reader *reader) {
  reader->next = worker->readers;
  worker->readers = reader;
  worker->open_readers++;
  for (int i = 0; i < reader->def->receivers.count; i++)
    count_input(wake_node_at(worker, reader->def->receivers.items[i]), reader->queue->sender->def);
}

static bool connect_stage(wake_stage *stage) {
  for (int i = 0; i < stage->worker_count; i++) {
    if (!wake_connect(stage->workers[i])) return false;
    for (wake_queue *queue = stage->workers[i]->queues; queue; queue = queue->next)
      for (int k = 0; k < queue->reader_count; k++)
        wake_worker_add_reader(queue->readers[k]->worker, queue->readers[k]);
  }
  return true;
}

static void set_initial_state(wake_worker *worker) {
  for (int i = 0; i < worker->nodes.count; i++) {
    wake_node *node = worker->nodes.items[i];
    if (node->def->init && !node->def->key_size) node->def->init(node);
  }
}

/* On false, either the graph has failed or memory has run out. */
bool wake_build(wake_graph *graph) {
  const wake_graph_def *def = graph->def;
  graph->stages = ALLOCATE(graph, def->stage_count, wake_stage);
  graph->loops = ALLOCATE(graph, def->loop_count, wake_loop);
  graph->finished_early = ALLOCATE(graph, def->instance_count, bool);
  graph->wanted = ALLOCATE(graph, def->instance_count, bool);
  graph->ports = ALLOCATE(graph, def->stage_count, wake_port *);
  if (!graph->ports || !graph->stages || !graph->loops || !graph->finished_early || !graph->wanted)
    return false;
  for (int i = 0; i < def->loop_count; i++) pthread_mutex_init(&graph->loops[i].lock, NULL);

  for (int i = 0; i < def->stage_count; i++) {
    graph->stages[i].def = &def->stages[i];
    if (!build_stage(graph, &graph->stages[i])) return false;
    graph->ports[i] = (wake_port *)(void *)graph->stages[i].workers[0]->memory;
  }
  FOR_EACH_WORKER(worker, graph)
  for (int i = 0; i < worker->flushed.count; i++)
    if (!add_gates(worker->flushed.items[i])) return false;
  for (int i = 0; i < def->stage_count; i++)
    if (!connect_stage(&graph->stages[i])) return false;
  if (graph->simulation && !wake_simulation_init(graph)) return false;
  FOR_EACH_WORKER(worker, graph) set_initial_state(worker);
  return true;
}

static void free_worker(wake_worker *worker) {
  for (wake_queue *queue = worker->queues; queue; queue = queue->next) wake_queue_free(queue);
  for (int i = 0; i < worker->nodes.count; i++) {
    wake_timers_free(&worker->nodes.items[i]->timers);
    wake_keys_free(worker->nodes.items[i]);
  }
  wake_poller_free(worker);
}

/* Under the graph's lock. The receiving workers add the new readers themselves. */
wake_worker *wake_build_private_sender(wake_graph *graph, wake_stage *stage) {
  wake_worker *worker = new_worker(graph, stage, 0);
  if (!worker) return NULL;
  if (!wake_connect(worker)) {
    free_worker(worker);
    return NULL;
  }
  for (wake_queue *queue = worker->queues; queue; queue = queue->next) {
    for (int i = 0; i < queue->reader_count; i++) {
      wake_reader *reader = queue->readers[i];
      reader->next = reader->worker->arrivals;
      STORE(reader->worker->arrivals, reader);
      wake_worker_notify(reader->worker);
    }
  }
  enrol(worker);
  return worker;
}

void wake_demolish(wake_graph *graph) {
  FOR_EACH_WORKER(worker, graph) free_worker(worker);
  wake_graph_free_all(graph);
}
