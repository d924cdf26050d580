/* Alarms and `every`. Each node has its own heap, so that a floor can leave some nodes out. */
#include <inttypes.h>
#include <stdlib.h>

#include "engine.h"

enum { LEAST_TIMERS = 4, MOST_IN_A_TURN = 1024 };

typedef struct wake_timer {
  int64_t due;
  uint64_t order; /* of two that are due together, the one set first runs first */
  wake_alarm *alarm;
} wake_timer;

static bool is_before(const wake_timer *a, const wake_timer *b) {
  return a->due != b->due ? a->due < b->due : a->order < b->order;
}

static void place(wake_node *node, uint32_t index, wake_timer timer) {
  node->timers[index] = timer;
  timer.alarm->position = index + 1;
}

/* Puts `timer` where it belongs, given that the place `index` is free. */
static void sift(wake_node *node, uint32_t index, wake_timer timer) {
  const wake_timer *timers = node->timers;
  for (; index && is_before(&timer, &timers[(index - 1) / 2]); index = (index - 1) / 2)
    place(node, index, timers[(index - 1) / 2]);
  for (uint32_t child = index * 2 + 1; child < node->timer_count; child = index * 2 + 1) {
    if (child + 1 < node->timer_count && is_before(&timers[child + 1], &timers[child])) child++;
    if (!is_before(&timers[child], &timer)) break;
    place(node, index, timers[child]);
    index = child;
  }
  place(node, index, timer);
}

static bool resize(wake_node *node, uint32_t room) {
  int saved = errno;
  wake_timer *timers = reallocarray(node->timers, room, sizeof *timers);
  errno = saved;
  if (!timers) return false;
  node->timers = timers;
  node->timer_room = room;
  return true;
}

static bool is_periodic(const wake_node *node, const wake_alarm *alarm) {
  return node->def->alarms[alarm->index].period != NULL;
}

static void set(wake_node *node, wake_alarm *alarm, int64_t due) {
  if (!alarm->position) {
    if (node->timer_count == node->timer_room &&
        !resize(node, GREATER(node->timer_room * 2, LEAST_TIMERS))) {
      wake_node_fault(node, ENOMEM, "out of memory for an alarm");
      return;
    }
    alarm->position = ++node->timer_count;
    node->pending += !is_periodic(node, alarm);
  }
  sift(node, alarm->position - 1, (wake_timer){due, node->worker->timers_set++, alarm});
}

void wake_schedule(wake_node *node, wake_alarm *alarm, int index, int64_t delay) {
  alarm->index = (uint32_t)index;
  set(node, alarm, wake_time_after(wake_now(node), delay));
}

void wake_cancel(wake_node *node, wake_alarm *alarm) {
  if (!alarm->position) return;
  uint32_t index = alarm->position - 1;
  alarm->position = 0;
  if (index < --node->timer_count) sift(node, index, node->timers[node->timer_count]);
  if (node->timer_room > 256 && node->timer_count < node->timer_room / 4)
    resize(node, node->timer_room / 2);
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
  if (!node->timer_count || node->rank <= floor || node->status == WAKE_ENDING) return false;
  return !node->def->source || (!node->held && wake_source_may_run(node));
}

/* The next tick stays on the grid of the first, however late this one is. */
static void fire_first(wake_node *node, int64_t now) {
  wake_timer timer = node->timers[0];
  const wake_alarm_def *def = &node->def->alarms[timer.alarm->index];
  if (def->period) {
    int64_t period = def->period(node->worker->graph->values);
    set(node, timer.alarm, wake_time_after(now, period - (now - timer.due) % period));
  } else {
    wake_cancel(node, timer.alarm);
  }
  wake_node_run(node, def->body, (char *)timer.alarm - def->offset);
}

/* An alarm that is set meanwhile waits for the next round, so that none starves the rest. */
bool wake_alarms_run(wake_worker *worker, int floor) {
  bool fired = false;
  int64_t now = -1;
  uint64_t set_before = worker->timers_set;
  for (int i = 0; i < worker->timed.count; i++) {
    wake_node *node = worker->timed.items[i];
    for (int turn = 0; turn < MOST_IN_A_TURN && may_fire(node, floor); turn++) {
      if (now < 0) now = wake_now(node);
      if (node->timers[0].due > now || node->timers[0].order >= set_before) break;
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
    if (may_fire(node, floor)) next = LESSER(next, node->timers[0].due);
  }
  return next;
}
