/* The plan: ranks, lanes and threads. Every output of wakec is made from it. */
#ifndef WAKEC_PLAN_H
#define WAKEC_PLAN_H

#include "graph.h"

typedef struct Node Node;
typedef struct Lane Lane;
typedef struct Place Place;

/* One kind of event that a lane carries. A lane with several tags its slots. */
typedef struct {
  const Output *output;
  const Wire *wire; /* NULL if it serves all plain wires of the output that the lane carries */
  Lane *lane;
  int tag;
} Channel;

/* One stage's end of a lane. */
typedef struct {
  const char *name; /* "lines -> parse" */
  Place *place;
  LIST(const Wire) wires;
  LIST(Node) receivers; /* by rank */
} LaneReader;

/* A ring that one instance writes; in a pool, one for each of its workers. */
struct Lane {
  int index; /* among its sender's */
  Node *sender;
  LIST(Channel) channels;
  LIST(LaneReader) readers; /* each sees every event */
  const Wire *wire;         /* its only wire, if that has `full`, `merge` or `feedback` */
  bool sharded;             /* into a keyed instance of a pool: a ring for each worker there */
};

/* An instance, as planned. */
struct Node {
  const Instance *instance;
  Place *place;
  int rank;               /* every wire but a feedback wire leads to a higher one */
  int loop;               /* the feedback loop that it is in, from 1; or 0 */
  LIST(const Wire) wires; /* all that leave it */
  LIST(Lane) lanes;
  LIST(Node) fused, feeders;    /* whom it calls directly; who calls it */
  LIST(const Wire) gated_wires; /* its wires in that an `after` names */
};

/* Where nodes run: a stage, or the host's threads for one host input. */
struct Place {
  int index;
  const char *name;
  const Stage *stage; /* NULL for a host input */
  LIST(Node) nodes;   /* by rank */
};

typedef struct Plan {
  const Graph *graph;
  LIST(Node) nodes; /* by rank */
  LIST(Place) places;
  int loop_count;
  Node **node_of;       /* by Instance.index */
  Channel **channel_of; /* by Wire.index; NULL for a direct call */
} Plan;

/* `graph` has passed check.c. Planning reports no errors, and may add relays to the graph. */
Plan *plan_graph(Graph *graph);

static inline Node *plan_sender(const Plan *plan, const Wire *wire) {
  return plan->node_of[wire->from->instance->index];
}

static inline Node *plan_receiver(const Plan *plan, const Wire *wire) {
  return plan->node_of[wire->to->instance->index];
}

bool instance_is_pooled(const Instance *instance);
bool instance_is_ordered(const Instance *instance);

/* "parse.malformed -> complain" */
const char *wire_name(const Wire *wire);

/* Why the wire has a queue, in a few words; NULL if it is a direct call. */
const char *wire_queue_reason(const Wire *wire);

/* The index of `wire` among its receiver's gated_wires, or -1. */
int plan_gate_index(const Plan *plan, const Wire *wire);

/* The passes of plan_graph(), in order. */
void plan_relays(Graph *graph);
void plan_ranks(Plan *plan);
void plan_loops(Plan *plan);
void plan_lanes(Plan *plan, Node *sender);

#endif
