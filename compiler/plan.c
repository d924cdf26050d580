/* Runs the planner's passes, and decides which wires are calls and which are queues. */
#include "plan.h"

bool instance_is_pooled(const Instance *instance) {
  return instance->stage && instance->stage->kind == STAGE_POOL;
}

bool instance_is_ordered(const Instance *instance) {
  return instance->stage && instance->stage->ordered;
}

const char *wire_name(const Wire *wire) {
  return format("%s -> %s", output_label(wire->from), input_label(wire->to));
}

const char *wire_queue_reason(const Wire *wire) {
  const Instance *sender = wire->from->instance;
  const Instance *receiver = wire->to->instance;
  if (wire->feedback) return "it closes a loop";
  if (wire->merge != MERGE_NONE) return "it merges events";
  if (wire->full != FULL_WAIT) return "it has a rule for when it is full";
  if (wire->after.count) return "it waits for other instances to flush";
  if (sender->kind == INSTANCE_HOST_INPUT) return "the host sends on it";
  if (sender->stage != receiver->stage) return "it joins two stages";
  if (receiver->key_type && instance_is_pooled(receiver)) return "each key has its own worker";
  return NULL;
}

int plan_gate_index(const Plan *plan, const Wire *wire) {
  FOR_EACH (gated, plan_receiver(plan, wire)->gated_wires)
    if (gated == wire) return gated_index;
  return -1;
}

static Place *add_place(Plan *plan, const char *name, const Stage *stage) {
  Place *place = NEW(Place);
  *place = (Place){.index = plan->places.count, .name = name, .stage = stage};
  APPEND(plan->places, place);
  return place;
}

static void add_nodes(Plan *plan) {
  const Graph *graph = plan->graph;
  FOR_EACH (stage, graph->stages) add_place(plan, stage->name, stage);
  plan->node_of = NEW_ARRAY(Node *, graph->instances.count);
  FOR_EACH (instance, graph->instances) {
    Node *node = plan->node_of[instance->index] = NEW(Node);
    node->instance = instance;
    node->place = instance->stage ? plan->places.items[instance->stage->index]
                                  : add_place(plan, instance->path, NULL);
    FOR_EACH (output, instance->outputs)
      FOR_EACH (wire, output->wires) APPEND(node->wires, wire);
  }
}

/* Senders come one at a time, so a repeat can only be the last feeder. */
static void fuse(Node *sender, Node *receiver) {
  if (receiver->feeders.count && receiver->feeders.items[receiver->feeders.count - 1] == sender)
    return;
  APPEND(receiver->feeders, sender);
  APPEND(sender->fused, receiver);
}

static void plan_calls_and_gates(Plan *plan, Node *sender) {
  FOR_EACH (wire, sender->wires) {
    if (!wire_queue_reason(wire)) fuse(sender, plan_receiver(plan, wire));
    FOR_EACH (first, wire->after)
      if (plan_gate_index(plan, first) < 0) APPEND(plan_receiver(plan, first)->gated_wires, first);
  }
}

Plan *plan_graph(Graph *graph) {
  plan_relays(graph);
  Plan *plan = NEW(Plan);
  plan->graph = graph;
  plan->channel_of = NEW_ARRAY(Channel *, graph->wires.count);
  add_nodes(plan);
  plan_ranks(plan);
  plan_loops(plan);
  FOR_EACH (node, plan->nodes) {
    APPEND(node->place->nodes, node);
    plan_calls_and_gates(plan, node);
    plan_lanes(plan, node);
  }
  return plan;
}
