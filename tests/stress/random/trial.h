/* One run of a drawn graph: its settings, and the faults that it meets. */
#ifndef TRIAL_H
#define TRIAL_H

#include <stdatomic.h>
#include <stdio.h>

#include "script.h"

/* Relaxed, so that the checks hide no race from ThreadSanitizer. */
#define PEEK(place) atomic_load_explicit(&(place), memory_order_relaxed)
#define POKE(place, value) atomic_store_explicit(&(place), value, memory_order_relaxed)
#define SWAP(place, value) atomic_exchange_explicit(&(place), value, memory_order_relaxed)
#define BUMP(place, amount) atomic_fetch_add_explicit(&(place), amount, memory_order_relaxed)
#define MARK(place, bits) atomic_fetch_or_explicit(&(place), bits, memory_order_relaxed)

// NOLINTBEGIN(bugprone-macro-parentheses): `id` is being declared
#define FOR_EACH_ROLE(id) for (int id = 0; (id) < trial.script->role_count; (id)++)
#define FOR_EACH_LINK(id) for (int id = 0; (id) < trial.script->link_count; (id)++)
// NOLINTEND(bugprone-macro-parentheses)

typedef enum { NO_FAULT, FAILURE, COMPLETION, STOP, ABORT } FaultKind;

/* Strikes in the `after`th run of a hook. */
typedef struct {
  FaultKind kind;
  Hook hook;
  int after;
} Fault;

enum { MOST_GROUPS = 500, AMPLE_LAP_ROOM = 1000000 };

/* Even trials run in threads, and odd ones in a simulation. Two more follow them. */
enum { REPEATING_TRIAL = 12, MAIN_TRIAL };

typedef struct {
  const Script *script;
  uint64_t seed;
  Settings settings;
  uint32_t quota[MOST_ROLES]; /* the events of each source and host input */
  uint32_t budget;            /* past so many events, only sources emit */
  uint32_t groups;            /* how many keys there are */
  bool has_giants;            /* some texts are larger than a queue */
  bool sources_stay;          /* they do not complete, so nothing gets through by the end's push */
  bool through_main;
  bool on_one_core;
  Fault faults[MOST_ROLES];
  FaultKind host_fault; /* from the host's thread... */
  Ticket host_fault_at; /* ...once there are so many events */
} Trial;

extern Trial trial;

static inline const Role *role_of(int id) { return &trial.script->roles[id]; }
static inline const Link *link_of(int id) { return &trial.script->links[id]; }
static inline bool role_is(int id, unsigned traits) { return role_of(id)->traits & traits; }
static inline bool link_is(int id, unsigned traits) { return link_of(id)->traits & traits; }
static inline bool has_hook(int id, Hook hook) { return role_of(id)->hooks >> hook & 1; }
static inline uint64_t bit(int index) { return UINT64_C(1) << index; }

static inline uint64_t mix(uint64_t x) {
  x = (x ^ x >> 31) * 0x9E3779B97F4A7C15U;
  return (x ^ x >> 29) * 0xBF58476D1CE4E5B9U >> 16;
}

/* A number below `bound`. */
static inline uint32_t draw(uint64_t *dice, uint32_t bound) { return mix(++*dice) % bound; }

/* Says which promise was broken, and aborts. */
#define REQUIRE(holds, ...) ((holds) ? (void)0 : broken(__VA_ARGS__))
_Noreturn void broken(const char *pattern, ...) __attribute__((format(printf, 1, 2)));

/* Notes that something came about in this trial, for the tally of features. Main thread only. */
void tally(bool happened, const char *what);

void draw_trial(const Script *script, int number);

#endif
