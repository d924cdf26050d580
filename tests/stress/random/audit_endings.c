/* Checks how the graph and each of its instances have ended. */
#include "audit.h"
#include "life.h"

static bool any_role_quit(void) {
  FOR_EACH_ROLE (id)
    if (PEEK(ledger.roles[id].quit) && !role_is(id, SOURCE)) return true;
  return false;
}

static bool says(const Outcome *outcome, const char *words, bool may) {
  bool is_said = strstr(outcome->message, words);
  tally(is_said, words);
  return is_said && may;
}

static void audit_result(const Outcome *outcome) {
  REQUIRE(outcome->failed || !(PEEK(ledger.failures) || PEEK(ledger.aborted)),
          "a failure was lost");
  REQUIRE(outcome->failed || !PEEK(ledger.error_heard), "an error was heard, but all went well");
  REQUIRE(PEEK(ledger.graph_closes) == 1, "the graph's `on close` did not run once");
  if (!outcome->failed || !outcome->message) return;
  REQUIRE(says(outcome, "injected failure", PEEK(ledger.failures)) ||
              says(outcome, "injected abort", PEEK(ledger.aborted)) ||
              says(outcome, "more than its limit", trial.settings.lap_room != AMPLE_LAP_ROOM) ||
              says(outcome, "cannot acknowledge", any_role_quit()),
          "the graph failed: %s", outcome->message);
  REQUIRE(!PEEK(ledger.error_heard) || PEEK(ledger.error_heard) == hash_of(outcome->message),
          "an error other than the result was heard");
}

static void audit_hooks(int id, const Outcome *outcome) {
  const RoleLog *log = &ledger.roles[id];
  int births = PEEK(log->births);
  bool hears_end = has_hook(id, ON_COMPLETED) && (has_hook(id, ON_ERROR) || !outcome->failed);
  REQUIRE(!has_hook(id, ON_CLOSE) || PEEK(log->closes) == births, "n%d was not closed", id);
  REQUIRE(!hears_end || PEEK(log->ends) == births - PEEK(log->failed_starts), "n%d did not end",
          id);
  if (outcome->opened && !role_is(id, KEYED) &&
      (hears_end || has_hook(id, ON_START) || has_hook(id, ON_CLOSE)))
    REQUIRE(births == workers_of(id), "n%d ran on %d workers", id, births);
  REQUIRE(!PEEK(log->held) || outcome->failed || PEEK(log->quit), "n%d ended with events held", id);
  REQUIRE(!outcome->opened || !PEEK(log->failed_starts) || role_is(id, KEYED),
          "the graph opened, though n%d did not start", id);
  tally(PEEK(log->quit) && !role_is(id, SOURCE), "an instance completed early");
  tally(PEEK(log->key_refused), "a key completed as it started");
}

static bool may_stop_quietly(int id) { return PEEK(ledger.stopped) || !(wanted_roles() & bit(id)); }

static bool was_cut_short(int id) {
  const RoleLog *log = &ledger.roles[id];
  return role_is(id, SOURCE) ? !PEEK(log->quit) : role_is(id, HOST_INPUT) && !PEEK(log->exhausted);
}

static void audit_stop(int id, const Outcome *outcome) {
  if (was_cut_short(id) || PEEK(ledger.roles[id].saw_stopping))
    REQUIRE(outcome->failed || may_stop_quietly(id), "n%d was stopped for no reason", id);
  tally(was_cut_short(id) && !(wanted_roles() & bit(id)), "a source was unwanted");
  if (role_is(id, ACKNOWLEDGES) && !outcome->failed && !any_role_quit() && !PEEK(ledger.stopped) &&
      PEEK(ledger.roles[id].exhausted))
    REQUIRE(PEEK(ledger.acknowledged) == trial.quota[id], "not all was acknowledged");
}

/* Whoever ends in the error passes it on, to all who had not completed by themselves. */
static void audit_spread_of_error(void) {
  uint32_t in_error = 0;
  FOR_EACH_ROLE (id) {
    const RoleLog *log = &ledger.roles[id];
    bool must_hear = was_cut_short(id) && !may_stop_quietly(id);
    FOR_EACH_LINK (link) {
      if (link_of(link)->to != id || link_is(link, FEEDS_BACK)) continue;
      if (!(in_error & bit(link_of(link)->from)) || PEEK(log->quit)) continue;
      in_error |= bit(id);
      must_hear |= !link_is(link, WITHIN_WORKER);
    }
    REQUIRE(!must_hear || !PEEK(log->ran_out), "n%d completed in spite of an error", id);
    if (must_hear || PEEK(log->failed) || PEEK(log->saw_error)) in_error |= bit(id);
  }
}

void audit_endings(const Outcome *outcome) {
  audit_result(outcome);
  FOR_EACH_ROLE (id) {
    audit_hooks(id, outcome);
    audit_stop(id, outcome);
    life_audit_broadcasts(id);
  }
  audit_spread_of_error();
  tally(!outcome->opened, "failed to open");
  tally(PEEK(ledger.stopped), "stopped");
}
