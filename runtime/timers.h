/* A node's pending alarms, in the order in which they are due. */
#ifndef WAKE_TIMERS_H
#define WAKE_TIMERS_H

#include <wake/node.h>

typedef struct wake_timer {
  int64_t due;
  uint64_t order; /* of two that are due together, the one set first runs first */
  wake_alarm *alarm;
} wake_timer;

/* The alarm must not be pending, and its `order` must be the highest yet. False without memory. */
bool wake_timers_add(wake_timers *timers, wake_timer timer);
/* The alarm must be pending. */
void wake_timers_remove(wake_timers *timers, wake_alarm *alarm);
/* There must be one. It is valid until the next change. */
const wake_timer *wake_timers_first(const wake_timers *timers);
void wake_timers_free(wake_timers *timers);

static inline bool wake_timers_any(const wake_timers *timers) {
  return timers->in_heap || timers->in_line;
}

#endif
