/* The store of pending alarms, against a plain array. */
#include "runtime/timers.h"
#include "unit.h"

#include <stdlib.h>

enum { ALARMS = 1200, STEPS = 24000 };

static wake_alarm alarms[ALARMS];
static wake_timer model[ALARMS];

static const wake_timer *first_of_model(void) {
  const wake_timer *first = NULL;
  for (const wake_timer *timer = model; timer < model + ALARMS; timer++)
    if (timer->alarm && (!first || timer->due < first->due ||
                         (timer->due == first->due && timer->order < first->order)))
      first = timer;
  return first;
}

static void withdraw(wake_timers *timers, wake_alarm *alarm) {
  CU_ASSERT_FATAL(!alarm->position == !model[alarm - alarms].alarm);
  if (alarm->position) wake_timers_remove(timers, alarm);
  model[alarm - alarms].alarm = NULL;
}

static void fire(wake_timers *timers) {
  const wake_timer *expected = first_of_model();
  CU_ASSERT_FATAL(wake_timers_any(timers) == (expected != NULL));
  if (!expected) return;
  CU_ASSERT_FATAL(wake_timers_first(timers)->alarm == expected->alarm);
  withdraw(timers, expected->alarm);
}

/* Sets, moves, cancels and fires, in waves that fill the stores and empty them. */
static void churn(long one_in_n_is_early, uint32_t first_number) {
  wake_timers timers = {.front = first_number, .back = first_number};
  srandom(1);
  for (int step = 0; step < STEPS; step++) {
    wake_alarm *alarm = &alarms[random() % ALARMS];
    bool is_filling = step / (STEPS / 8) % 2 == 0;
    if (random() % 8 >= (is_filling ? 7 : 1)) fire(&timers);
    withdraw(&timers, alarm);
    if (random() % 8 >= (is_filling ? 7 : 1)) continue;
    int64_t due = step / 3 - (random() % one_in_n_is_early ? 0 : random() % 300);
    model[alarm - alarms] = (wake_timer){due, (uint64_t)step, alarm};
    CU_ASSERT_FATAL(wake_timers_add(&timers, model[alarm - alarms]));
  }
  while (first_of_model()) fire(&timers);
  CU_ASSERT(!wake_timers_any(&timers));
  CU_ASSERT(timers.heap_room <= 256 && timers.line_room <= 256);
  wake_timers_free(&timers);
}

TEST(one_delay) { churn(STEPS, 0); }
TEST(mixed_delays) { churn(2, 0); }
TEST(numbers_wrap_round) {
  churn(10, UINT32_MAX - 100);
  churn(10, INT32_MAX - 100);
}
