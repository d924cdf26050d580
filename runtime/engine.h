/* The parts of a running graph, and what the runtime's files offer each other.
 *
 * A graph has stages, and a stage has a worker for each thread. A worker has a node for each
 * instance. A node sends on queues, and a worker has a reader on each queue into its stage.
 * A `floor` limits a worker to what ranks above it; worker.c says why. */
#ifndef WAKE_ENGINE_H
#define WAKE_ENGINE_H

#include <pthread.h>
#include <wake_gen.h>

#include "link.h"
#include "observe/hooks.h"
#include "sync.h"
#include "system.h"

typedef struct wake_worker wake_worker;
typedef struct wake_queue wake_queue;
typedef struct wake_reader wake_reader;
typedef struct wake_door wake_door;
typedef struct wake_poller wake_poller;

enum { NO_FLOOR = -1, WAKE_SMALL_BATCH = 512 };

typedef struct {
  const wake_stage_def *def;
  wake_worker **workers;
  int worker_count;
  int64_t capacity; /* 0 for the default */
  int sleepers;     /* atomic */
} wake_stage;

typedef struct {
  wake_node **items;
  int count;
} wake_nodes;

struct wake_worker {
  wake_graph *graph;
  wake_stage *stage;
  int index; /* in its stage */
  char *memory;
  wake_worker *next; /* in the graph */
  pthread_t thread;
  bool has_thread, exited;

  /* In order of rank: all its nodes, and those that have each kind of work. */
  wake_nodes nodes, polled, timed, watching, flushed;
  uint64_t *due; /* a bit for each node that has something to settle */
  int due_count, open_nodes, open_readers, suspensions;
  wake_reader *readers;
  wake_queue *queues;
  struct wake_member *members;
  wake_poller *poller;
  uint64_t timers_set; /* orders alarms that are due at the same time */
  unsigned rounds;
  int64_t drain_time; /* in this round, where it was measured */
  size_t last_taken;  /* in the last round that took any */
  int64_t no_yield_until;
  size_t taken;     /* events, in this round */
  int64_t patience; /* how long it yields before it sleeps */
  bool armed;       /* has said that it is about to sleep */
  bool hurried;     /* runs inside a send that must not wait */
  uint32_t armed_word;

  /* For `threads: 0`. */
  pthread_mutex_t lock;
  bool called; /* atomic */

  wake_door *door; /* for a host input */

  wake_probe *probe; /* in a profiled graph */

  /* Where markers call. See marker.c. */
  struct wake_station *stations; /* atomic; grows under the graph's lock */
  int stations_due;              /* atomic */
  bool has_left_markers;         /* under the graph's lock */

  /* Read by other threads. */
  int64_t idle_time;    /* up to idle_since */
  int64_t idle_since;   /* 0 while it works */
  int running;          /* the rank that its loop last entered, or NO_FLOOR */
  wake_queue *awaiting; /* the full queue that it waits on, if any */

  /* Written by other threads. */
  WAKE_OWN_LINE uint32_t sleeping; /* see sleep.c */
  bool notice;                     /* the graph's state has changed */
  wake_reader *arrivals;           /* readers of a new private sender; under the graph's lock */

  /* For metrics; under the graph's lock. */
  int64_t reported_busy, reported_idle;
  wake_host_wait host_wait;
};

/* A ring of slots. A queue that must not wait goes on in a larger one. */
typedef struct wake_ring {
  struct wake_ring *next; /* atomic */
  wake_seq first;         /* the event in its first slot on the first lap */
  size_t slot_count;      /* a power of two */
  char *slots;
} wake_ring;

struct wake_queue {
  const wake_lane_def *def;
  wake_lane *lane;
  wake_node *sender;
  wake_queue *next; /* of the same worker */
  wake_ring *first_ring;
  wake_seq capacity;
  wake_reader **readers; /* the workers of one pool follow each other */
  int reader_count;
  wake_seq end;        /* atomic; only the events below this count. See door.c. */
  bool closed, failed; /* atomic; no event follows */
  bool wanted;         /* atomic; the sender sleeps until there is room */

  /* The sender's own. */
  WAKE_OWN_LINE wake_ring *ring;
  wake_seq head; /* the slowest reader's, when last seen */
  struct wake_chunk *oldest_chunk, *newest_chunk;
  size_t chunk_bytes;
  bool filling; /* the newest chunk is in use */
  wake_counts counts;
  wake_seq bypassed;             /* events that went straight to a `threads: 0` stage */
  int64_t full_time, full_since; /* read by other threads; full_since is 0 unless it waits */

  int64_t host_full_time, reported_full; /* for metrics; under the graph's lock */

  /* For `merge`. */
  pthread_mutex_t lock;
  uint64_t merged_at_seal;
  wake_seq sealed; /* the reader has taken the events below this */
};

/* What the workers of a pool share of one queue. */
typedef struct {
  pthread_mutex_t lock;
  wake_seq unclaimed; /* written under the lock */
  wake_ring *ring;
  wake_reader **readers;
  int reader_count;
  int claims;                  /* being worked on */
  WAKE_OWN_LINE wake_seq head; /* atomic */
} wake_share;

struct wake_reader {
  wake_batch batch;
  const wake_reader_def *def;
  wake_queue *queue;
  wake_worker *worker;
  wake_reader *next; /* of the same worker */
  int rank;
  wake_ring *ring;
  size_t slice; /* how many events it takes at a time */
  int64_t turn_time;
  wake_seq seen_tail; /* at its last look */

  bool signalled, finished;   /* its receivers have heard the end; the queue has ended too */
  wake_gate **gates;          /* one for each of def->gates */
  struct wake_member *member; /* if the queue lies inside a loop */
  wake_reader *next_in_loop;
  wake_counts counts;

  wake_share *share;  /* in a pool, unless the queue is sharded */
  wake_seq claim_end; /* under the share's lock; 0 without a claim */
  wake_seq last_end;  /* of its last claim */

  struct wake_marks *marks; /* if the sender is in an ordered pool */

  WAKE_OWN_LINE wake_seq head; /* atomic; it is done with the events below this */
};

typedef struct wake_waiter {
  wake_worker *worker;
  struct wake_waiter *next;
} wake_waiter;

typedef struct {
  pthread_mutex_t lock;
  int restless; /* members that are not quiet */
  int ticking;  /* of those, the ones that only an `every` has stirred */
  wake_reader *readers;
  bool done; /* atomic */
} wake_loop;

/* One worker's part in a loop. */
typedef struct wake_member {
  wake_loop *loop;
  struct wake_member *next;
  bool quiet, busy; /* as the others know it; as the worker last found it */
  bool ticking;
} wake_member;

typedef enum {
  PHASE_LAUNCHING,
  PHASE_STARTING,
  PHASE_STARTING_SOURCES,
  PHASE_RUNNING,
  PHASE_ABANDONED /* a thread could not be had, and no body has run */
} wake_phase;

typedef struct {
  int64_t clock;
  uint64_t random;
  unsigned busy_steps;
  wake_worker **workers;
  int worker_count;
  wake_worker *sleeper; /* stands for the host's thread when that must wait for the real world */
} wake_simulation;

struct wake_graph {
  wake_port **ports; /* first, for wake_graph_port() */
  const wake_graph_def *def;
  wake_options options;
  void *values;
  wake_stage *stages;
  wake_worker *workers; /* atomic; grows at the front */
  wake_loop *loops;
  wake_simulation *simulation; /* or NULL */
  struct wake_block *blocks;   /* all that wake_graph_allocate() gave out */
  uint64_t seed;
  int cores, thread_count;
  bool light_fences; /* wake_fence_all_threads() works */
  bool values_started;
  int64_t opened;   /* on the real clock */
  int *first_queue; /* by rank: where its queues start among the metrics */
  struct wake_profiler *profiler;

  pthread_mutex_t lock;          /* for private senders and early completion */
  bool *finished_early, *wanted; /* by rank */
  wake_marker *markers;

  /* Atomic. */
  wake_phase phase;
  int starting;      /* the rank whose turn it is */
  int start_pending; /* nodes or threads that the next turn waits for */
  int live_workers;
  uint32_t pulse; /* changes when the host's waiting calls should look again */
  bool stopping, error_claimed, failed;
  bool start_failed; /* it failed before it ran */
  wake_error error;
};

typedef bool wake_condition(void *context);

static inline wake_node *wake_node_at(const wake_worker *worker, int rank) {
  return (wake_node *)(void *)(worker->memory + worker->graph->def->instances[rank].offset);
}

/* It called fail(). After any other failure of its own, its body ran on to the end. */
static inline bool wake_node_left_its_body(const wake_node *node) {
  return node->failed_itself && !node->failed_unawares;
}

/* Tells the profiler whose time this is; NO_FLOOR for the engine's own. */
static inline void wake_worker_mark(const wake_worker *worker, int rank) {
  if (worker->probe) WAKE_POKE(worker->probe->running, rank);
}

static inline wake_stage *wake_stage_of(const wake_graph *graph, int rank) {
  return &graph->stages[graph->def->instances[rank].stage];
}

/* Stands for all the workers of a pool that share the queue. */
static inline wake_seq wake_reader_head(const wake_reader *reader) {
  return reader->share ? LOAD(reader->share->head) : LOAD(reader->head);
}

static inline int wake_readers_alike(const wake_reader *reader) {
  return reader->share ? reader->share->reader_count : 1;
}

/* Whether a source's polls, alarms and watches may run. One that is about to be ended may not, so
 * none runs after a failed start. */
static inline bool wake_source_may_run(const wake_node *node) {
  const wake_graph *graph = node->worker->graph;
  if (LOAD(graph->phase) != PHASE_RUNNING) return false;
  return node->status != WAKE_RUNNING || !(LOAD(node->halted) || LOAD(graph->failed));
}

static inline int64_t wake_graph_now(const wake_graph *graph) {
  return graph->simulation ? graph->simulation->clock : wake_clock();
}

// NOLINTBEGIN(bugprone-macro-parentheses): `worker` and `reader` are being declared
#define FOR_EACH_WORKER(worker, graph) \
  for (wake_worker *worker = LOAD((graph)->workers); worker; worker = worker->next)

/* Visits a queue's readers, of which one stands for all that share its events. */
#define FOR_EACH_READER(reader, queue)                                                          \
  for (wake_reader *const *reader##_at = (queue)->readers, *reader;                             \
       reader##_at < (queue)->readers + (queue)->reader_count && (reader = *reader##_at, true); \
       reader##_at += wake_readers_alike(reader))
// NOLINTEND(bugprone-macro-parentheses)

/* arena.c */
void *wake_graph_allocate(wake_graph *graph, size_t count, size_t size, size_t alignment);
void wake_graph_free_all(wake_graph *graph);
#define ALLOCATE(graph, count, type) \
  ((type *)wake_graph_allocate(graph, (size_t)(count), sizeof(type), _Alignof(type)))

/* build.c */
bool wake_build(wake_graph *graph);
wake_worker *wake_build_private_sender(wake_graph *graph, wake_stage *stage);
void wake_worker_add_reader(wake_worker *worker, wake_reader *reader);
void wake_demolish(wake_graph *graph);

/* connect.c */
bool wake_connect(wake_worker *worker);

/* counts.c */
void wake_counts_add(wake_counts *sum, const wake_counts *counts);

/* graph.c */
void wake_graph_pulse(wake_graph *graph);
void wake_graph_notify(wake_graph *graph);
typedef struct wake_visit_of_graph {
  wake_graph *graph;
  struct wake_visit_of_graph *outer;
} wake_inside;
void wake_graph_enter(wake_graph *graph, wake_inside *inside);
void wake_graph_leave(wake_inside *inside);
bool wake_is_inside(const wake_graph *graph);

/* start.c */
bool wake_needs_start(const wake_instance_def *def);
bool wake_launch(wake_graph *graph);
bool wake_start_is_due(const wake_node *node);
void wake_start_passed(wake_graph *graph);

/* stop.c */
void wake_graph_fail(wake_graph *graph, int code, const char *pattern, ...) WAKE_PRINTF(3);
/* Fails the graph, and has the node end in that error once its inputs have ended. */
void wake_node_fault(wake_node *node, int code, const char *what);
void wake_stop_unwanted(wake_node *finished);

/* node.c */
void wake_node_make_due(wake_node *node);
void wake_node_end_input(wake_node *node, const wake_node *sender, bool failed);
void wake_node_end_early(wake_node *node);
void wake_node_flush(wake_node *node);
void wake_node_run(wake_node *node, wake_body *body, void *self);
bool wake_settle_above(wake_worker *worker, int floor);
void wake_run_ending(wake_node *node, void *self);
void wake_cancel_all(wake_node *node, void *self);

/* suspend.c */
void wake_lift_suspension(wake_node *node);
bool wake_reader_is_held(const wake_reader *reader);

/* key_table.c */
void wake_keys_init(wake_node *node);
void wake_keys_unlink(wake_keys *keys, wake_key *key);
void wake_keys_shrink(wake_keys *keys);
bool wake_key_list_append(wake_key_list *list, wake_key *key);
void wake_key_free(wake_key *key);
void wake_keys_free(wake_node *node);

/* slab.c */
enum { SLAB_GRAIN = 8, SLAB_LARGEST = 256 };
void *wake_slab_take(wake_keys *keys, size_t size);
void wake_slab_give_back(wake_keys *keys, void *place);
void wake_slabs_free(wake_keys *keys);

/* keyed.c */
void wake_keys_flush(wake_node *node);
void wake_keys_end(wake_node *node);
void wake_key_after_trigger(wake_key *key);

/* alarm.c */
void wake_start_periods(wake_node *node, void *self);
void wake_cancel_periods(wake_node *node, void *self);
bool wake_alarms_run(wake_worker *worker, int floor);
int64_t wake_alarms_next(const wake_worker *worker, int floor);
static inline wake_alarm *wake_alarm_at(const wake_node *node, void *self, int index) {
  return (wake_alarm *)(void *)((char *)self + node->def->alarms[index].offset);
}

/* watch.c */
bool wake_watches_run(wake_worker *worker, int floor);
void wake_watches_tell_of_stop(wake_node *node);
void wake_watches_stop_all(wake_node *node);
bool wake_watch_fired(wake_watch *watch, int floor);
static inline wake_watch *wake_watch_at(const wake_node *node, void *self, int index) {
  return (wake_watch *)(void *)((char *)self + node->def->watches[index]);
}

/* poller.c */
/* NULL, with errno set, on failure. `bell` is any open descriptor. */
struct event_base *wake_event_base_new(int bell);
/* Fails the graph if it cannot. */
bool wake_pollers_open(wake_graph *graph);
bool wake_poller_add(wake_watch *watch);
bool wake_poller_set_time(wake_watch *watch, int64_t deadline);
void wake_poller_remove(wake_watch *watch);
void wake_poller_park(wake_watch *watch);
bool wake_poller_unpark(wake_watch *watch);
bool wake_poller_is_active(const wake_worker *worker);
/* Waits until `deadline` at most; 0 only looks. Returns whether a watch became ready. */
bool wake_poller_wait(wake_worker *worker, int floor, int64_t deadline);
void wake_poller_glance(wake_worker *worker, int floor);
void wake_poller_interrupt(wake_worker *worker);
void wake_poller_free(wake_worker *worker);

/* lane.c */
bool wake_queue_init(wake_queue *queue, wake_seq capacity);
void wake_queue_refresh(wake_queue *queue);
bool wake_queue_wait(wake_queue *queue, wake_condition *ready, void *context, int64_t deadline);
bool wake_queue_may_wait(const wake_queue *queue);
void wake_queue_release(wake_queue *queue);
void wake_queue_wake_readers(wake_queue *queue);
void wake_queue_close(wake_queue *queue, bool failed);
void wake_queue_free(wake_queue *queue);
/* The slot of event `number`, moving *ring on to it. Cuts *count to the slots that adjoin. */
char *wake_ring_find(wake_ring **ring, size_t slot_size, wake_seq number, size_t *count);

/* payload.c */
bool wake_payload_find_space(wake_queue *queue, size_t extent);
void wake_payload_trim(wake_queue *queue);
void wake_payload_free(wake_queue *queue);

/* reader.c */
typedef struct {
  wake_seq end;       /* events below this may be taken */
  uint64_t *unwanted; /* if not NULL, they are to be discarded and counted here */
  bool last;          /* no event follows them */
} wake_offer;
void wake_reader_look(wake_reader *reader, wake_seq head, wake_offer *offer);
size_t wake_reader_slice(wake_reader *reader, wake_seq waiting);
/* Delivers or discards up to `count` events from batch.first on, and returns how many. */
size_t wake_reader_take(wake_reader *reader, size_t count, uint64_t *unwanted);
bool wake_reader_end_loop(wake_reader *reader);
bool wake_reader_finish(wake_reader *reader);
bool wake_reader_turn(wake_reader *reader);

/* gate.c */
void wake_gates_publish(wake_node *node);
void wake_gates_close(wake_node *node);
void wake_gates_fail(wake_node *node);
void wake_gates_limit(wake_reader *reader, wake_seq head, wake_offer *offer);
bool wake_gates_failed(const wake_reader *reader);

/* pool.c */
bool wake_pool_turn(wake_reader *reader);
bool wake_pool_steal(wake_worker *worker, int floor);
void wake_pool_pass_on(wake_worker *worker);
bool wake_pool_is_reading(wake_share *share, wake_seq first, wake_seq end);

/* order.c */
bool wake_order_join(wake_reader *reader, wake_reader *sibling);
bool wake_order_has_room(wake_worker *worker);
void wake_order_begin(wake_worker *worker, wake_seq first_input);
void wake_order_end(wake_worker *worker, wake_seq end_input, bool failed);
void wake_order_finish(wake_worker *worker);
bool wake_order_advance(wake_reader *reader);
bool wake_order_is_spent(const wake_reader *reader);
void wake_order_limit(wake_reader *reader, wake_seq head, wake_offer *offer);

/* loop.c */
bool wake_loop_join(wake_node *node);
void wake_loop_add_reader(wake_reader *reader);
void wake_loop_stir(wake_member *member);
/* Stirs the member for an `every`; or says that this tick must be left out. */
bool wake_loop_admits_tick(wake_member *member);
void wake_loops_report(wake_worker *worker);

/* marker.c */
bool wake_markers_step(wake_worker *worker);
void wake_markers_leave(wake_worker *worker);
void wake_markers_close(wake_graph *graph);

/* hold.c */
/* Whether the node has let go of all that it held when its holds were in `epoch`. */
bool wake_holds_are_gone(wake_node *node, uint64_t epoch);

/* worker.c */
/* Does what is ready above `floor`, and says whether there was any. */
bool wake_worker_step(wake_worker *worker, int floor, bool thorough);
/* Works and waits until `done`, and returns true; or until `deadline`. */
bool wake_worker_run(wake_worker *worker, int floor, wake_condition *done, void *context,
                     int64_t deadline);
bool wake_worker_is_done(void *worker);
void wake_worker_exit(wake_worker *worker);
void wake_worker_enter(wake_worker *worker, int rank);
bool wake_flush_above(wake_worker *worker, int floor);

/* inline.c */
void wake_inline_run(wake_worker *worker, bool hurried);
/* Hands the events straight to their handlers if that keeps every order, and returns how many. */
size_t wake_inline_deliver(wake_worker *input, const void *events, size_t count, bool hurried);
void wake_inline_run_fed(wake_worker *input, bool hurried);
bool wake_inline_has_room(wake_worker *input);

/* sleep.c */
typedef struct {
  int spins;
  int64_t wasted; /* time */
} wake_rest;
wake_reader *wake_worker_rest(wake_worker *worker, wake_rest *rest, int floor, int64_t deadline);
void wake_worker_end_rest(wake_worker *worker, wake_rest *rest);
void wake_worker_dawdle(const wake_worker *worker);
void wake_worker_arm(wake_worker *worker, int floor);
void wake_worker_disarm(wake_worker *worker);
void wake_worker_sleep(wake_worker *worker, int floor, int64_t deadline);
bool wake_worker_sleeps_below(wake_worker *worker, int rank);
/* These two are safe in a signal handler. The first says whether the worker was asleep. */
bool wake_worker_wake(wake_worker *worker);
void wake_worker_notify(wake_worker *worker);

/* door.c */
bool wake_door_init(wake_worker *worker);
/* Refuses sends from now on. Safe in a signal handler. */
void wake_door_shut(wake_door *door);
void wake_door_wake(wake_door *door);
/* Ends the lanes of every port that is shut. */
void wake_doors_seal(wake_graph *graph);

/* simulate.c */
bool wake_simulation_init(wake_graph *graph);
uint64_t wake_simulation_random(wake_simulation *simulation, uint64_t bound);
bool wake_simulation_run(wake_graph *graph, int floor, wake_condition *done, void *context,
                         int64_t deadline);

#endif
