/* Alarms and `every`. Each node has its own timers, so that a floor can leave some nodes out. */
#include <inttypes.h>

#include "engine.h"
#include "timers.h"

enum { LEAST_TURN = 1024 };

static bool is_periodic(const wake_node *node, const wake_alarm *alarm) {
  return node->def->alarms[alarm->index].period != NULL;
}

static void set(wake_node *node, wake_alarm *alarm, int64_t due) {
  if (alarm->position) {
    wake_timers_remove(&node->timers, alarm);
  } else {
    node->pending += !is_periodic(node, alarm);
    node->alarms_added++;
  }
  if (wake_timers_add(&node->timers, (wake_timer){due, node->worker->timers_set++, alarm})) return;
  node->pending -= !is_periodic(node, alarm);
  wake_node_fault(node, ENOMEM, "out of memory for an alarm");
}

void wake_schedule(wake_node *node, wake_alarm *alarm, int index, int64_t delay) {
  alarm->index = (uint32_t)index;
  set(node, alarm, wake_time_after(wake_now(node), delay));
}

void wake_cancel(wake_node *node, wake_alarm *alarm) {
  if (!alarm->position) return;
  wake_timers_remove(&node->timers, alarm);
  node->pending -= !is_periodic(node, alarm);
  if (!node->pending && node->status == WAKE_LINGERING) wake_node_make_due(node);
}

void wake_start_periods(wake_node *node, void *self) {
  for (int i = 0; i < node->def->alarm_count; i++) {
    if (!node->def->alarms[i].period) continue;
    int64_t period = node->def->alarms[i].period(node->worker->graph->values);
    if (period <= 0) {
      errno = EINVAL;
      wake_fail(node, NULL, 0, "the period is %" PRId64 " ns, but must be above 0", period);
      return;
    }
    wake_schedule(node, wake_alarm_at(node, self, i), i, period);
  }
}

void wake_cancel_periods(wake_node *node, void *self) {
  for (int i = 0; i < node->def->alarm_count; i++)
    if (node->def->alarms[i].period) wake_cancel(node, wake_alarm_at(node, self, i));
}

/* A source does nothing before the graph runs, or while what it feeds is suspended. */
static bool may_fire(const wake_node *node, int floor) {
  if (!wake_timers_any(&node->timers) || node->rank <= floor || node->status == WAKE_ENDING)
    return false;
  return !node->def->source || (!node->held && wake_source_may_run(node));
}

/* The next tick stays on the grid of the first, however late this one is. */
static void fire_first(wake_node *node, int64_t now) {
  wake_timer timer = *wake_timers_first(&node->timers);
  const wake_alarm_def *def = &node->def->alarms[timer.alarm->index];
  if (def->period) {
    int64_t period = def->period(node->worker->graph->values);
    set(node, timer.alarm, wake_time_after(now, period - (now - timer.due) % period));
    if (node->member && !wake_loop_admits_tick(node->member)) return;
  } else {
    wake_cancel(node, timer.alarm);
  }
  wake_node_run(node, def->body, (char *)timer.alarm - def->offset);
}

/* An alarm that is set meanwhile waits for the next round, so that none starves the rest. A node's
 * turn is bounded too, but takes more than were added since its last, or a flood of events that
 * each set an alarm would leave them ever further behind. */
bool wake_alarms_run(wake_worker *worker, int floor) {
  bool fired = false;
  int64_t now = -1;
  uint64_t set_before = worker->timers_set;
  for (int i = 0; i < worker->timed.count; i++) {
    wake_node *node = worker->timed.items[i];
    if (!may_fire(node, floor)) continue;
    uint64_t most = LEAST_TURN + node->alarms_added;
    node->alarms_added = 0;
    for (uint64_t turn = 0; turn < most && may_fire(node, floor); turn++) {
      if (now < 0) now = wake_now(node);
      const wake_timer *first = wake_timers_first(&node->timers);
      if (first->due > now || first->order >= set_before) break;
      fire_first(node, turn ? now : wake_now(node));
      fired = true;
    }
  }
  return fired;
}

int64_t wake_alarms_next(const wake_worker *worker, int floor) {
  int64_t next = WAKE_FOREVER;
  for (int i = 0; i < worker->timed.count; i++) {
    const wake_node *node = worker->timed.items[i];
    if (may_fire(node, floor)) next = LESSER(next, wake_timers_first(&node->timers)->due);
  }
  return next;
}
