/* A graph's life as its host sees it: open, wait, close. */
#include <stdio.h>
#include <stdlib.h>

#include "engine.h"

/* The graphs whose bodies are on this thread's stack. */
static _Thread_local wake_inside *innermost;

void wake_graph_enter(wake_graph *graph, wake_inside *inside) {
  *inside = (wake_inside){graph, innermost};
  innermost = inside;
}

void wake_graph_leave(wake_inside *inside) { innermost = inside->outer; }

bool wake_is_inside(const wake_graph *graph) {
  for (const wake_inside *inside = innermost; inside; inside = inside->outer)
    if (inside->graph == graph) return true;
  return false;
}

void wake_graph_pulse(wake_graph *graph) {
  ADD(graph->pulse, 1);
  wake_futex_wake(&graph->pulse);
}

void wake_graph_notify(wake_graph *graph) {
  FOR_EACH_WORKER(worker, graph) wake_worker_notify(worker);
  wake_observe_change(graph);
  wake_graph_pulse(graph);
}

/* Waits on the host's thread, which also runs the stages that have no thread. */
static void await(wake_graph *graph, wake_condition *done) {
  if (graph->simulation) {
    wake_simulation_run(graph, NO_FLOOR, done, graph, WAKE_FOREVER);
    return;
  }
  for (;;) {
    uint32_t pulse = LOAD(graph->pulse);
    FOR_EACH_WORKER(worker, graph)
    if (worker->stage->def->kind == WAKE_STAGE_INLINE) wake_inline_run(worker, false);
    if (done(graph)) return;
    wake_futex_wait(&graph->pulse, pulse, WAKE_FOREVER);
  }
}

static bool has_started(void *graph) { return LOAD(((wake_graph *)graph)->phase) == PHASE_RUNNING; }
static bool has_ended(void *graph) { return LOAD(((wake_graph *)graph)->live_workers) == 0; }

static bool never(void *graph) {
  (void)graph;
  return false;
}

static int status_of(wake_graph *graph) { return LOAD(graph->failed) ? WAKE_FAILED : WAKE_OK; }

static int refuse(wake_error *error, const char *name, int code, const char *why) {
  if (!error) return WAKE_FAILED;
  (void)snprintf(error->message, sizeof error->message, "%s: %s", name, why);
  error->code = code;
  return WAKE_FAILED;
}

/* Top-level bodies fail and keep through a node that belongs to no stage. */
static bool make_values(wake_graph *graph, const void *config) {
  const wake_graph_def *def = graph->def;
  wake_worker *worker = ALLOCATE(graph, 1, wake_worker);
  wake_instance_def *instance = ALLOCATE(graph, 1, wake_instance_def);
  graph->values = wake_graph_allocate(graph, 1, def->values_size, def->values_alignment);
  if (!worker || !instance || !graph->values) return false;
  worker->graph = graph;
  *instance = (wake_instance_def){.name = def->name, .file = def->file, .line = 1};
  *(wake_node *)graph->values =
      (wake_node){.def = instance, .worker = worker, .values = graph->values};
  memcpy((char *)graph->values + def->config_offset, config, def->config_size);
  return true;
}

static bool start_values(wake_graph *graph) {
  const wake_graph_def *def = graph->def;
  if (def->init) def->init(graph->values);
  if (LOAD(graph->failed)) return false;
  if (def->start) def->start(graph->values);
  graph->values_started = !wake_node_left_its_body(graph->values);
  if (LOAD(graph->failed)) return false;
  if (def->bind) def->bind(graph->values);
  return true;
}

static bool make_simulation(wake_graph *graph) {
  graph->simulation = ALLOCATE(graph, 1, wake_simulation);
  if (!graph->simulation) return false;
  graph->simulation->random = graph->options.seed;
  graph->seed = wake_simulation_random(graph->simulation, UINT64_MAX);
  return true;
}

static bool prepare(wake_graph *graph, const void *config) {
  pthread_mutex_init(&graph->lock, NULL);
  graph->seed = wake_random_seed();
  graph->cores = wake_usable_cores();
  graph->light_fences = wake_can_fence_all_threads();
  if (graph->options.simulate && !make_simulation(graph)) return false;
  return make_values(graph, config) && start_values(graph) && wake_build(graph) &&
         wake_pollers_open(graph) && wake_observe_open(graph);
}

static void set_opening(wake_graph *graph, wake_graph *value) {
  if (graph->options.opening) STORE(*graph->options.opening, value);
}

static int destroy(wake_graph *graph, wake_error *error) {
  FOR_EACH_WORKER(worker, graph)
  if (worker->has_thread) pthread_join(worker->thread, NULL);
  wake_markers_close(graph);
  if (graph->values_started && graph->def->close) graph->def->close(graph->values);
  set_opening(graph, NULL);
  wake_observe_close(graph);
  int status = status_of(graph);
  if (error) *error = graph->error;
  wake_demolish(graph);
  free(graph);
  return status;
}

wake_graph *wake_open(const wake_graph_def *def, const void *config, const wake_options *options,
                      wake_error *error) {
  if (def->abi != WAKE_ABI) {
    refuse(error, "libwake", EINVAL, "this graph was generated for another version of Wake");
    return NULL;
  }
  wake_graph *graph = calloc(1, sizeof *graph);
  if (!graph) {
    refuse(error, def->name, ENOMEM, "out of memory");
    return NULL;
  }
  graph->def = def;
  graph->options = *options;
  if (!prepare(graph, config)) {
    wake_graph_fail(graph, ENOMEM, "%s: out of memory", def->name); /* unless it has failed */
  } else {
    set_opening(graph, graph);
    if (wake_launch(graph)) {
      await(graph, has_started);
      if (!LOAD(graph->start_failed)) return graph;
      await(graph, has_ended);
    }
  }
  destroy(graph, error);
  return NULL;
}

int wake_wait(wake_graph *graph) {
  if (wake_is_inside(graph)) return WAKE_FAILED;
  await(graph, has_ended);
  return status_of(graph);
}

int wake_advance(wake_graph *graph, int64_t duration) {
  if (!graph->simulation || wake_is_inside(graph)) return WAKE_FAILED;
  int64_t deadline = wake_time_after(graph->simulation->clock, duration);
  wake_simulation_run(graph, NO_FLOOR, never, graph, LESSER(deadline, WAKE_FOREVER - 1));
  return status_of(graph);
}

void wake_end_inputs(wake_graph *graph) {
  FOR_EACH_WORKER(worker, graph)
  if (worker->door) wake_door_shut(worker->door);
  wake_doors_seal(graph);
}

int wake_close(wake_graph *graph, wake_error *error) {
  if (wake_is_inside(graph))
    return refuse(error, graph->def->name, EDEADLK, "a graph cannot be closed from inside itself");
  wake_end_inputs(graph);
  await(graph, has_ended);
  return destroy(graph, error);
}
