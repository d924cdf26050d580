/* See refusal.h. */
#include "refusal.h"

#include <sys/resource.h>
#include <unistd.h>

#include "ration.h"
#include "scenario.h"

/* Threads race for the last descriptors, so each limit is tried several times. */
enum { ATTEMPTS_AT_EACH_LIMIT = 10 };

static refusal current;

const char *refusal_regex(void) {
  if (current == ONE_THREAD) return ".*cannot create a thread: .*";
  if (current == EVERY_LATER_DESCRIPTOR) return ".*Too many open files.*";
  return ".*(out of memory|no memory|Cannot allocate memory).*";
}

static bool fails_cleanly(bool (*attempt)(void)) {
  int blocks = ration_live_blocks();
  bool is_whole = attempt();
  CHECK_EQUAL(ration_live_blocks(), blocks);
  return !is_whole;
}

static int refuse_requests(resource what, bool for_good, bool (*attempt)(void)) {
  for (int nth = 0, failures = 0;; nth++) {
    ration_refuse(what, nth, for_good);
    failures += fails_cleanly(attempt);
    if (!ration_lift(what)) return failures;
  }
}

static int refuse_descriptors(bool (*attempt)(void)) {
  struct rlimit original;
  CHECK(getrlimit(RLIMIT_NOFILE, &original) == 0);
  int limit = dup(STDERR_FILENO);
  close(limit);
  int failures = 0;
  for (int before = -1; before < failures; limit++) {
    before = failures;
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)limit, original.rlim_max}) == 0);
    for (int i = 0; i < ATTEMPTS_AT_EACH_LIMIT; i++) failures += fails_cleanly(attempt);
  }
  CHECK(setrlimit(RLIMIT_NOFILE, &original) == 0);
  return failures;
}

int refuse_in_turn(refusal what, bool (*attempt)(void)) {
  current = what;
  CHECK(attempt());
  await_sleep();
  int threads = count_threads();
  int descriptors = count_descriptors();
  int failures = what == EVERY_LATER_DESCRIPTOR
                     ? refuse_descriptors(attempt)
                     : refuse_requests(what == ONE_THREAD ? THREADS : MEMORY,
                                       what == EVERY_LATER_ALLOCATION, attempt);
  CHECK_EQUAL(count_descriptors(), descriptors);
  /* A thread that has been joined may stay listed for a moment. */
  while (count_threads() > threads) pause_ms(1);
  return failures;
}
