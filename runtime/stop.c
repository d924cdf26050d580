/* The three ways in which sources are stopped: by the host, by a failure, and because nothing
 * downstream wants their events any more. */
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>

#include "engine.h"

static void halt(wake_node *node) {
  STORE(node->halted, true);
  if (node->worker->door) wake_door_shut(node->worker->door);
}

void wake_stop(wake_graph *graph) {
  STORE(graph->stopping, true);
  FOR_EACH_WORKER(worker, graph)
  for (int i = 0; i < worker->nodes.count; i++) halt(worker->nodes.items[i]);
  wake_graph_notify(graph);
}

/* Only the first error is kept. */
void wake_abort(wake_graph *graph, const char *message, int code) {
  if (EXCHANGE(graph->error_claimed, true)) return;
  memcpy(graph->error.message, message, strnlen(message, sizeof graph->error.message - 1));
  graph->error.code = code;
  STORE(graph->failed, true);
  wake_stop(graph);
}

void wake_graph_fail(wake_graph *graph, int code, const char *pattern, ...) {
  char message[sizeof graph->error.message];
  va_list arguments;
  va_start(arguments, pattern);
  (void)vsnprintf(message, sizeof message, pattern, arguments);
  va_end(arguments);
  wake_abort(graph, message, code);
  /* Our caller goes on to pass the first error downstream, so it must have been written. */
  while (!LOAD(graph->failed)) sched_yield();
}

static void report(wake_node *node, const char *file, int line, int code, const char *what) {
  wake_worker *worker = node->worker;
  node->failed = true;
  if (worker->stage && worker->stage->def->ordered) wake_order_end(worker, 0, true);
  wake_graph_fail(worker->graph, code, "%s:%d: %s: %s", file ? file : node->def->file,
                  file ? line : node->def->line, node->def->name, what);
}

void wake_node_fault(wake_node *node, int code, const char *what) {
  int saved = errno;
  report(node, NULL, 0, code, what);
  wake_gates_fail(node); /* it goes on, but what it flushes now has a hole in it */
  errno = saved;
}

void wake_fail(wake_node *node, const char *file, int line, const char *pattern, ...) {
  int code = errno;
  char what[sizeof node->worker->graph->error.message];
  va_list arguments;
  va_start(arguments, pattern);
  (void)vsnprintf(what, sizeof what, pattern, arguments);
  va_end(arguments);
  report(node, file, line, code, what);
  node->failed_itself = true;
  node->failed_unawares = false;
  if (node->worker->stage) wake_node_end_early(node);
  errno = code;
}

/* A body that saw a failure may have cut its work short, so its node must not end as if whole. */
bool wake_node_heed_stop(wake_node *node) {
  if (node->status == WAKE_RUNNING) node->cut_short = true;
  if (LOAD(node->halted) && LOAD(node->worker->graph->failed)) node->failed = true;
  return true;
}

static bool any_wanted(const wake_graph *graph, wake_ranks ranks) {
  for (int i = 0; i < ranks.count; i++)
    if (graph->wanted[ranks.items[i]]) return true;
  return false;
}

static bool reaches_wanted(const wake_graph *graph, const wake_instance_def *def) {
  for (int i = 0; i < def->lane_count; i++)
    for (int k = 0; k < def->lanes[i].reader_count; k++)
      if (any_wanted(graph, def->lanes[i].readers[k].receivers)) return true;
  return any_wanted(graph, def->fused);
}

/* One pass from the sinks back settles all but what a feedback wire leads to. */
static void find_wanted(wake_graph *graph) {
  memset(graph->wanted, 0, (size_t)graph->def->instance_count);
  for (bool grew = true; grew;) {
    grew = false;
    for (int rank = graph->def->instance_count - 1; rank >= 0; rank--) {
      const wake_instance_def *def = &graph->def->instances[rank];
      if (graph->wanted[rank] || graph->finished_early[rank]) continue;
      graph->wanted[rank] = (!def->lane_count && !def->fused.count) || reaches_wanted(graph, def);
      grew |= graph->wanted[rank] && graph->def->loop_count;
    }
  }
}

/* Halts each instance from which no path leads to a live sink, now that `finished` has ended. */
void wake_stop_unwanted(wake_node *finished) {
  wake_graph *graph = finished->worker->graph;
  pthread_mutex_lock(&graph->lock);
  graph->finished_early[finished->rank] = true;
  find_wanted(graph);
  bool halted = false;
  FOR_EACH_WORKER(worker, graph) {
    for (int i = 0; i < worker->nodes.count; i++) {
      wake_node *node = worker->nodes.items[i];
      if (graph->wanted[node->rank] || graph->finished_early[node->rank]) continue;
      halt(node);
      halted = true;
    }
  }
  pthread_mutex_unlock(&graph->lock);
  if (halted) wake_graph_notify(graph);
}
