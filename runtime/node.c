/* The life of a node: start, run, end, linger for alarms and watches, close.
 *
 * Whatever changes a node's prospects only makes it "due". settle() then moves it on, when no body
 * of it or of a later node is on the stack. So an end travels down any chain without recursion. */
#include "engine.h"

void wake_node_make_due(wake_node *node) {
  uint64_t *word = &node->worker->due[node->position / 64];
  uint64_t bit = UINT64_C(1) << node->position % 64;
  if (!(*word & bit)) node->worker->due_count++;
  *word |= bit;
}

void wake_node_end_input(wake_node *node, const wake_node *sender, bool failed) {
  node->open_inputs--;
  if (sender->def->loop != node->def->loop) node->open_outer_inputs--;
  /* An instance that completed by itself is whole, whatever comes after. */
  if (node->status == WAKE_RUNNING || node->status == WAKE_UNSTARTED) node->failed |= failed;
  wake_node_make_due(node);
}

void wake_cancel_all(wake_node *node, void *self) {
  for (int i = 0; i < node->def->alarm_count; i++) wake_cancel(node, wake_alarm_at(node, self, i));
  for (int i = 0; i < node->def->watch_count; i++) wake_watch_stop(wake_watch_at(node, self, i));
}

/* Also stops the watches that a library started for the node. Keys cancel their own. */
static void cancel_triggers(wake_node *node) {
  if (node->def->key_size) return;
  wake_cancel_all(node, node);
  wake_watches_stop_all(node);
}

void wake_node_end_early(wake_node *node) {
  cancel_triggers(node);
  if (node->status == WAKE_RUNNING) node->status = WAKE_ENDING;
  wake_node_make_due(node);
}

void wake_complete(wake_node *node) {
  int saved = errno;
  if (node->status == WAKE_RUNNING && node->open_inputs) wake_stop_unwanted(node);
  wake_node_end_early(node);
  errno = saved;
}

void wake_node_flush(wake_node *node) {
  node->dirty = false;
  if (node->def->key_size)
    wake_keys_flush(node);
  else if (node->def->flush && !node->failed_itself)
    node->def->flush(node);
  if (node->def->gate_senders.count && !node->failed_itself) wake_gates_publish(node);
}

/* Runs a poll, an alarm or a watch. */
void wake_node_run(wake_node *node, wake_body *body, void *self) {
  wake_worker_enter(node->worker, node->rank);
  if (node->member) wake_loop_stir(node->member);
  if (node->def->flush) {
    node->dirty = true;
    if (node->def->key_size) wake_key_touch(self);
  }
  body(self);
  if (node->def->key_size) wake_key_after_trigger(self);
  if (node->status != WAKE_RUNNING || WAKE_PEEK(node->halted)) wake_node_settle(node);
}

void wake_run_ending(wake_node *node, void *self) {
  const wake_instance_def *def = node->def;
  if (node->failed && def->error)
    def->error(self, &node->worker->graph->error);
  else if (!node->failed && def->completed)
    def->completed(self);
}

static void start(wake_node *node) {
  wake_graph *graph = node->worker->graph;
  node->status = WAKE_RUNNING;
  if (LOAD(graph->failed)) {
    node->failed = true;
    wake_node_end_early(node);
  } else {
    wake_start_periods(node, node);
    if (node->def->start && !node->failed_itself) node->def->start(node);
    /* A body that ran to its end has left what it opened for `on close`. */
    node->started = !wake_node_left_its_body(node);
  }
  if (!node->started || node->failed_itself) STORE(graph->start_failed, true);
  wake_start_passed(graph);
}

static void heed_stop(wake_node *node) {
  if (!node->told_of_stop) wake_watches_tell_of_stop(node);
  node->told_of_stop = true;
  /* Nothing is left that could resume it. */
  if (!node->pending) wake_lift_suspension(node);
}

static void end_if_due(wake_node *node) {
  if (!node->def->source) {
    if (!node->open_inputs) node->status = WAKE_ENDING;
  } else if (LOAD(node->halted) && LOAD(node->worker->graph->phase) == PHASE_RUNNING) {
    wake_node_end_early(node);
  }
}

static void end(wake_node *node) {
  node->status = WAKE_LINGERING;
  wake_lift_suspension(node);
  if (node->def->source && LOAD(node->worker->graph->failed)) node->failed = true;
  if (!node->started) return;
  wake_node_flush(node);
  if (node->def->key_size) return;
  wake_cancel_periods(node, node);
  if (node->failed) cancel_triggers(node);
  wake_run_ending(node, node);
}

static void signal_downstream(wake_node *node) {
  const wake_instance_def *def = node->def;
  for (int i = 0; i < def->fused.count; i++)
    wake_node_end_input(wake_node_at(node->worker, def->fused.items[i]), node, node->failed);
  for (int i = 0; i < def->lane_count; i++) {
    void *place = node->worker->memory + def->lanes[i].offset;
    wake_shards lanes = def->lanes[i].sharded ? *(wake_shards *)place : (wake_shards){place, 1};
    for (uint32_t k = 0; k < lanes.count; k++) wake_queue_close(lanes.lanes[k].queue, node->failed);
  }
}

/* Downstream hears last, so that it also hears of a failure in `on close`. */
static void close_node(wake_node *node) {
  node->status = WAKE_ENDED;
  if (node->started && node->def->close && !node->def->key_size) node->def->close(node);
  cancel_triggers(node);
  wake_lift_suspension(node);
  node->dirty = false;
  signal_downstream(node);
  node->worker->open_nodes--;
}

static void linger(wake_node *node) {
  if (node->def->key_size) wake_keys_end(node);
  if (!node->pending && node->dirty && node->started) wake_node_flush(node);
  WAKE_POKE(node->lingers, node->pending > 0);
  if (!node->pending) close_node(node);
}

static void settle(wake_node *node) {
  if (node->status == WAKE_UNSTARTED && !wake_start_is_due(node)) return;
  if (node->status == WAKE_ENDED) return;
  wake_worker_enter(node->worker, node->rank);
  if (node->member) wake_loop_stir(node->member);
  if (node->status == WAKE_UNSTARTED) start(node);
  if (LOAD(node->halted)) heed_stop(node);
  if (node->status == WAKE_RUNNING) end_if_due(node);
  if (node->status == WAKE_ENDING) {
    end(node);
    wake_gates_close(node);
  }
  if (node->status == WAKE_LINGERING) linger(node);
}

bool wake_settle_above(wake_worker *worker, int floor) {
  bool settled = false;
  for (int position = 0; worker->due_count && position < worker->nodes.count; position++) {
    uint64_t *word = &worker->due[position / 64];
    uint64_t bit = UINT64_C(1) << position % 64;
    if (!*word) position |= 63;
    if (!(*word & bit) || worker->nodes.items[position]->rank <= floor) continue;
    *word &= ~bit;
    worker->due_count--;
    settle(worker->nodes.items[position]);
    settled = true;
  }
  return settled;
}

void wake_node_settle(wake_node *node) {
  wake_node_make_due(node);
  wake_settle_above(node->worker, node->rank - 1);
}
