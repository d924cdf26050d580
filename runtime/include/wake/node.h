/* A node is one instance on one thread: its place in its life, its alarms and its watches.
 * Only that thread may use it, except where a field says otherwise. */
#ifndef WAKE_NODE_H
#define WAKE_NODE_H

#include <wake/base.h>

typedef enum {
  WAKE_RUNNING,   /* takes events */
  WAKE_ENDING,    /* takes no more; `on completed` or `on error` is due */
  WAKE_LINGERING, /* that has run; waits for its alarms and watches */
  WAKE_ENDED,
  WAKE_UNSTARTED
} wake_status;

typedef struct wake_link {
  struct wake_link *previous, *next;
} wake_link;

typedef struct {
  uint32_t position; /* among its node's timers; 0 unless it is pending */
  uint32_t index;    /* of its wake_alarm_def */
} wake_alarm;

/* See runtime/timers.c. */
typedef struct {
  struct wake_timer *heap, *line;
  uint32_t in_heap, heap_room;
  uint32_t in_line, line_room, front, back;
} wake_timers;

/* All zeros while it is not in use. */
typedef struct {
  wake_link in_node, in_line; /* among the node's watches; among its ready or parked ones */
  wake_node *node;
  struct event *event; /* NULL for a file that is always ready */
  wake_body *body;
  void *self;
  int fd, events; /* -1 and 0 for a time */
  bool due;       /* runs without waiting for its descriptor */
  bool unpolled;  /* parked, and left out of the poll */
} wake_watch;

/* How far an instance has come with the events of one wire, for the `after` wires that name it. */
typedef struct {
  WAKE_OWN_LINE wake_seq seen;
  WAKE_OWN_LINE wake_seq flushed; /* this and the next two are read by other threads */
  bool closed, failed;
  struct wake_waiter *waiters;
} wake_gate;

typedef struct {
  struct wake_key **items;
  uint32_t count, room;
} wake_key_list;

typedef struct {
  struct wake_key **slots;
  uint8_t *tags; /* see wake/keys.h */
  uint32_t mask, live;
  wake_key_list order; /* first seen first, with NULL where a key has ended */
  wake_key_list dirty;
  struct wake_slab **slabs; /* by size */
  bool iterating, ended, ended_in_error;
} wake_keys;

struct wake_node {
  const struct wake_instance_def *def;
  struct wake_worker *worker;
  int rank, position;                 /* in the graph; among its worker's nodes */
  int open_inputs, open_outer_inputs; /* all; those from outside its loop */
  int pending;                        /* alarms and watches that hold back its end */
  bool failed;                        /* it ends in the graph's error */
  bool failed_itself, started, told_of_stop, lost_a_watch;
  bool failed_unawares;       /* only in a watch(), which tells its body nothing */
  bool lingers;               /* for an alarm or a watch; read by other threads */
  bool cut_short;             /* a body saw stopping() while it still took events */
  bool refused_marked;        /* it has refused an event that a marker follows */
  struct wake_member *member; /* of a loop */
  void **measures;            /* a uint64_t or a wake_histogram for each that it declares */
  uint64_t hold_epoch, older_holds, newer_holds; /* see runtime/hold.c */

  wake_timers timers;
  uint64_t alarms_added; /* since they last had a turn */
  wake_link watches, ready, parked, parked_until_resume;

  /* What generated code touches comes last, next to the instance's state. */
  wake_keys keys;
  void *values;        /* the graph's params, shared state and arguments */
  wake_gate **gates;   /* for each gating wire, one for each worker that sends on it */
  uint64_t seed;       /* for hashing keys */
  uint64_t refused;    /* read by other threads */
  int suspended, held; /* by itself; by the nodes that it feeds */
  wake_status status;
  bool dirty;  /* a flush is due */
  bool halted; /* stopping() is true; set by other threads */
};

/* Runs what has become due for `node` and the nodes after it. */
WAKE_API void wake_node_settle(wake_node *node);

/* Counts an event that comes too late. */
WAKE_INLINE bool wake_node_refuses(wake_node *node) {
  if (WAKE_LIKELY(node->status == WAKE_RUNNING)) return false;
  WAKE_COUNT(node->refused, 1);
  return true;
}

/* Follows a body that may have called complete() or fail(). */
WAKE_INLINE void wake_node_handled(wake_node *node) {
  if (WAKE_UNLIKELY(node->status != WAKE_RUNNING)) wake_node_settle(node);
}

WAKE_INLINE bool wake_node_blocked(const wake_node *node) { return node->suspended || node->held; }

WAKE_API void wake_complete(wake_node *node);
/* With a NULL `file` the error points at the instance's declaration. */
WAKE_API void wake_fail(wake_node *node, const char *file, int line, const char *pattern, ...)
    WAKE_PRINTF(4);
WAKE_API void wake_suspend(wake_node *node);
WAKE_API void wake_resume(wake_node *node);
WAKE_API int64_t wake_now(const wake_node *node);
WAKE_API void wake_end_batch(wake_node *node);
WAKE_API bool wake_can_watch(const wake_node *node);
WAKE_API bool wake_simulated(const wake_node *node);
WAKE_API char *const *wake_arguments(const wake_node *node, int *count);

WAKE_API bool wake_node_heed_stop(wake_node *node);
WAKE_INLINE bool wake_stopping(wake_node *node) {
  return WAKE_UNLIKELY(WAKE_PEEK(node->halted)) && wake_node_heed_stop(node);
}

WAKE_API void wake_schedule(wake_node *node, wake_alarm *alarm, int index, int64_t delay);
WAKE_API void wake_cancel(wake_node *node, wake_alarm *alarm);

/* Runs body(self), as part of `node`, whenever `fd` is ready. Starting a watch again changes it. */
WAKE_API void wake_watch_start(wake_node *node, wake_watch *watch, int fd, int events,
                               wake_body *body, void *self);
WAKE_API void wake_watch_stop(wake_watch *watch);
/* The same for what is known not to be a file. It does nothing if `fd` and `events` are as they
 * were, and stops the watch if there are no events. */
WAKE_API void wake_watch_socket(wake_node *node, wake_watch *watch, int fd, int events,
                                wake_body *body, void *self);
/* Runs body(self) once, within a few milliseconds after `deadline` on the real monotonic clock.
 * The watch lasts until it is stopped, which WAKE_FOREVER does too. */
WAKE_API void wake_watch_time(wake_node *node, wake_watch *watch, int64_t deadline, wake_body *body,
                              void *self);
/* Has a started watch run once, ready or not. */
WAKE_API void wake_watch_trigger(wake_watch *watch);

/* The result of emitf. Each call has its own, since handlers nest. */
typedef struct {
  wake_bytes bytes;
  char small[256];
} wake_text;

/* On failure it fails the graph and returns false. Both leave errno alone. */
WAKE_API bool wake_format(wake_node *node, wake_text *text, const char *pattern, ...)
    WAKE_PRINTF(3);
WAKE_API void wake_text_free(wake_text *text);

#endif
