/* What the bodies of a drawn graph call. Each body says that it has been entered, and then does the
 * deeds that next_deed() gives it. So little is compiled for each graph. */
#ifndef ACTOR_H
#define ACTOR_H

#include "script.h"

/* In the order in which a body does them. */
typedef enum {
  DONE,
  EMIT,
  EMIT_OTHER,
  END_BATCH,
  ADVANCE,
  HOLD_BACK,
  LET_GO,
  SCHEDULE,
  WATCH,
  UNWATCH,
  MOVE_DEADLINE,
  CANCEL_DEADLINE,
  LOOK_OUT,
  STOP_LOOKING,
  SUSPEND,
  RESUME,
  COMPLETE,
  FAIL
} Deed;

/* A list of tickets. */
typedef struct {
  uint32_t first, last, count;
} Notes;

/* The state of one instance on one thread, or of one key. It starts as zeros. */
typedef struct Witness {
  Ticket ticket; /* to emit */
  uint32_t sent; /* of a source's quota */
  int fd, fd_events;
  int64_t due; /* when its alarm may ring */

  const struct Witness *home;
  const char *thread;
  uint64_t dice;
  uint32_t key;
  int id, stream, ticks;
  Hook hook;
  unsigned deeds;
  Notes ready, held, unflushed;
  uint32_t unasked; /* events to emit that stem from none */
  bool running, dirty, suspended, quit, ended, closed;
  uint16_t next_for_all[16]; /* in each stream, from 1; 0 until that is known */
} Witness;

/* actor.c */
void enter(Witness *me, int id, uint32_t key, Hook hook);
void take(Witness *me, int input, Ticket ticket);
void take_amount(Witness *me, int input, uint64_t amount);
Deed next_deed(Witness *me);
/* A descriptor that never becomes readable. */
int quiet_descriptor(void);

/* life.c judges what a body is told. */
void hear_error(const wake_error *error);
void hear_answers(const Witness *me, bool stopping, bool can_watch, bool simulated);
void hear_alarm(const Witness *me, int64_t now);
void expect(bool holds, const char *what);

/* host.c, for the top-level bodies. The first gives what the instances get as shared state. */
int graph_started(void);
void graph_closed(void);
enum { SHARED_VALUE = 77 };

/* ledger.c, for `merge`, `handoff` and a marker. */
struct Record;
void fold(int link, Ticket older, Ticket newer);
void dispose(struct Record *record);
void acknowledge(void *context, uint64_t position);

/* senders.c: the callback of a host output. */
void receive(int id, Ticket ticket);

#endif
