/* PROGRAM SEED [TRIAL [TIMES]]: runs every trial of a drawn graph, or one of them again and again.
 * Prints a line for each trial, of what came about in it. */
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>
#include <wake/metrics.h>

#include "host.h"
#include "ledger.h"

enum { TICKS_A_SECOND = 10 };

static atomic_int trial_number, ticks;

void broken(const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  fprintf(stderr, "trial %d: ", PEEK(trial_number));
  vfprintf(stderr, pattern, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  abort();
}

void tally(bool happened, const char *what) {
  if (happened) printf("%s;", what);
}

/* Counts its own naps, and not the clock, so that a process which is paused has not hung. */
static void *watch_for_hang(void *context) {
  (void)context;
  const char *timeout = getenv("TIMEOUT");
  long seconds = timeout ? strtol(timeout, NULL, 10) : 60;
  while (BUMP(ticks, 1) < seconds * TICKS_A_SECOND) usleep(1000000 / TICKS_A_SECOND);
  if (open_graph && !trial.settings.simulate) wake_stall_print(open_graph, stderr);
  broken("it hangs");
}

static void start_watchdog(void) {
  sigset_t all, before;
  pthread_t thread;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  REQUIRE(!pthread_create(&thread, NULL, watch_for_hang, NULL), "no thread");
  pthread_detach(thread);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void choose_cores(void) {
  static cpu_set_t all;
  if (!CPU_COUNT(&all)) sched_getaffinity(0, sizeof all, &all);
  cpu_set_t one = {0};
  trial.settings.core = sched_getcpu();
  CPU_SET(trial.settings.core, &one);
  sched_setaffinity(0, sizeof all, trial.on_one_core ? &one : &all);
}

static void prepare(const Script *script, int number) {
  POKE(trial_number, number);
  POKE(ticks, 0);
  draw_trial(script, number);
  ledger_clear();
  choose_cores();
  trial.settings.niceness = getpriority(PRIO_PROCESS, 0);
  tally(true, trial.settings.simulate ? "in a simulation" : "in threads");
  tally(trial.settings.room <= 3, "capacity 1 to 3");
  tally(trial.on_one_core && !trial.settings.simulate, "on one core");
  tally(trial.through_main, "through main()");
}

/* Gives a hash of the schedule, if it was simulated. */
static uint64_t run_trial(const Script *script, int number) {
  prepare(script, number);
  run_as_host();
  printf("\n");
  return PEEK(ledger.schedule);
}

static int run_last_trial(const Script *script) {
  if (!script->main) return 0;
  prepare(script, MAIN_TRIAL);
  return run_through_main();
}

int main(int argc, char **argv) {
  const Script *const *script = scripts;
  while (*script && (argc < 2 || (*script)->seed != strtoull(argv[1], NULL, 10))) script++;
  REQUIRE(*script, "this program has no graph of that seed");
  setvbuf(stdout, NULL, _IOLBF, 0);
  start_watchdog();
  if (argc > 2) {
    int number = (int)strtol(argv[2], NULL, 10);
    if (number == MAIN_TRIAL) return run_last_trial(*script);
    for (long left = argc > 3 ? strtol(argv[3], NULL, 10) : 1; left; left--)
      run_trial(*script, number);
    return 0;
  }
  uint64_t schedule = 0;
  for (int number = 0; number < REPEATING_TRIAL; number++) schedule = run_trial(*script, number);
  REQUIRE(run_trial(*script, REPEATING_TRIAL) == schedule, "one seed gave two schedules");
  return run_last_trial(*script);
}
