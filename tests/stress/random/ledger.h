/* The ledger has a record of every event: who sent it, what it came from, and where it arrived.
 * What can be judged as an event arrives is judged there; audit.c judges the rest at the end. */
#ifndef LEDGER_H
#define LEDGER_H

#include "trial.h"

/* A stream is what must stay in order: an instance's events, or those of one worker or key of it in
 * a pool, or those of one of the host's senders. */
enum { STREAMS = 16, NO_STREAM = STREAMS, MOST_LAPS = 2, MOST_TICKETS = 1 << 16 };

typedef struct Record {
  uint8_t sender, port, stream;
  uint8_t laps;        /* round feedback wires */
  uint8_t root_stream; /* and `root`: the input of an ordered pool that it is a result of */
  bool unsent;         /* the host's send refused it */
  atomic_bool disposed;
  uint16_t group;
  uint16_t sent_before[2]; /* in its stream, on each port */
  Ticket root;
  uint32_t afterthought; /* a bit for the role whose end or `every` it stems from */
  uint32_t position;     /* of the acknowledging source's event that it stems from, or 0 */
  char *text;            /* lent by its sender while it emits */
  _Atomic uint64_t delivered, flushed; /* a bit for each link */
} Record;

typedef struct {
  atomic_uint received, folded;
  _Atomic uint64_t amount; /* what `merge: sum` or `or` has brought */
  Ticket last[STREAMS][STREAMS], last_root[STREAMS][STREAMS]; /* by receiver, then by sender */
} LinkLog;

typedef struct {
  atomic_uint sent[2];
  uint16_t sent_in_stream[STREAMS + 1][2];
  atomic_int births, starts, failed_starts, ends, closes, held, events, calls_before_fault;
  atomic_bool exhausted;                                      /* a source has sent its quota */
  atomic_bool quit, failed, saw_error, saw_stopping, ran_out; /* ran_out: completed unasked */
  atomic_bool key_refused; /* a key completed as it started, and so refused its event */
  atomic_bool live_keys[MOST_GROUPS];
  _Atomic Ticket failed_on;
  atomic_int next_for_all[STREAMS]; /* of the keys that ran out */
} RoleLog;

typedef struct {
  RoleLog roles[MOST_ROLES];
  LinkLog links[MOST_LINKS];
  _Atomic Ticket last_ticket;
  atomic_uint notes, acknowledged;
  atomic_int failures, graph_starts, graph_closes;
  atomic_bool stopped, aborted;
  _Atomic uint64_t error_heard; /* a hash of its message */
  _Atomic uint64_t schedule;    /* a hash of the order in which bodies ran */
} Ledger;

extern Ledger ledger;
extern Record records[MOST_TICKETS];

void ledger_clear(void);

/* Gives a ticket to `record`, whose sender, port, stream and ancestry are filled in. */
Ticket issue(const Record *record);
void withdraw(Ticket ticket);

/* The link by which the ticket has come to that input. */
int link_for(Ticket ticket, int receiver, int input);
void deliver(Ticket ticket, int link, int receiving_stream);
void deliver_amount(uint64_t amount, int receiver, int input);
void require_unacknowledged(Ticket ticket);

/* The input that decides the ticket's turn in an ordered pool, and that input's stream; or 0. */
Ticket root_of(Ticket ticket, uint8_t *stream);

uint64_t hash_of(const char *message);

/* Whether some event may have found the role, or its key, completed or failed. */
bool has_ended_early(int id);

/* Whether the link is meant to lose events even when all goes well. */
bool is_lossy(int link);

/* A bit for each role from which a path leads to a sink, by roles that have not quit. */
uint32_t wanted_roles(void);

#endif
