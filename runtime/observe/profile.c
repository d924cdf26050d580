/* Sets up the profiler of an instrumented graph, and takes it down. */
#include "profile.h"

#include <unistd.h>

enum { TRACE_SPANS = 25000, FEWEST_SPANS = 16, CALIBRATIONS = 64 };

uint64_t wake_next_random(uint64_t *state) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return *state >> 33;
}

void wake_timeline_add(wake_timeline *timeline, wake_span span) {
  if (timeline->offered++ & ((UINT64_C(1) << timeline->halvings) - 1)) return;
  if (timeline->count == timeline->room) {
    timeline->count /= 2;
    timeline->halvings++;
    for (size_t i = 0; i < (size_t)timeline->count; i++)
      timeline->spans[i] = timeline->spans[2 * i];
  }
  timeline->spans[timeline->count++] = span;
}

static bool init_timeline(wake_timeline *timeline, wake_graph *graph) {
  timeline->room = GREATER(TRACE_SPANS / graph->live_workers / 2 * 2, FEWEST_SPANS);
  timeline->spans = ALLOCATE(graph, timeline->room, wake_span);
  return timeline->spans;
}

static bool add_recorder(wake_profiler *profiler, wake_worker *worker, size_t offset) {
  wake_graph *graph = profiler->graph;
  wake_recorder *recorder = &profiler->recorders[profiler->recorder_count++];
  recorder->worker = worker;
  recorder->profiler = profiler;
  recorder->random = graph->seed + (uint64_t)profiler->recorder_count;
  recorder->state_file = -1;
  recorder->records = ALLOCATE(graph, worker->nodes.count, wake_record);
  recorder->timings = ALLOCATE(graph, worker->nodes.count, wake_timing);
  worker->probe = (wake_probe *)(void *)(worker->memory + offset);
  *worker->probe = (wake_probe){NO_FLOOR, recorder};
  return recorder->records && recorder->timings && init_timeline(&recorder->events, graph) &&
         init_timeline(&recorder->activity, graph);
}

static bool add_recorders(wake_profiler *profiler) {
  wake_graph *graph = profiler->graph;
  profiler->recorders = ALLOCATE(graph, graph->live_workers, wake_recorder);
  for (int i = 0; profiler->recorders && i < graph->def->stage_count; i++) {
    const wake_stage *stage = &graph->stages[i];
    for (int k = 0; stage->def->kind != WAKE_STAGE_HOST && k < stage->worker_count; k++)
      if (!add_recorder(profiler, stage->workers[k], profiler->def->probes[i])) return false;
  }
  return profiler->recorders;
}

static bool list_calls(wake_profiler *profiler) {
  wake_graph *graph = profiler->graph;
  profiler->first_call = ALLOCATE(graph, graph->def->instance_count, int);
  profiler->next_call = ALLOCATE(graph, profiler->def->wire_count, int);
  if (!profiler->first_call || !profiler->next_call) return false;
  for (int rank = 0; rank < graph->def->instance_count; rank++) profiler->first_call[rank] = -1;
  for (int i = 0; i < profiler->def->wire_count; i++) {
    const wake_wire_def *wire = &profiler->def->wires[i];
    if (!wire->fused) continue;
    const wake_stage *stage = wake_stage_of(graph, wire->to);
    for (int k = 0; wire->follows && k < stage->worker_count; k++)
      *wake_meter_at(stage->workers[k], i) = (wake_meter){.due = 1, .next_sample = 1};
    profiler->next_call[i] = profiler->first_call[wire->from];
    profiler->first_call[wire->from] = i;
  }
  return true;
}

/* What a stretch between two readings of the clock takes when nothing is in it. */
static int64_t measure_clock(void) {
  int64_t least = WAKE_FOREVER;
  for (int round = 0; round < 4; round++) {
    int64_t start = wake_clock();
    for (int i = 1; i < CALIBRATIONS; i++) wake_clock();
    int64_t each = (wake_clock() - start) / CALIBRATIONS;
    least = LESSER(least, each);
  }
  return least;
}

bool wake_profiler_start(wake_graph *graph) {
  wake_profiler *profiler = ALLOCATE(graph, 1, wake_profiler);
  if (!profiler) return false;
  profiler->graph = graph;
  profiler->def = graph->def->profile;
  profiler->clock_cost = measure_clock();
  profiler->queue_count = graph->first_queue[graph->def->instance_count];
  profiler->depths = ALLOCATE(graph, profiler->queue_count, wake_depths);
  if (!profiler->depths || !list_calls(profiler) || !add_recorders(profiler)) return false;
  graph->profiler = profiler;
  int code = wake_thread_start(&profiler->thread, wake_sampler_run, profiler);
  if (code)
    wake_graph_fail(graph, code, "%s: the profiler cannot create a thread: %s", graph->def->name,
                    strerror(code));
  return profiler->has_thread = !code;
}

/* Gives each node its events, and each wire that follows its sender the same. */
static void count_events(wake_recorder *recorder) {
  const wake_profiler *profiler = recorder->profiler;
  const wake_worker *worker = recorder->worker;
  const wake_wire_def *wires = profiler->def->wires;
  for (int i = 0; i < profiler->def->wire_count; i++)
    if (wake_stage_of(worker->graph, wires[i].to) == worker->stage)
      wake_record_at(worker, wires[i].to)->events += wake_meter_at(worker, i)->events;
  for (int i = 0; i < worker->nodes.count; i++) {
    const wake_node *node = worker->nodes.items[i];
    uint64_t events = recorder->records[i].events -= node->refused;
    for (int wire = profiler->first_call[node->rank]; wire >= 0; wire = profiler->next_call[wire]) {
      if (!wires[wire].follows) continue;
      wake_meter_at(worker, wire)->events = events;
      wake_record_at(worker, wires[wire].to)->events += events;
    }
  }
}

void wake_profiler_stop(wake_profiler *profiler) {
  if (!profiler->has_thread) return;
  STORE(profiler->stopping, true);
  wake_graph_pulse(profiler->graph);
  pthread_join(profiler->thread, NULL);
  profiler->has_thread = false;
  for (int i = 0; i < profiler->recorder_count; i++) {
    wake_recorder *recorder = &profiler->recorders[i];
    count_events(recorder);
    wake_find_own_times(recorder);
    if (recorder->state_file >= 0) close(recorder->state_file);
  }
}

wake_profiler *wake_profiler_finish(wake_graph *graph) {
  errno = graph->profiler ? EBUSY : ENOTSUP;
  if (!graph->profiler || LOAD(graph->live_workers)) return NULL;
  wake_profiler_stop(graph->profiler);
  return graph->profiler;
}
