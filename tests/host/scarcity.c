/* Refuses each allocation, thread and descriptor in turn. The graph must then either give its whole
 * result or fail with the cause, and leave nothing behind. */
#include "scarcity.h"

#include <unistd.h>

#include "refusal.h"

enum { WHOLE_RESULT = 41 + 600 + 40 + 2 };

static void take_total(void *user, uint64_t total) { *(uint64_t *)user = total; }

static int ends[2];
static bool simulate;

/* Says whether the graph gave its result. */
static bool run(void) {
  uint64_t total = 0;
  scarcity_config config = scarcity_defaults();
  config.readable = ends[0];
  config.simulate = simulate;
  config.on_total = take_total;
  config.user = &total;
  wake_error error;
  forget_notes();
  scarcity *graph = scarcity_open(&config, &error);
  if (graph) {
    scarcity_extra_sender *own = scarcity_extra_sender_open(graph);
    scarcity_extra_sender_send(own, 1001);
    scarcity_extra_sender_close(own);
  }
  bool is_whole = graph && scarcity_close(graph, &error) == WAKE_OK;
  if (is_whole)
    CHECK_EQUAL(total, WHOLE_RESULT);
  else
    CHECK_MATCH(error.message, refusal_regex());
  CHECK_EQUAL(count_notes("closed:"), count_notes("opened:"));
  return is_whole;
}

static int count_failures(refusal what) {
  CHECK(pipe(ends) == 0 && write(ends[1], "x", 1) == 1);
  return refuse_in_turn(what, run);
}

SCENARIO(each_allocation_in_a_simulation) {
  simulate = true;
  CHECK(count_failures(ONE_ALLOCATION) >= 5);
}

SCENARIO(each_allocation_on_threads) { CHECK(count_failures(ONE_ALLOCATION) >= 5); }
SCENARIO(every_allocation_from_some_point) { CHECK(count_failures(EVERY_LATER_ALLOCATION) >= 5); }
SCENARIO(each_thread) { CHECK(count_failures(ONE_THREAD) >= 5); }
SCENARIO(each_descriptor) { CHECK(count_failures(EVERY_LATER_DESCRIPTOR) >= 50); }
