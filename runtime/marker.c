/* A marker takes no slot in any queue. It is a sweep over the nodes downstream of its source.
 *
 * A sweep arrives at a node once it has passed every node that sends to it, and each queue between
 * them has been read up to where its tail was then. The node's own worker finds that out, with no
 * body on its stack, so the node has handled all those events. It flushes, waits until it has let
 * go of what it held back, notes the tails of its own queues, and the sweep has passed it. When it
 * has passed every node, all that the source had emitted before it began has been dealt with.
 *
 * A sweep goes one round at a time, and the next covers whatever was emitted meanwhile. No event
 * waits for it. A marker has two: one heeds holds, and says what may be acknowledged; the other
 * does not, and says how fast the graph takes events. */
#include "marker.h"

void wake_marker_listen(wake_marker *marker, const wake_marker_listener *listener) {
  pthread_mutex_lock(&marker->lock);
  marker->listener = *listener;
  pthread_mutex_unlock(&marker->lock);
}

static void tell_of_round(const wake_sweep *sweep) {
  const wake_marker *marker = sweep->marker;
  void (*tell)(void *, uint64_t) =
      sweep->heeds_holds ? marker->listener.handled : marker->listener.taken;
  if (tell && !marker->is_void && !LOAD(marker->source->worker->graph->failed))
    tell(marker->listener.context, sweep->position);
}

/* Under the marker's lock, as are the next three. */
static void begin_round_if_due(wake_sweep *sweep) {
  if (sweep->stations_left || sweep->position == sweep->marker->position) return;
  sweep->position = sweep->marker->position;
  ADD(sweep->round, 1);
  for (int i = 0; i < sweep->station_count; i++) {
    const wake_station *station = &sweep->stations[i];
    if (LOAD(station->passed) == WAKE_ALL) continue;
    sweep->stations_left++;
    ADD(station->node->worker->stations_due, 1);
  }
  /* Where a worker has ended, the round starts from the stations after it. */
  bool is_broken = sweep->stations_left < sweep->station_count;
  for (int i = 0; i < (is_broken ? sweep->station_count : 1); i++)
    wake_worker_wake(sweep->stations[i].node->worker);
  if (!sweep->stations_left) tell_of_round(sweep);
}

/* How the node has left events undone, or NULL if it has not. */
static const char *shortfall(const wake_node *node) {
  if (node->def->source) return NULL;
  if (node->cut_short) return "was stopped while it handled events";
  if (node->refused_marked) return "has completed, and takes no more events";
  if (node->status == WAKE_ENDED && (node->older_holds || node->newer_holds))
    return "has ended with events held back";
  return NULL;
}

/* A source that goes on could never acknowledge anything again, so that is a failure. */
static void void_if_short(wake_marker *marker, const wake_node *node) {
  const char *what = shortfall(node);
  if (!what || marker->is_void) return;
  if (marker->is_light && !LOAD(node->worker->graph->stopping)) return;
  marker->is_void = true;
  const wake_instance_def *source = marker->source->def;
  if (LOAD(marker->source->halted) || LOAD(node->worker->graph->stopping)) return;
  wake_graph_fail(node->worker->graph, EPIPE, "%s:%d: %s: cannot acknowledge, since '%s' %s",
                  source->file, source->line, source->name, node->def->name, what);
}

static void pass(wake_station *station, uint64_t round) {
  wake_sweep *sweep = station->sweep;
  bool was_due = LOAD(station->passed) < LOAD(sweep->round);
  void_if_short(sweep->marker, station->node);
  for (wake_approach *way = station->ways_out; way; way = way->next_out)
    if (way->reader) STORE(way->tail, way->reader->queue->lane->tail);
  STORE(station->passed, round);
  if (!was_due) return;
  ADD(station->node->worker->stations_due, -1);
  for (const wake_approach *way = station->ways_out; way; way = way->next_out)
    if (way->reader) wake_worker_wake(way->reader->worker);
  if (--sweep->stations_left) return;
  tell_of_round(sweep);
  begin_round_if_due(sweep);
}

static void lock_and_pass(wake_station *station, uint64_t round) {
  pthread_mutex_lock(&station->sweep->marker->lock);
  pass(station, round);
  pthread_mutex_unlock(&station->sweep->marker->lock);
}

void wake_marker_advance(wake_marker *marker, uint64_t position) {
  pthread_mutex_lock(&marker->lock);
  marker->position = position;
  begin_round_if_due(&marker->taking);
  if (!marker->is_light) begin_round_if_due(&marker->handling);
  pthread_mutex_unlock(&marker->lock);
}

/* In a pool, another worker may still be at one of the events. Its own station waits for that. */
static bool has_come(const wake_approach *way, uint64_t round) {
  if (LOAD(way->from->passed) < round) return false;
  return !way->reader || wake_reader_head(way->reader) >= LOAD(way->tail);
}

static bool arrive(wake_station *station, uint64_t round) {
  for (const wake_approach *way = station->ways_in; way; way = way->next_in)
    if (!has_come(way, round)) return false;
  station->arrived = round;
  /* A pool's other workers may have gone to sleep before this one moved the shared head. */
  const wake_stage *stage = station->node->worker->stage;
  wake_station *siblings = station - station->node->worker->index;
  for (int i = 0; i < stage->worker_count; i++)
    if (&siblings[i] != station && LOAD(siblings[i].passed) < round)
      wake_worker_wake(stage->workers[i]);
  return true;
}

/* A node that is about to end will flush, and may yet emit or fail. */
static bool flush(wake_node *node) {
  if (node->dirty) wake_flush_above(node->worker, node->rank - 1);
  return node->status != WAKE_ENDING;
}

static bool visit(wake_station *station) {
  wake_node *node = station->node;
  uint64_t round = LOAD(station->sweep->round);
  if (LOAD(station->passed) >= round || !flush(node)) return false;
  if (station->arrived < round) {
    if (!arrive(station, round)) return false;
    station->epoch = node->hold_epoch;
  }
  if (station->sweep->heeds_holds && node->status != WAKE_ENDED &&
      !wake_holds_are_gone(node, station->epoch))
    return false;
  lock_and_pass(station, round);
  return true;
}

/* No body may be on the worker's stack. */
bool wake_markers_step(wake_worker *worker) {
  bool moved = false;
  for (wake_station *station = LOAD(worker->stations); station; station = station->next)
    moved |= visit(station);
  return moved;
}

/* An ending worker will see no more events, so it passes every round that is yet to come. */
void wake_markers_leave(wake_worker *worker) {
  pthread_mutex_lock(&worker->graph->lock);
  worker->has_left_markers = true;
  pthread_mutex_unlock(&worker->graph->lock);
  for (wake_station *station = LOAD(worker->stations); station; station = station->next)
    lock_and_pass(station, WAKE_ALL);
}

void wake_markers_close(wake_graph *graph) {
  for (wake_marker *marker = graph->markers; marker; marker = marker->next)
    if (marker->listener.closed) marker->listener.closed(marker->listener.context);
}
