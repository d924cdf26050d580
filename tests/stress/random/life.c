/* Follows each Witness from its first body to its last. */
#include "life.h"

static _Thread_local char this_thread;

int workers_of(int id) {
  return role_of(id)->workers ? role_of(id)->workers : trial.settings.width;
}

static void be_born(Witness *me, int id, uint32_t key) {
  RoleLog *log = &ledger.roles[id];
  int birth = BUMP(log->births, 1);
  *me = (Witness){.home = me, .thread = &this_thread, .id = id, .key = key};
  me->dice = mix(trial.seed + (uint64_t)birth * MOST_ROLES + (uint64_t)id);
  if (!role_is(id, KEYED))
    REQUIRE(birth < workers_of(id), "n%d has lost its state", id);
  else if (key < MOST_GROUPS)
    REQUIRE(!SWAP(log->live_keys[key], true), "n%d has the key %u twice", id, key);
  if (role_is(id, POOLED))
    me->stream = !role_is(id, KEYED) ? birth : key < STREAMS ? (int)key : NO_STREAM;
}

static bool has_started(int id) {
  return role_is(id, KEYED) || !has_hook(id, ON_START) ||
         PEEK(ledger.roles[id].starts) == workers_of(id);
}

static void require_receivers_started(int id) {
  FOR_EACH_LINK (link)
    if (link_of(link)->from == id && !link_is(link, FEEDS_BACK))
      REQUIRE(has_started(link_of(link)->to), "n%d started before n%d", id, link_of(link)->to);
}

static void require_senders_closed(int id) {
  FOR_EACH_LINK (link) {
    int from = link_of(link)->from;
    if (link_of(link)->to != id || link_is(link, FEEDS_BACK | WITHIN_WORKER)) continue;
    REQUIRE(!has_hook(from, ON_CLOSE) ||
                PEEK(ledger.roles[from].closes) == PEEK(ledger.roles[from].births),
            "n%d completed before n%d had closed", id, from);
  }
}

/* The `all` link into the role, if that loses nothing; or NULL. */
static const Link *broadcast_into(int id) {
  FOR_EACH_LINK (link)
    if (link_of(link)->to == id && link_is(link, TO_ALL) && !link_of(link)->gates &&
        !link_is(link, DROPS | MERGES | FEEDS_BACK) && !role_is(link_of(link)->from, ORDERED))
      return link_of(link);
  return NULL;
}

static void require_none_missed(int id, int next_for_all, int sent) {
  REQUIRE(!next_for_all || next_for_all == sent + 1,
          "a key of n%d has had %d of the %d events for all", id, next_for_all - 1, sent);
}

/* The keys must agree on what was sent to all. The host may not yet know if its last send counts.
 */
static void run_out(const Witness *me) {
  RoleLog *log = &ledger.roles[me->id];
  POKE(log->ran_out, true);
  require_senders_closed(me->id);
  for (int stream = 0; stream < STREAMS; stream++) {
    int next = me->next_for_all[stream];
    if (next) require_none_missed(me->id, SWAP(log->next_for_all[stream], next), next - 1);
  }
}

void life_audit_broadcasts(int id) {
  const Link *all = broadcast_into(id);
  for (int stream = 0; all && stream < STREAMS; stream++)
    require_none_missed(id, PEEK(ledger.roles[id].next_for_all[stream]),
                        ledger.roles[all->from].sent_in_stream[stream][all->port]);
}

static void end(Witness *me) {
  RoleLog *log = &ledger.roles[me->id];
  REQUIRE(!me->ended, "n%d ended twice", me->id);
  REQUIRE(!me->dirty || PEEK(log->failed), "n%d ended without a flush", me->id);
  me->ended = true;
  BUMP(log->ends, 1);
  if (me->hook == ON_ERROR)
    POKE(log->saw_error, true);
  else if (!me->quit)
    run_out(me);
}

static void require_in_turn(const Witness *me, bool is_first) {
  int id = me->id;
  Hook hook = me->hook;
  bool is_trigger = hook == ON_POLL || hook == ON_ALARM || hook == ON_WATCH || hook == ON_TICK;
  REQUIRE(!has_hook(id, ON_START) || is_first == (hook == ON_START), "n%d did not start first", id);
  REQUIRE(!me->closed, "n%d ran hook %d after it had closed", id, hook);
  REQUIRE(!me->quit || !(is_trigger || hook == ON_EVENT), "n%d ran hook %d after it quit", id,
          hook);
  REQUIRE(!me->ended || !(hook == ON_EVENT || hook == ON_POLL || hook == ON_TICK),
          "n%d ran hook %d after its end", id, hook);
  if (hook == ON_START && !role_is(id, KEYED)) require_receivers_started(id);
  if (is_trigger && role_is(id, SOURCE))
    FOR_EACH_ROLE (other) REQUIRE(has_started(other), "n%d ran before n%d had started", id, other);
}

void life_enter(Witness *me, int id, uint32_t key, Hook hook) {
  bool is_first = !me->home;
  if (is_first) be_born(me, id, key);
  REQUIRE(PEEK(ledger.graph_starts) == 1 && !PEEK(ledger.graph_closes), "n%d ran unopened", id);
  REQUIRE(me->home == me && me->id == id && me->key == key, "the state of n%d has moved", id);
  REQUIRE(me->thread == &this_thread || role_is(id, THREADLESS), "n%d changed threads", id);
  REQUIRE(!me->running, "n%d was entered again while it ran", id);
  me->running = true;
  me->hook = hook;
  require_in_turn(me, is_first);
  if (trial.settings.simulate)
    POKE(ledger.schedule, mix(PEEK(ledger.schedule) + me->dice + (uint64_t)hook));
  if (hook == ON_EVENT) BUMP(ledger.roles[id].events, 1);
  if (hook == ON_EVENT || hook == ON_FLUSH) me->dirty = hook == ON_EVENT && has_hook(id, ON_FLUSH);
  if (hook == ON_COMPLETED || hook == ON_ERROR) end(me);
}

/* A key that lives gets every event for all. An event of its own says how many went before. */
void life_take(Witness *me, int link, Ticket ticket) {
  const Record *record = &records[ticket];
  if (!role_is(me->id, KEYED)) return;
  uint32_t key = role_is(me->id, KEYED_BY_VALUE) ? ticket : record->group;
  REQUIRE(link_is(link, TO_ALL) || key == me->key, "event %u came to the wrong key", ticket);
  const Link *all = broadcast_into(me->id);
  if (!all || all->order != link_of(link)->order || record->stream == NO_STREAM) return;
  bool is_for_all = link_of(link) == all;
  if (!is_for_all && record->port == all->port) return; /* either of the two may come first */
  require_none_missed(me->id, me->next_for_all[record->stream], record->sent_before[all->port]);
  me->next_for_all[record->stream] = record->sent_before[all->port] + 1 + is_for_all;
}

void life_quit(Witness *me) {
  RoleLog *log = &ledger.roles[me->id];
  me->quit = true;
  if (role_is(me->id, KEYED) && me->hook == ON_START) POKE(log->key_refused, true);
  if (!role_is(me->id, KEYED))
    POKE(log->quit, true);
  else if (me->key < MOST_GROUPS)
    POKE(log->live_keys[me->key], false);
}

void life_leave(Witness *me, bool failing) {
  RoleLog *log = &ledger.roles[me->id];
  me->running = false;
  if (failing) {
    me->quit = true;
    POKE(log->failed, true);
    BUMP(ledger.failures, 1);
  }
  if (role_is(me->id, SOURCE) && me->sent == trial.quota[me->id]) POKE(log->exhausted, true);
  if (me->hook == ON_START) BUMP(*(failing ? &log->failed_starts : &log->starts), 1);
  me->closed = me->hook == ON_CLOSE || (me->hook == ON_START && failing);
  if (me->closed) BUMP(log->closes, 1);
}

void hear_error(const wake_error *error) {
  uint64_t hash = hash_of(error->message);
  uint64_t before = SWAP(ledger.error_heard, hash);
  REQUIRE(!before || before == hash, "the graph's error changed to: %s", error->message);
}

void hear_answers(const Witness *me, bool stopping, bool can_watch, bool simulated) {
  REQUIRE(can_watch != role_is(me->id, THREADLESS) && simulated == trial.settings.simulate,
          "n%d is told wrongly where it runs", me->id);
  if (stopping) POKE(ledger.roles[me->id].saw_stopping, true);
}

void hear_alarm(const Witness *me, int64_t now) {
  REQUIRE(now >= me->due, "the alarm of n%d rang early", me->id);
}

void expect(bool holds, const char *what) { REQUIRE(holds, "expected that %s", what); }
