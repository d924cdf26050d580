/* Accounts for every event that did not arrive. */
#include <inttypes.h>

#include "audit.h"
#include "loan.h"

enum { DROPPED, MERGED, FEEDBACK, WITHHELD, REFUSED, CAUSE_COUNT, MOST_SHARDS = 4 };

typedef struct {
  uint64_t least, most;
} Range;

/* What the graph's counts may be. */
typedef struct {
  Range by_cause[CAUSE_COUNT], total, diverted;
} Books;

/* The engine failed the graph itself, in the name of some sender. */
static bool has_overflowed(const Outcome *outcome) {
  return outcome->failed && trial.settings.lap_room != AMPLE_LAP_ROOM;
}

/* The role whose failure has cut off the results of the ordered pool that `link` leaves, or NONE.
 */
static int cutter_of(int link) {
  int from = link_of(link)->from;
  if (!role_is(from, ORDERED) || link_is(link, WITHIN_WORKER)) return NONE;
  FOR_EACH_ROLE (id)
    if (role_of(id)->stage == role_of(from)->stage && PEEK(ledger.roles[id].failed)) return id;
  return NONE;
}

/* Above 0 if the event stems from an input after the one that failed, below 0 if from one before.
 */
static int compare_with_cut(const Record *record, int cutter) {
  Ticket failed_on = PEEK(ledger.roles[cutter].failed_on);
  if (!failed_on || PEEK(ledger.failures) > 1 || !role_is(cutter, CUTS_CLEANLY)) return 0;
  uint8_t stream;
  Ticket root = root_of(failed_on, &stream);
  if (!root || !record->root || stream != record->root_stream) return 0;
  return (record->root > root) - (record->root < root);
}

static bool is_gate_shut(int link, const Outcome *outcome) {
  FOR_EACH_LINK (gate) {
    if (!(link_of(link)->gates & bit(gate))) continue;
    int keeper = link_of(gate)->to;
    if (has_ended_early(keeper) || has_overflowed(outcome)) return true;
  }
  return false;
}

/* A bit for each cause for which any event of the link may be lost. */
static unsigned causes_for(int id, const Outcome *outcome) {
  const Link *link = link_of(id);
  unsigned causes = 0;
  if (is_lossy(id)) causes |= bit(link_is(id, DROPS) ? DROPPED : MERGED);
  if (link_is(id, FEEDS_BACK) &&
      (outcome->failed || PEEK(ledger.stopped) || !(wanted_roles() & bit(link->to))))
    causes |= bit(FEEDBACK);
  if (is_gate_shut(id, outcome)) causes |= bit(WITHHELD);
  if (has_ended_early(link->to) || (link->partner != NONE && !link_is(id, PATIENT) &&
                                    has_ended_early(link_of(link->partner)->to)))
    causes |= bit(REFUSED);
  return causes;
}

static void add(Range *range, uint64_t least, uint64_t most) {
  range->least += least;
  range->most += most;
}

static void book(Books *books, unsigned causes, uint64_t least, uint64_t most) {
  add(&books->total, least, most);
  for (int cause = 0; cause < CAUSE_COUNT; cause++)
    if (causes & bit(cause)) add(&books->by_cause[cause], causes == bit(cause) ? least : 0, most);
}

static bool travels_by(const Record *record, int link) {
  return record->sender == link_of(link)->from && record->port == link_of(link)->port;
}

static void audit_ticket(Books *books, Ticket ticket, int id, unsigned causes) {
  const Record *record = &records[ticket];
  const Link *link = link_of(id);
  bool arrived =
      PEEK(record->delivered) & (bit(id) | (link->partner == NONE ? 0 : bit(link->partner)));
  bool is_lost = !arrived && !record->unsent;
  REQUIRE(!arrived || !record->unsent, "event %u was refused, and came all the same", ticket);
  if (link_is(id, HANDS_OFF))
    REQUIRE(PEEK(record->disposed) == is_lost, "event %u has no owner, or two", ticket);
  int cutter = cutter_of(id);
  int side = cutter == NONE ? -1 : compare_with_cut(record, cutter);
  REQUIRE(!arrived || side <= 0, "event %u left its pool past a failed input", ticket);
  if (!is_lost) return;
  if (side >= 0) causes |= bit(WITHHELD);
  if (record->afterthought & link->loop) causes |= bit(FEEDBACK);
  /* One queue may serve several links out of a pool, and counts the event once. */
  if (link_is(id, TO_ALL))
    book(books, causes, 0, causes ? MOST_SHARDS : 0);
  else
    book(books, causes, side < 0, 1);
  if (link_is(id, DIVERTS)) books->diverted.most++;
  if (link_is(id, TO_ALL)) return;
  REQUIRE(causes, "link %d lost event %u", id, ticket);
  if (!is_lossy(id)) require_unacknowledged(ticket);
}

/* What is merged by `sum` or `or` has no ticket. */
static void audit_amount(Books *books, int id, unsigned causes) {
  uint64_t amount = 0, sent = 0;
  for (Ticket ticket = 1; ticket <= PEEK(ledger.last_ticket); ticket++) {
    if (!travels_by(&records[ticket], id) || records[ticket].unsent) continue;
    amount = link_is(id, SUMS) ? amount + make_Number(ticket) : amount | make_Number(ticket);
    sent++;
  }
  bool is_cut = cutter_of(id) != NONE;
  uint64_t lost = sent - PEEK(ledger.links[id].received);
  REQUIRE(lost <= sent, "link %d brought more than was sent", id);
  book(books, causes | (is_cut ? bit(WITHHELD) : 0), is_cut ? 0 : lost, lost);
  if (causes == bit(MERGED) && !is_cut)
    REQUIRE(amount == PEEK(ledger.links[id].amount), "link %d merged to the wrong amount", id);
}

static void require_last_arrived(int id) {
  Ticket last = PEEK(ledger.last_ticket);
  while (last && !travels_by(&records[last], id)) last--;
  REQUIRE(!last || PEEK(records[last].delivered) & bit(id), "link %d lost its last event", id);
}

/* A receiver that completes as if it had had everything would be deceived. */
static void require_error_if_withheld(int id) {
  const Link *link = link_of(id);
  if (!link->gates || is_lossy(id) || link_is(id, TO_ALL | DIVERTS | FOLDS)) return;
  FOR_EACH_LINK (gate)
    if (link->gates & bit(gate) && PEEK(ledger.roles[link_of(gate)->to].quit)) return;
  REQUIRE(!PEEK(ledger.roles[link->to].ran_out) || has_ended_early(link->to) ||
              PEEK(ledger.links[id].received) == PEEK(ledger.roles[link->from].sent[link->port]),
          "n%d completed, though events were withheld from it", link->to);
}

static void audit_link(Books *books, int id, const Outcome *outcome) {
  const LinkLog *log = &ledger.links[id];
  unsigned causes = causes_for(id, outcome);
  if (link_is(id, DIVERTED)) {
    REQUIRE(!link_is(link_of(id)->partner, PATIENT) || !PEEK(log->received),
            "link %d diverted before its timeout", link_of(id)->partner);
    add(&books->diverted, PEEK(log->received), PEEK(log->received));
    return;
  }
  if (link_is(id, SUMS | ORS)) {
    audit_amount(books, id, causes);
    return;
  }
  book(books, bit(MERGED), PEEK(log->folded), PEEK(log->folded));
  for (Ticket ticket = 1; ticket <= PEEK(ledger.last_ticket); ticket++)
    if (travels_by(&records[ticket], id)) audit_ticket(books, ticket, id, causes);
  /* Some of a pool's workers may have had an event for all, and others not. */
  if (link_is(id, TO_ALL) && (causes || cutter_of(id) != NONE))
    book(books, causes | bit(WITHHELD), 0, (uint64_t)MOST_SHARDS * PEEK(log->received));
  if (link_is(id, OVERWRITES) && causes == bit(MERGED) && !link_is(id, TO_ALL) &&
      !role_is(link_of(id)->from, POOLED | HOST_INPUT))
    require_last_arrived(id);
  require_error_if_withheld(id);
}

static void require_within(uint64_t count, Range range, const char *what) {
  REQUIRE(range.least <= count && count <= range.most,
          "%" PRIu64 " events were counted as %s, not %" PRIu64 " to %" PRIu64, count, what,
          range.least, range.most);
  tally(count, what);
}

void audit_losses(const Outcome *outcome) {
  static const char *const names[] = {"dropped", "merged", "cut from a loop", "withheld",
                                      "refused"};
  Books books = {0};
  FOR_EACH_LINK (id) audit_link(&books, id, outcome);
  const wake_counts *counts = outcome->counts;
  if (!counts) return;
  uint64_t by_cause[] = {counts->dropped, counts->merged, counts->feedback, counts->withheld,
                         counts->refused};
  uint64_t total = 0;
  for (int cause = 0; cause < CAUSE_COUNT; cause++) {
    require_within(by_cause[cause], books.by_cause[cause], names[cause]);
    total += by_cause[cause];
  }
  require_within(total, books.total, "undelivered");
  require_within(counts->diverted, books.diverted, "diverted");
}
