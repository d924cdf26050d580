/* Refuses each allocation, thread or descriptor in turn. A host program that includes this header
 * is linked so that what it, its graph, libwake and libevent ask for passes through refusal.c.
 * refusal.sh does the same for a whole program. */
#ifndef WAKE_TESTS_REFUSAL_H
#define WAKE_TESTS_REFUSAL_H

#include <stdbool.h>

typedef enum {
  ONE_ALLOCATION,
  EVERY_LATER_ALLOCATION,
  ONE_THREAD,
  EVERY_LATER_DESCRIPTOR,
} refusal;

/* `attempt` opens, runs and closes a graph. It checks either the whole result, and returns true, or
 * the error. It is called once with nothing refused, then with request 0 refused, then request 1,
 * and so on. No attempt may leave a block, a thread or a descriptor behind. Returns how many of
 * them returned false. */
int refuse_in_turn(refusal what, bool (*attempt)(void));

/* Matches the errors that name what is being refused. */
const char *refusal_regex(void);

#endif
