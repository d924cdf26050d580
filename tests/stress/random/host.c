/* Opens a drawn graph, watches over it, interrupts it, and closes it. */
#include "host.h"

#include <signal.h>
#include <unistd.h>
#include <wake/metrics.h>
#include <wake/program.h>

#include "actor.h"
#include "audit.h"

enum { PAUSE_MICROSECONDS = 200, SIMULATED_PATIENCE = 100000 };

wake_graph *_Atomic open_graph;

static uint64_t dice;
static int pauses;

void interrupt(FaultKind kind) {
  wake_graph *graph = open_graph;
  if (!graph && !trial.through_main) return;
  POKE(*(kind == STOP ? &ledger.stopped : &ledger.aborted), true);
  if (trial.through_main) {
    kill(getpid(), SIGTERM);
  } else if (kind == ABORT) {
    wake_abort(graph, "injected abort", 0);
  } else {
    wake_stop(graph);
    senders_expect_closed();
  }
}

static bool is_link_settled(int id) {
  const Link *link = link_of(id);
  if (is_lossy(id) || link_is(id, TO_ALL | DIVERTED)) return true;
  unsigned arrived = PEEK(ledger.links[id].received) + PEEK(ledger.links[id].folded);
  if (link->partner != NONE) arrived += PEEK(ledger.links[link->partner].received);
  return arrived == PEEK(ledger.roles[link->from].sent[link->port]);
}

/* Whether all that the sources have to send has gone all the way. */
static bool is_settled(void) {
  FOR_EACH_ROLE (id) {
    if (role_is(id, SOURCE) && trial.quota[id] && !PEEK(ledger.roles[id].exhausted)) return false;
    if (role_is(id, ACKNOWLEDGES) && PEEK(ledger.acknowledged) != trial.quota[id]) return false;
    if (PEEK(ledger.roles[id].held)) return false;
  }
  FOR_EACH_LINK (id)
    if (!is_link_settled(id)) return false;
  return true;
}

static bool is_interrupted(void) {
  return PEEK(ledger.stopped) || PEEK(ledger.aborted) || PEEK(ledger.failures);
}

static bool is_disturbed(void) {
  FOR_EACH_ROLE (id)
    if (has_ended_early(id)) return true;
  return is_interrupted();
}

static bool any_is_wanted(unsigned traits) {
  FOR_EACH_ROLE (id)
    if (role_is(id, traits) && wanted_roles() & bit(id)) return true;
  return false;
}

/* Lets the graph run a little, and now and then looks inside it meanwhile. */
static void let_run(wake_graph *graph) {
  if (draw(&dice, 16) == 0) wake_metrics_free(wake_metrics_read(graph));
  if (!trial.settings.simulate) {
    usleep(PAUSE_MICROSECONDS);
    return;
  }
  REQUIRE(pauses++ < SIMULATED_PATIENCE, "the simulation does not settle");
  wake_advance(graph, WAKE_US * draw(&dice, 3) * draw(&dice, 100));
}

static void strike_if_due(bool is_last_chance) {
  if (!trial.host_fault || (PEEK(ledger.last_ticket) < trial.host_fault_at && !is_last_chance))
    return;
  interrupt(trial.host_fault);
  trial.host_fault = NO_FAULT;
}

static void accompany(wake_graph *graph) {
  senders_start(graph);
  for (strike_if_due(false); senders_step(); strike_if_due(false))
    if (!trial.settings.simulate || draw(&dice, 3) == 0) let_run(graph);
  senders_join();
  for (int left = 20; trial.host_fault && left--; strike_if_due(!left)) let_run(graph);
  if (!trial.sources_stay) return;
  while (!is_disturbed() && !is_settled()) let_run(graph);
  tally(!is_disturbed(), "settled while open");
  if (!is_interrupted() && any_is_wanted(SOURCE)) interrupt(STOP);
}

/* Each event adds 2 to a gauge, or 1 to both a counter and a histogram. */
static void audit_metrics(wake_graph *graph) {
  int64_t uncounted = 0;
  FOR_EACH_ROLE (id)
    if (role_is(id, COUNTS)) uncounted += 2L * PEEK(ledger.roles[id].events);
  wake_metrics *metrics = wake_metrics_read(graph);
  for (int i = 0; i < metrics->measure_count; i++) uncounted -= metrics->measures[i].value;
  REQUIRE(!uncounted, "the metrics are off by %lld", (long long)uncounted);
  for (int i = 0; i < metrics->queue_count; i++)
    REQUIRE(!metrics->queues[i].depth, "%s is not empty", metrics->queues[i].name);
  wake_metrics_free(metrics);
}

/* A graph that was interrupted, or whose sources nothing wants, must end by itself. */
static wake_counts await_end(wake_graph *graph) {
  if (!is_interrupted() && any_is_wanted(HOST_INPUT)) wake_end_inputs(graph);
  wake_wait(graph);
  audit_metrics(graph);
  return wake_graph_counts(graph);
}

void run_as_host(void) {
  wake_error error;
  wake_counts counts;
  Outcome outcome = {.failed = true, .message = error.message};
  dice = trial.seed;
  pauses = 0;
  senders_clear();
  wake_graph *graph = trial.script->open(&trial.settings, &error);
  open_graph = graph;
  if (graph) {
    outcome.opened = true;
    accompany(graph);
    if (draw(&dice, 8)) {
      counts = await_end(graph);
      outcome.counts = &counts;
    }
    outcome.failed = wake_close(graph, &error) != WAKE_OK;
  }
  audit_endings(&outcome);
  audit_losses(&outcome);
}

int graph_started(void) {
  BUMP(ledger.graph_starts, 1);
  return SHARED_VALUE;
}

/* main() may die of its signal, so the audit cannot wait until it returns. */
void graph_closed(void) {
  open_graph = NULL;
  BUMP(ledger.graph_closes, 1);
  if (!trial.through_main) return;
  Outcome outcome = {.failed = PEEK(ledger.failures)};
  outcome.opened = !outcome.failed;
  audit_endings(&outcome);
  audit_losses(&outcome);
  printf("\nstatus %d\n", PEEK(ledger.stopped) ? -SIGTERM : outcome.failed);
}

int run_through_main(void) {
  const Settings *settings = &trial.settings;
  const char *const names[] = {"room", "width", "lap_room", "core", "niceness", "simulate"};
  int values[] = {settings->room, settings->width,    settings->lap_room,
                  settings->core, settings->niceness, (int)settings->simulate_seed};
  char words[6][32], *arguments[8] = {"drawn"};
  int count = settings->simulate ? 6 : 5;
  for (int i = 0; i < count; i++) {
    snprintf(words[i], sizeof words[i], "--%s=%d", names[i], values[i]);
    arguments[i + 1] = words[i];
  }
  return trial.script->main(count + 1, arguments);
}
