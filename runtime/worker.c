/* A worker's loop, and why full queues never deadlock.
 *
 * Every wire but a feedback wire leads to a higher rank; `after` and `full: INPUT` count as wires.
 * A thread that finds a queue full while the instance of rank p is emitting runs this same loop
 * with the floor p: only queues, alarms, watches and flushes above p. All that is on its stack
 * ranks at or below p, so no handler is entered twice.
 *
 * Take the waiting thread with the highest p. Its queue's receivers rank above p, so above every
 * other thread's floor, and their thread serves the queue: something always moves. In detail:
 *  - A ring with several readers waits for the slowest, and the same holds for each.
 *  - In a pool, the slot in the way is unclaimed, and any worker may take it; or it is claimed by a
 *    worker that runs, since a waiting one would have a floor above p.
 *  - An `after` reader waits for instances that rank above p too, so they may take and flush.
 *  - An ordered pool's ranks are adjacent, so its receivers rank above all of it. They wait only
 *    for the oldest open claim, and always read the queues of the worker that holds it.
 *  - A suspended receiver ranks above p, so its alarm or watch may run and resume it.
 *  - `feedback` and `merge` never wait, and a host thread waits with no lock held. */
#include "engine.h"

enum {
  /* A worker that is never idle still looks this often at what it would before it sleeps. */
  THOROUGH_ROUNDS = 256,
  BRIEF_DRAIN = 2 * WAKE_US
};

static void adopt_arrivals(wake_worker *worker) {
  pthread_mutex_lock(&worker->graph->lock);
  wake_reader *reader = EXCHANGE(worker->arrivals, NULL);
  pthread_mutex_unlock(&worker->graph->lock);
  for (wake_reader *next; reader; reader = next) {
    next = reader->next;
    wake_worker_add_reader(worker, reader);
  }
}

static bool take_notice(wake_worker *worker) {
  if (!LOAD(worker->notice) || !EXCHANGE(worker->notice, false)) return false;
  wake_graph *graph = worker->graph;
  wake_phase phase = LOAD(graph->phase);
  if (phase == PHASE_STARTING) {
    int rank = LOAD(graph->starting);
    if (rank < graph->def->instance_count && wake_stage_of(graph, rank) == worker->stage)
      wake_node_make_due(wake_node_at(worker, rank));
  } else if (phase == PHASE_STARTING_SOURCES || phase == PHASE_RUNNING) {
    for (int i = 0; i < worker->nodes.count; i++) wake_node_make_due(worker->nodes.items[i]);
  }
  if (phase == PHASE_RUNNING) wake_doors_seal(graph);
  return true;
}

static bool serve(wake_reader *reader, int floor) {
  if (reader->rank <= floor || reader->finished) return false;
  return reader->share ? wake_pool_turn(reader) : wake_reader_turn(reader);
}

/* A simulation passes over a reader now and then, so that every order of them comes up. */
static bool serve_readers(wake_worker *worker, int floor, bool thorough) {
  wake_simulation *simulation = thorough ? NULL : worker->graph->simulation;
  bool served = false;
  if (LOAD(worker->arrivals)) adopt_arrivals(worker);
  for (wake_reader *reader = worker->readers; reader; reader = reader->next) {
    if (!simulation || !wake_simulation_random(simulation, 2)) served |= serve(reader, floor);
  }
  return served;
}

static bool poll_sources(wake_worker *worker) {
  bool polled = false;
  for (int i = 0; i < worker->polled.count; i++) {
    wake_node *node = worker->polled.items[i];
    if (node->status != WAKE_RUNNING || wake_node_blocked(node) || !wake_source_may_run(node))
      continue;
    wake_node_run(node, node->def->poll, node);
    polled = true;
  }
  return polled;
}

bool wake_flush_above(wake_worker *worker, int floor) {
  bool flushed = false;
  for (int i = 0; i < worker->flushed.count; i++) {
    wake_node *node = worker->flushed.items[i];
    if (!node->dirty || node->rank <= floor) continue;
    wake_worker_enter(worker, node->rank);
    wake_node_flush(node);
    if (node->status != WAKE_RUNNING) wake_node_settle(node);
    flushed = true;
  }
  return flushed;
}

static void tidy(wake_worker *worker) {
  wake_loops_report(worker);
  for (wake_queue *queue = worker->queues; queue; queue = queue->next) wake_payload_trim(queue);
}

bool wake_worker_step(wake_worker *worker, int floor, bool thorough) {
  if (worker->door) return false;
  bool worked = take_notice(worker);
  if (worker->due_count) worked |= wake_settle_above(worker, floor);
  worked |= serve_readers(worker, floor, thorough);
  if (worker->timed.count) worked |= wake_alarms_run(worker, floor);
  if (worker->watching.count) worked |= wake_watches_run(worker, floor);
  if (floor == NO_FLOOR) worked |= poll_sources(worker);
  if (worker->flushed.count) worked |= wake_flush_above(worker, floor);
  if (worker->due_count) worked |= wake_settle_above(worker, floor);
  if (floor == NO_FLOOR && LOAD(worker->stations_due)) worked |= wake_markers_step(worker);

  wake_worker_mark(worker, NO_FLOOR);
  if (worked && worker->poller) wake_poller_glance(worker, floor);
  if (!thorough && ++worker->rounds % THOROUGH_ROUNDS) return worked;
  worked = worked || wake_pool_steal(worker, floor);
  if (floor == NO_FLOOR) tidy(worker);
  return worked || LOAD(worker->notice);
}

/* Called before the loop runs a body. */
void wake_worker_enter(wake_worker *worker, int rank) {
  WAKE_POKE(worker->running, rank);
  wake_worker_mark(worker, rank);
  if (worker->armed) wake_worker_disarm(worker);
  if (worker->idle_since) WAKE_POKE(worker->idle_since, 0);
  if (worker->stage->worker_count > 1) wake_pool_pass_on(worker);
}

bool wake_worker_run(wake_worker *worker, int floor, wake_condition *done, void *context,
                     int64_t deadline) {
  if (worker->graph->simulation)
    return wake_simulation_run(worker->graph, floor, done, context, deadline);
  wake_rest rest = {0};
  bool is_done;
  while (!(is_done = done(context)) && (deadline == WAKE_FOREVER || wake_clock() < deadline)) {
    worker->taken = 0;
    worker->drain_time = 0;
    if (!wake_worker_step(worker, floor, worker->armed)) {
      wake_reader *stirred = wake_worker_rest(worker, &rest, floor, deadline);
      if (!stirred || !serve(stirred, floor)) continue;
    }
    wake_worker_end_rest(worker, &rest);
    if (worker->taken) worker->last_taken = worker->taken;
    /* Each look takes the tail's cache line from a sender that is streaming. A single event is
     * more likely a request, whose sender waits for the answer. */
    if (worker->taken > 1 && worker->taken < WAKE_SMALL_BATCH && worker->drain_time < BRIEF_DRAIN &&
        !worker->polled.count)
      wake_worker_dawdle(worker);
  }
  wake_worker_end_rest(worker, &rest);
  return is_done;
}

bool wake_worker_is_done(void *context) {
  wake_worker *worker = context;
  return (!worker->open_nodes && !worker->open_readers && !LOAD(worker->arrivals)) ||
         LOAD(worker->graph->phase) == PHASE_ABANDONED;
}

void wake_worker_exit(wake_worker *worker) {
  wake_settle_above(worker, NO_FLOOR);
  wake_loops_report(worker);
  wake_markers_leave(worker);
  WAKE_POKE(worker->running, NO_FLOOR);
  WAKE_POKE(worker->idle_since, wake_clock());
  WAKE_POKE(worker->exited, true);
  if (ADD(worker->graph->live_workers, -1) == 0) wake_graph_pulse(worker->graph);
}
