/* What a worker does when it has nothing to do: spin, yield, then sleep. lane.c says why no
 * wake-up is lost.
 *
 * A worker's sleeping word is 0 while it is awake. Otherwise it holds its floor, so that a sender
 * knows whether waking it would help, and whether it sleeps on the word itself or in its poller. */
#include <sched.h>

#include "engine.h"

enum {
  SPINS = 16,
  CROWDED_SPINS = 1,
  LOOKS_IN_A_SPIN = 8,
  DAWDLE_PAUSES = 64,
  MOST_PATIENCE = 50 * WAKE_US,
  YIELD_COST = 2 * WAKE_US,
  SLOW_YIELD = 500 * WAKE_US,
  YIELD_BAN = 50 * WAKE_MS,
  LEAST_PATIENCE = 2 * WAKE_US,
  IN_POLLER = 1
};

static uint32_t word_for(int floor, bool in_poller) {
  return (uint32_t)(floor - NO_FLOOR + 1) << 1 | (in_poller ? IN_POLLER : 0);
}

bool wake_worker_sleeps_below(wake_worker *worker, int rank) {
  uint32_t word = LOAD(worker->sleeping);
  return word && word < word_for(rank, false);
}

bool wake_worker_wake(wake_worker *worker) {
  if (worker->door) wake_door_wake(worker->door);
  if (worker->stage && worker->stage->def->kind == WAKE_STAGE_INLINE)
    wake_graph_pulse(worker->graph);
  uint32_t word = LOAD(worker->sleeping) ? EXCHANGE(worker->sleeping, 0) : 0;
  if (word & IN_POLLER)
    wake_poller_interrupt(worker);
  else if (word)
    wake_futex_wake(&worker->sleeping);
  return word;
}

void wake_worker_notify(wake_worker *worker) {
  STORE(worker->notice, true);
  wake_worker_wake(worker);
}

/* After this, whatever gives the worker something to do also wakes it. */
void wake_worker_arm(wake_worker *worker, int floor) {
  worker->armed = true;
  worker->armed_word = word_for(floor, wake_poller_is_active(worker));
  if (worker->stage) ADD(worker->stage->sleepers, 1);
  STORE(worker->sleeping, worker->armed_word);
  if (worker->awaiting) STORE(worker->awaiting->wanted, true);
  bool has_senders = false;
  for (wake_reader *reader = worker->readers; reader; reader = reader->next) {
    if (reader->rank <= floor || reader->finished) continue;
    STORE(reader->queue->lane->limit, 0);
    has_senders |= reader->queue->sender->worker != worker;
  }
  if (has_senders && worker->graph->light_fences) wake_fence_all_threads();
}

void wake_worker_disarm(wake_worker *worker) {
  worker->armed = false;
  STORE(worker->sleeping, 0);
  if (worker->stage) ADD(worker->stage->sleepers, -1);
}

void wake_worker_sleep(wake_worker *worker, int floor, int64_t deadline) {
  if (worker->armed_word & IN_POLLER)
    wake_poller_wait(worker, floor, GREATER(deadline, 1));
  else
    wake_futex_wait(&worker->sleeping, worker->armed_word, deadline);
  wake_worker_disarm(worker);
}

static bool is_crowded(const wake_graph *graph) { return graph->thread_count > graph->cores; }

void wake_worker_dawdle(const wake_worker *worker) {
  if (worker->graph->cores == 1 || worker->stage->def->wait == WAKE_WAIT_SLEEP) return;
  for (int i = 0; i < DAWDLE_PAUSES; i++) cpu_relax();
}

/* Spinning helps only if another thread can bring work meanwhile. */
static bool expects_senders(const wake_worker *worker) {
  return worker->open_readers || worker->awaiting;
}

static int spins_for(const wake_worker *worker) {
  wake_wait_kind wait = worker->stage->def->wait;
  if (worker->graph->cores == 1 || wait == WAKE_WAIT_SLEEP) return 0;
  if (wait == WAKE_WAIT_SPIN) return SPINS;
  return !expects_senders(worker) ? 0 : is_crowded(worker->graph) ? CROWDED_SPINS : SPINS;
}

/* Watches only the tails, to notice an event sooner than a whole round would. */
static wake_reader *spin(const wake_worker *worker) {
  for (int i = 0; i < LOOKS_IN_A_SPIN; i++) {
    for (wake_reader *reader = worker->readers; reader; reader = reader->next)
      if (WAKE_PEEK(reader->queue->lane->tail) != reader->seen_tail) return reader;
    cpu_relax();
  }
  return NULL;
}

/* Idle time is counted up to the last look that found nothing, so that work never waits for the
 * clock. Returns the time since the look before. */
static int64_t count_idle_time(wake_worker *worker) {
  int64_t now = wake_clock();
  int64_t passed = worker->idle_since ? now - worker->idle_since : 0;
  WAKE_COUNT(worker->idle_time, passed);
  WAKE_POKE(worker->idle_since, now);
  return passed;
}

/* Returns what this rest has cost. A yield to the graph's other threads costs little. */
static int64_t count_waste(wake_worker *worker, wake_rest *rest) {
  int64_t passed = count_idle_time(worker);
  return rest->wasted += is_crowded(worker->graph) ? LESSER(passed, YIELD_COST) : passed;
}

/* Yielding pays when work tends to come back before a sleep would have paid for itself. */
static void sleep_and_learn(wake_worker *worker, wake_rest *rest, int floor, int64_t deadline) {
  int64_t alarm = wake_alarms_next(worker, floor);
  wake_worker_sleep(worker, floor, LESSER(deadline, alarm));
  bool was_brief = rest->wasted + count_idle_time(worker) < 4 * (int64_t)MOST_PATIENCE;
  worker->patience = was_brief ? MOST_PATIENCE : worker->patience / 2;
}

static bool is_patient(const wake_worker *worker, int64_t waited) {
  wake_wait_kind wait = worker->stage->def->wait;
  if (wait != WAKE_WAIT_ADAPTIVE) return wait != WAKE_WAIT_SLEEP;
  return expects_senders(worker) && worker->idle_since > worker->no_yield_until &&
         waited < worker->patience + LEAST_PATIENCE;
}

static bool exchanges_few_events(const wake_worker *worker) {
  return (worker->awaiting ? worker->awaiting->capacity : worker->last_taken) < WAKE_SMALL_BATCH;
}

/* A yield to some other busy program lasts its whole time slice, while a sleeper gets the core
 * back when it is woken. That matters unless each turn brings a large batch. */
static void yield(wake_worker *worker) {
  sched_yield();
  int64_t now = wake_clock();
  if (now - worker->idle_since > SLOW_YIELD && exchanges_few_events(worker))
    worker->no_yield_until = now + YIELD_BAN;
}

/* Takes one more step towards sleep. The caller looks for work between any two, and first in the
 * reader that this returns, if any. */
wake_reader *wake_worker_rest(wake_worker *worker, wake_rest *rest, int floor, int64_t deadline) {
  if (worker->armed) {
    sleep_and_learn(worker, rest, floor, deadline);
  } else if (rest->spins < spins_for(worker)) {
    if (++rest->spins % 16 == 0) count_waste(worker, rest);
    return spin(worker);
  } else if (!is_patient(worker, count_waste(worker, rest))) {
    wake_worker_arm(worker, floor);
  } else if (!wake_poller_is_active(worker) || !wake_poller_wait(worker, floor, 0)) {
    /* Spinning on the only core would keep out the very thread that it waits for. */
    wake_wait_kind wait = is_crowded(worker->graph) ? WAKE_WAIT_YIELD : worker->stage->def->wait;
    if (wait != WAKE_WAIT_SPIN) yield(worker);
    /* An event that comes during a yield waits for the kernel, so yields are kept apart. */
    if (wait == WAKE_WAIT_SPIN || (wait == WAKE_WAIT_ADAPTIVE && !wake_poller_is_active(worker)))
      rest->spins = 0;
  }
  return NULL;
}

void wake_worker_end_rest(wake_worker *worker, wake_rest *rest) {
  if (worker->armed) wake_worker_disarm(worker);
  if (worker->idle_since) WAKE_POKE(worker->idle_since, 0);
  *rest = (wake_rest){0};
}
