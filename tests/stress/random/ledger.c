/* Issues tickets, and judges each arrival: once only, in order, and not before its gates. */
#include "ledger.h"

#include "actor.h"

Ledger ledger;
Record records[MOST_TICKETS];

void ledger_clear(void) { memset(&ledger, 0, sizeof ledger); }

/* No emit returns while its queue is over its capacity. */
static void require_bounded(const Record *record) {
  FOR_EACH_LINK (id) {
    const Link *link = link_of(id);
    if (!link_is(id, BOUNDED) || link->from != record->sender || link->port != record->port)
      continue;
    unsigned waiting =
        PEEK(ledger.roles[link->from].sent[link->port]) - PEEK(ledger.links[id].received);
    REQUIRE(waiting <= (unsigned)trial.settings.room || has_ended_early(link->to),
            "link %d holds %u events", id, waiting);
  }
}

Ticket issue(const Record *record) {
  Ticket ticket = BUMP(ledger.last_ticket, 1) + 1;
  REQUIRE(ticket < MOST_TICKETS, "the ledger is full");
  require_bounded(record);
  RoleLog *sender = &ledger.roles[record->sender];
  Record *own = memcpy(&records[ticket], record, sizeof *record);
  own->group = mix(ticket + trial.seed) % trial.groups;
  if (own->stream != NO_STREAM) {
    memcpy(own->sent_before, sender->sent_in_stream[own->stream], sizeof own->sent_before);
    sender->sent_in_stream[own->stream][own->port]++;
  }
  BUMP(sender->sent[own->port], 1);
  return ticket;
}

void withdraw(Ticket ticket) {
  Record *record = &records[ticket];
  record->unsent = true;
  ledger.roles[record->sender].sent_in_stream[record->stream][0]--;
  BUMP(ledger.roles[record->sender].sent[0], -1);
}

int link_for(Ticket ticket, int receiver, int input) {
  const Record *record = &records[ticket];
  FOR_EACH_LINK (id) {
    const Link *link = link_of(id);
    if (link->to == receiver && link->input == input && link->from == record->sender &&
        link->port == record->port)
      return id;
  }
  broken("event %u of n%d came to n%d by no wire", ticket, record->sender, receiver);
}

static void mark_delivered(Ticket ticket, int link) {
  uint64_t ways = bit(link) | (link_of(link)->partner == NONE ? 0 : bit(link_of(link)->partner));
  uint64_t before = MARK(records[ticket].delivered, bit(link));
  REQUIRE(!(before & ways) || link_is(link, TO_ALL), "event %u came twice by link %d", ticket,
          link);
}

static void require_rising(Ticket *last, Ticket ticket, int link, const char *what) {
  REQUIRE(ticket >= *last, "on link %d, %s %u came after %u", link, what, ticket, *last);
  *last = ticket;
}

static void require_order(Ticket ticket, int id, int stream) {
  const Record *record = &records[ticket];
  const Link *link = link_of(id);
  if (link->order == NONE || stream == NO_STREAM) return;
  LinkLog *log = &ledger.links[link->order];
  if (record->stream != NO_STREAM)
    require_rising(&log->last[stream][record->stream], ticket, id, "event");
  if (record->root)
    require_rising(&log->last_root[stream][record->root_stream], record->root, id,
                   "a result of input");
}

void require_unacknowledged(Ticket ticket) {
  uint32_t position = records[ticket].position;
  REQUIRE(!position || position > PEEK(ledger.acknowledged),
          "event %u was acknowledged before it was dealt with", ticket);
}

void deliver(Ticket ticket, int link, int receiving_stream) {
  uint64_t gates = link_of(link)->gates;
  mark_delivered(ticket, link);
  require_order(ticket, link, receiving_stream);
  require_unacknowledged(ticket);
  REQUIRE((PEEK(records[ticket].flushed) & gates) == gates, "event %u passed the gate of link %d",
          ticket, link);
  BUMP(ledger.links[link].received, 1);
}

void deliver_amount(uint64_t amount, int receiver, int input) {
  int id = 0;
  while (link_of(id)->to != receiver || link_of(id)->input != input) id++;
  if (link_is(id, SUMS))
    BUMP(ledger.links[id].amount, amount);
  else
    MARK(ledger.links[id].amount, amount);
  BUMP(ledger.links[id].received, 1);
}

void fold(int link, Ticket older, Ticket newer) {
  REQUIRE(older != newer && (records[older].stream != records[newer].stream ||
                             records[older].stream == NO_STREAM || older < newer),
          "link %d merged event %u into %u", link, older, newer);
  mark_delivered(older, link);
  BUMP(ledger.links[link].folded, 1);
}

void dispose(Record *record) {
  REQUIRE(!SWAP(record->disposed, true), "event %td was freed twice", record - records);
}

void acknowledge(void *context, uint64_t position) {
  (void)context;
  REQUIRE(position >= PEEK(ledger.acknowledged), "an acknowledgement went backwards");
  POKE(ledger.acknowledged, position);
}

Ticket root_of(Ticket ticket, uint8_t *stream) {
  const Record *record = &records[ticket];
  bool is_result = role_is(record->sender, ORDERED);
  *stream = is_result ? record->root_stream : record->stream;
  return is_result ? record->root : record->stream == NO_STREAM ? 0 : ticket;
}

uint64_t hash_of(const char *message) {
  uint64_t hash = 1;
  for (; *message; message++) hash = mix(hash + (uint8_t)*message);
  return hash;
}

bool has_ended_early(int id) {
  const RoleLog *log = &ledger.roles[id];
  return PEEK(log->quit) || PEEK(log->failed) || PEEK(log->key_refused);
}

bool is_lossy(int link) {
  return link_is(link, OVERWRITES | SUMS | ORS) ||
         (link_is(link, DROPS) && !link_is(link, PATIENT));
}

uint32_t wanted_roles(void) {
  uint32_t wanted = 0, quit = 0;
  FOR_EACH_ROLE (id) {
    if (PEEK(ledger.roles[id].quit)) quit |= bit(id);
    if (!role_of(id)->ports) wanted |= bit(id) & ~quit;
  }
  for (uint32_t before = 0; before != wanted;) {
    before = wanted;
    FOR_EACH_LINK (id)
      if (wanted & bit(link_of(id)->to)) wanted |= bit(link_of(id)->from) & ~quit;
  }
  return wanted;
}
