/* The constant tables in which generated code describes its graph.
 *
 * Instances are named by rank, their index in wake_graph_def.instances: every wire but a feedback
 * wire leads to a higher one. Each thread of a stage has one generated struct, its "memory", which
 * holds the stage's instances and their lanes. */
#ifndef WAKE_TABLES_H
#define WAKE_TABLES_H

#include <wake/lane.h>
#include <wake/program.h>

typedef struct {
  int count;
  const int *items;
} wake_ranks;

#define WAKE_COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

typedef struct {
  size_t offset; /* in the Self */
  wake_body *body;
  int64_t (*period)(void *values); /* NULL unless it is an `every` */
} wake_alarm_def;

/* Hands `count` slots to the receivers, and returns how many it took: all, unless a receiver was
 * suspended or another worker of a pool took the rest. */
typedef size_t wake_drain(void *memory, const void *slots, size_t count, wake_batch *batch);

typedef struct {
  int rank, index; /* an instance, and one of its gating wires */
} wake_gate_def;

/* One stage's end of a lane. */
typedef struct {
  const char *name;     /* "lines -> parse" */
  wake_ranks receivers; /* ascending, and all in one stage */
  wake_drain *drain;
  void (*discard)(const void *slots, size_t count); /* NULL unless its events own memory */
  const wake_gate_def *gates;
  int gate_count;
} wake_reader_def;

typedef enum { WAKE_LANE_BOUNDED, WAKE_LANE_MERGED, WAKE_LANE_FEEDBACK } wake_lane_kind;

typedef struct {
  size_t offset; /* of its wake_lane, or its wake_shards, in the sender's memory */
  size_t slot_size, slot_alignment;
  wake_lane_kind kind;
  bool sharded, is_express;
  bool is_lossy;                           /* its wire has `full` */
  int64_t (*feedback_limit)(void *values); /* NULL for the default */
  const wake_reader_def *readers;          /* each sees every event */
  int reader_count;
} wake_lane_def;

typedef struct wake_instance_def {
  const char *name, *handler, *file;
  int line;
  int stage;
  int loop;        /* from 1; 0 if it is in none */
  size_t offset;   /* of its wake_node in its stage's memory */
  size_t key_size; /* of its Self if it is keyed. Otherwise 0, and the Self starts at the node. */
  size_t key_alignment;
  bool source;

  wake_body *init, *start, *poll, *flush, *completed, *close;
  void (*error)(void *self, const wake_error *error);
  const wake_alarm_def *alarms;
  int alarm_count;
  const size_t *watches; /* offsets in the Self */
  int watch_count;

  wake_ranks fused, feeders; /* whom it calls directly; who calls it */
  wake_ranks gate_senders;   /* the sender of each of its wires that an `after` names */
  const wake_lane_def *lanes;
  int lane_count;

  const struct wake_measure_def *measures;
  int measure_count;
  int stalls; /* of fused instances, a stall report suspects those with the highest */
} wake_instance_def;

typedef enum {
  WAKE_STAGE_THREAD,
  WAKE_STAGE_POOL,
  WAKE_STAGE_INLINE,
  WAKE_STAGE_HOST /* one host input, and no thread */
} wake_stage_kind;

typedef enum {
  WAKE_WAIT_ADAPTIVE,
  WAKE_WAIT_SPIN,
  WAKE_WAIT_YIELD,
  WAKE_WAIT_SLEEP
} wake_wait_kind;

/* Sends as many events as fit without waiting, and returns how many. A wire with a timeout does
 * wait, unless the sender is `hurried`. */
typedef size_t wake_put(void *memory, const void *events, size_t count, bool hurried);

typedef struct {
  const char *name;
  wake_stage_kind kind;
  wake_wait_kind wait;
  bool ordered;
  size_t size, alignment; /* of its memory */
  wake_ranks instances;   /* ascending */
  /* NULL where the option is not given. */
  int64_t (*threads)(void *values), (*capacity)(void *values);
  int64_t (*cpu)(void *values), (*priority)(void *values);

  /* For a host input. */
  wake_put *put;
  size_t event_size;
  bool has_timeout, feeds_inline, has_private_senders;
  bool is_simple; /* its struct is a wake_simple_port */
} wake_stage_def;

struct wake_graph_def {
  int abi; /* WAKE_ABI */
  const char *name, *file;
  /* The values start with a wake_node for the top-level bodies, and hold the config. */
  size_t values_size, values_alignment, config_offset, config_size;
  wake_body *init, *start, *bind, *close; /* run on the values, in this order */
  const wake_instance_def *instances;
  int instance_count;
  const wake_stage_def *stages;
  int stage_count;
  int loop_count;
  const struct wake_profile_def *profile; /* NULL unless it is from wakec --profile */
};

#endif
