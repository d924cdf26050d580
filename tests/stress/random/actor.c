/* Decides what each body of a drawn graph does, and strikes the trial's faults. */
#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "host.h"
#include "life.h"
#include "loan.h"

enum { MOST_NOTES = 1 << 21, HOLDS_TO_SUSPEND = 20, EMITTING_TICKS = 4 };

static struct {
  Ticket ticket;
  int link;
  uint32_t next;
} notes[MOST_NOTES];

static void append(Notes *list, Ticket ticket, int link) {
  uint32_t note = BUMP(ledger.notes, 1);
  REQUIRE(note < MOST_NOTES, "there are too many notes");
  notes[note].ticket = ticket;
  notes[note].link = link;
  *(list->count++ ? &notes[list->last].next : &list->first) = note;
  list->last = note;
}

static uint32_t pop(Notes *list) {
  uint32_t note = list->first;
  if (--list->count) list->first = notes[note].next;
  return note;
}

static void plan(Witness *me, Deed deed) { me->deeds |= bit(deed); }

static void plan_if(Witness *me, unsigned trait, Deed deed) {
  if (role_is(me->id, trait)) plan(me, deed);
}

static bool is_within_budget(void) { return PEEK(ledger.last_ticket) < trial.budget; }

/* ---- Waiting for an alarm or a watch ---- */

int quiet_descriptor(void) {
  static _Atomic int fd;
  if (!fd) fd = eventfd(0, 0);
  return fd;
}

/* A timer is really waited for. The others are always ready, as a simulation needs. */
static void choose_descriptor(Witness *me) {
  static _Atomic int file, timers[MOST_ROLES][STREAMS];
  bool is_timer = !trial.settings.simulate && !role_is(me->id, KEYED) && draw(&me->dice, 2);
  _Atomic int *fd = is_timer ? &timers[me->id][me->stream] : &file;
  if (!*fd) *fd = is_timer ? timerfd_create(CLOCK_MONOTONIC, 0) : open("/dev/null", O_WRONLY);
  me->fd = is_timer || trial.seed % 2 ? *fd : quiet_descriptor();
  me->fd_events = is_timer ? WAKE_READ : WAKE_WRITE;
  if (is_timer) timerfd_settime(me->fd, 0, &(struct itimerspec){.it_value.tv_nsec = 20000}, NULL);
}

static void come_back_later(Witness *me) {
  if (role_of(me->id)->emits_in == ON_ALARM) plan(me, SCHEDULE);
  if (role_of(me->id)->emits_in != ON_WATCH) return;
  choose_descriptor(me);
  plan(me, WATCH);
}

/* ---- Sources ---- */

static void produce(Witness *me) {
  uint32_t left = trial.quota[me->id] - me->sent;
  uint32_t burst = me->hook == ON_START ? left : draw(&me->dice, 1 + trial.budget / 20);
  me->unasked = burst < left ? burst : left;
  plan_if(me, ACKNOWLEDGES, ADVANCE);
  if (me->unasked < left) {
    come_back_later(me);
    return;
  }
  if (me->hook == ON_WATCH) plan(me, UNWATCH);
  if (!trial.sources_stay)
    plan(me, COMPLETE);
  else if (me->hook == ON_POLL)
    plan(me, SUSPEND);
}

/* ---- Other instances ---- */

static void churn(Witness *me) {
  if (draw(&me->dice, 4) == 0) plan_if(me, CHURNS, COMPLETE);
}

static void hold(Witness *me, Ticket ticket) {
  append(&me->held, ticket, NONE);
  BUMP(ledger.roles[me->id].held, 1);
  plan_if(me, HOLDS_BACK, HOLD_BACK);
  if (me->held.count == 1) come_back_later(me);
  if (me->held.count < HOLDS_TO_SUSPEND || me->suspended || !role_is(me->id, SUSPENDS)) return;
  me->suspended = true;
  plan(me, SUSPEND);
}

static void ready_results(Witness *me, Ticket ticket) {
  int count = 1;
  if (role_is(me->id, SPREADS)) count = draw(&me->dice, 100) ? (int)draw(&me->dice, 3) : 40;
  while (count-- && role_of(me->id)->ports && is_within_budget()) append(&me->ready, ticket, NONE);
  if (draw(&me->dice, 8) == 0) plan_if(me, ENDS_BATCHES, END_BATCH);
}

static void release(Witness *me) {
  BUMP(ledger.roles[me->id].held, -(int)me->held.count);
  while (me->held.count) {
    Ticket ticket = notes[pop(&me->held)].ticket;
    require_unacknowledged(ticket);
    ready_results(me, ticket);
  }
  plan_if(me, HOLDS_BACK, LET_GO);
  if (me->hook == ON_WATCH) plan(me, UNWATCH);
  if (me->suspended) plan(me, RESUME);
  me->suspended = false;
  if (!me->ended) churn(me);
}

/* Ticket 0 stands for an amount, which has no ancestry. */
static void handle(Witness *me, Ticket ticket) {
  plan_if(me, HAS_DEADLINE, MOVE_DEADLINE);
  if (role_of(me->id)->emits_in != ON_EVENT) {
    hold(me, ticket);
    return;
  }
  ready_results(me, ticket);
  churn(me);
}

static void emit_unasked(Witness *me, uint32_t most) {
  if (is_within_budget() && role_of(me->id)->ports)
    me->unasked = role_is(me->id, KEYED) ? 1 : 1 + draw(&me->dice, most);
}

/* ---- Entering and leaving a body ---- */

static void strike_if_due(Witness *me) {
  const Fault *fault = &trial.faults[me->id];
  if (!fault->kind || fault->hook != me->hook) return;
  if (BUMP(ledger.roles[me->id].calls_before_fault, 1) + 1 != fault->after) return;
  if (fault->kind == FAILURE)
    plan(me, FAIL);
  else if (fault->kind == COMPLETION && !me->ended)
    plan(me, COMPLETE);
  else if (fault->kind != COMPLETION)
    interrupt(fault->kind);
}

void enter(Witness *me, int id, uint32_t key, Hook hook) {
  life_enter(me, id, key, hook);
  bool is_ending = hook == ON_COMPLETED || hook == ON_ERROR;
  if (role_is(id, SOURCE) && hook == role_of(id)->emits_in)
    produce(me);
  else if (role_is(id, SOURCE) && hook == ON_START)
    come_back_later(me);
  else if (hook != ON_EVENT && (hook == role_of(id)->emits_in || hook == ON_ERROR))
    release(me);
  else if (hook == ON_START && role_is(id, GREETS))
    emit_unasked(me, 20);
  else if (hook == ON_TICK && me->ticks++ < EMITTING_TICKS)
    emit_unasked(me, 2);
  if (is_ending && role_is(id, PARTS)) emit_unasked(me, 10);
  if (is_ending) plan_if(me, HAS_DEADLINE, CANCEL_DEADLINE);
  if (hook == ON_START) plan_if(me, LOOKS_OUT, LOOK_OUT);
  /* After a stop the watch must run, or the instance never closes. */
  if (is_ending && !PEEK(ledger.stopped)) plan_if(me, LOOKS_OUT, STOP_LOOKING);
  strike_if_due(me);
}

void take(Witness *me, int input, Ticket ticket) {
  int link = link_for(ticket, me->id, input);
  deliver(ticket, link, me->stream);
  life_take(me, link, ticket);
  if (me->deeds & bit(FAIL)) POKE(ledger.roles[me->id].failed_on, ticket);
  append(&me->unflushed, ticket, link);
  handle(me, ticket);
}

void take_amount(Witness *me, int input, uint64_t amount) {
  deliver_amount(amount, me->id, input);
  handle(me, 0);
}

static void inherit(Record *record, Ticket parent_ticket) {
  const Record *parent = &records[parent_ticket];
  record->laps = parent_ticket ? parent->laps : MOST_LAPS;
  record->afterthought = parent->afterthought;
  record->position = parent->position;
  if (parent_ticket && role_is(record->sender, ORDERED))
    record->root = root_of(parent_ticket, &record->root_stream);
}

static void originate(Witness *me, Record *record) {
  me->unasked--;
  /* Or keys that come and go would keep a loop busy for ever. */
  if (role_is(me->id, KEYED)) record->laps = MOST_LAPS;
  if (me->ended || me->hook == ON_TICK) record->afterthought = bit(me->id);
  if (!role_is(me->id, SOURCE) || me->ended) return;
  me->sent++;
  if (role_is(me->id, ACKNOWLEDGES)) record->position = me->sent;
}

static Deed next_emit(Witness *me) {
  const Role *role = role_of(me->id);
  while (me->ready.count || me->unasked) {
    Record record = {.sender = me->id, .port = draw(&me->dice, role->ports), .stream = me->stream};
    if (me->ready.count)
      inherit(&record, notes[pop(&me->ready)].ticket);
    else
      originate(me, &record);
    if (role->looping_ports & bit(record.port) && record.laps++ == MOST_LAPS) continue;
    me->ticket = issue(&record);
    return record.port ? EMIT_OTHER : EMIT;
  }
  return DONE;
}

static void finish_events(Witness *me) {
  if (me->hook != ON_FLUSH && has_hook(me->id, ON_FLUSH)) return;
  while (me->unflushed.count) {
    uint32_t note = pop(&me->unflushed);
    require_unacknowledged(notes[note].ticket);
    MARK(records[notes[note].ticket].flushed, bit(notes[note].link));
  }
}

/* fail() may leave the body, so that is the last deed. */
Deed next_deed(Witness *me) {
  if (!me->running) return DONE;
  if (me->ticket) end_loan(me->ticket);
  me->ticket = 0;
  Deed deed = next_emit(me);
  if (deed) return deed;
  deed = me->deeds ? (Deed)__builtin_ctz(me->deeds) : DONE;
  me->deeds &= me->deeds - 1;
  if (deed == COMPLETE) life_quit(me);
  if (deed == DONE) finish_events(me);
  if (deed == DONE || deed == FAIL) life_leave(me, deed == FAIL);
  return deed;
}
