/* What the checks know of a drawn graph. glue.py writes one Script for each. */
#ifndef SCRIPT_H
#define SCRIPT_H

#include <wake.h>

enum { MOST_ROLES = 32, MOST_LINKS = 64, NONE = -1 };

/* Every event stands for a ticket, by which the ledger knows it. There is no ticket 0. */
typedef uint32_t Ticket;

typedef enum {
  ON_START,
  ON_EVENT,
  ON_POLL,
  ON_FLUSH,
  ON_ALARM,
  ON_WATCH,
  ON_TICK,
  ON_COMPLETED,
  ON_ERROR,
  ON_CLOSE,
  HOOK_COUNT
} Hook;

/* A role's traits. */
enum {
  SOURCE = 1 << 0,
  HOST_INPUT = 1 << 1,
  HOST_OUTPUT = 1 << 2,
  KEYED = 1 << 3,
  KEYED_BY_VALUE = 1 << 4,
  POOLED = 1 << 5,
  ORDERED = 1 << 6,
  THREADLESS = 1 << 7,
  CAN_FAIL = 1 << 8,
  CAN_COMPLETE = 1 << 9,
  SPREADS = 1 << 10,      /* an event gives none, one or many */
  GREETS = 1 << 11,       /* emits as it starts */
  PARTS = 1 << 12,        /* emits as it ends */
  CHURNS = 1 << 13,       /* its keys keep completing */
  SUSPENDS = 1 << 14,     /* while it holds many */
  ENDS_BATCHES = 1 << 15, /* calls end_batch() */
  HAS_DEADLINE = 1 << 16, /* an alarm that it keeps moving, and cancels at its end */
  ACKNOWLEDGES = 1 << 17, /* a source with a marker */
  HOLDS_BACK = 1 << 18,   /* tells that marker what it holds */
  COUNTS = 1 << 19,       /* its events, in a metric */
  ECHOES = 1 << 20,       /* a host output that sends to a host input */
  LOOKS_OUT = 1 << 21,    /* for a stop, by a watch on a quiet descriptor */
  CUTS_CLEANLY = 1 << 22  /* its ordered pool holds nothing until a flush */
};

/* Calls a host input in one of these ways, and gives the result; for SEND_MANY, the count. */
typedef enum { SEND, TRY_SEND, SEND_WITHIN, SEND_MANY, SEND_PRIVATELY, METHOD_COUNT } Method;
enum { MOST_AT_ONCE = 40 };
typedef struct {
  int (*send)(void *graph_or_sender, Method method, const Ticket *tickets, int count);
  void *(*open_sender)(void *graph);
  void (*close_sender)(void *sender);
} Entrance;

/* An instance, or a port to the host. Every link but feedback leads to a later role. */
typedef struct {
  unsigned traits;
  unsigned hooks; /* a bit for each Hook that it has */
  Hook emits_in;  /* where it sends its own events, or the results of those that it takes */
  int stage;
  int workers; /* 0 for the param `width` */
  int ports;
  unsigned looping_ports; /* a bit for each that has a feedback wire */
  const Entrance *entrance;
} Role;

/* A link's traits. */
enum {
  DROPS = 1 << 0,
  DIVERTS = 1 << 1,  /* to its partner */
  DIVERTED = 1 << 2, /* from its partner */
  PATIENT = 1 << 3,  /* its timeout never comes */
  FOLDS = 1 << 4,    /* by a function that tells the ledger */
  OVERWRITES = 1 << 5,
  SUMS = 1 << 6,
  ORS = 1 << 7,
  FEEDS_BACK = 1 << 8,
  TO_ALL = 1 << 9,
  HANDS_OFF = 1 << 10,
  WITHIN_WORKER = 1 << 11, /* a direct call inside a pool */
  BOUNDED = 1 << 12,       /* one queue of `room` events, with one sender and one receiver */
  MERGES = FOLDS | OVERWRITES | SUMS | ORS
};

/* A wire, or the way that `full: INPUT` opens. */
typedef struct {
  int from, port, to, input;
  unsigned traits;
  int order;      /* the first of the links that keep order together; NONE if it keeps none */
  int partner;    /* or NONE */
  uint64_t gates; /* a bit for each link that its `after` waits for */
  uint32_t loop;  /* for feedback, a bit for each role in its loop */
} Link;

/* The graph's params, and how it is opened. */
typedef struct {
  int room, width, lap_room, core, niceness;
  bool simulate;
  uint64_t simulate_seed;
} Settings;

typedef struct {
  uint64_t seed;
  const Role *roles;
  const Link *links;
  int role_count, link_count;
  wake_graph *(*open)(const Settings *settings, wake_error *error);
  int (*main)(int argc, char **argv); /* NULL if it has ports to the host */
} Script;

/* The graphs of this program, and then NULL. */
extern const Script *const scripts[];

#endif
