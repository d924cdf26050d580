/* --explain: the plan in words. */
#include <wake/lane.h>

#include "writer.h"

#define PUT(...) write_text(writer, __VA_ARGS__)

static const char *plural(long long count) { return count == 1 ? "" : "s"; }

static const char *threads_of(const Stage *stage) {
  if (stage->kind == STAGE_INLINE) return "no thread, runs inside the host's send";
  if (stage->kind == STAGE_THREAD) return "1 thread";
  const char *kind = stage->ordered ? "an ordered pool" : "a pool";
  if (stage->threads->known) return format("%s of %lld threads", kind, stage->threads->number);
  return format("%s of `%s` threads", kind, stage->threads->written);
}

static void explain_options(Writer *writer, const Stage *stage) {
  static const char *const waits[] = {NULL, "spins", "yields", "sleeps at once"};
  if (waits[stage->wait]) PUT(", %s when idle", waits[stage->wait]);
  if (stage->cpu) PUT(", on cpu %s", stage->cpu->written);
  if (stage->priority) PUT(", niceness %s", stage->priority->written);
}

static const char *node_name(const Node *node) {
  const Instance *instance = node->instance;
  if (!instance->key_type) return instance->path;
  return format("%s (per %s)", instance->path, instance->key_name ? instance->key_name : "value");
}

static bool continues_chain(const Node *node) {
  return node->feeders.count == 1 && node->fused.count == 1;
}

/* A chain runs from a start or a branch to an end or a branch. */
static void explain_chains(Writer *writer, const Node *start) {
  if (!start->feeders.count && !start->fused.count) PUT("  %s\n", node_name(start));
  if (continues_chain(start)) return;
  FOR_EACH (first, start->fused) {
    const Node *node = first;
    PUT("  %s -> %s", node_name(start), node_name(node));
    while (continues_chain(node)) {
      node = node->fused.items[0];
      PUT(" -> %s", node_name(node));
    }
    PUT("  (fused)\n");
  }
}

static void explain_stage(Writer *writer, const Place *place) {
  PUT("\nstage %s: %s", place->name, threads_of(place->stage));
  explain_options(writer, place->stage);
  if (place->nodes.items[0]->instance->kind == INSTANCE_RELAY)
    PUT(", added since one queue cannot serve both of its ends");
  PUT("\n");
  FOR_EACH (node, place->nodes) explain_chains(writer, node);
}

static const char *capacity_of(const Lane *lane, const LaneReader *reader) {
  const Wire *wire = lane->wire;
  if (wire && wire->merge != MERGE_NONE) return "one merged event";
  if (wire && wire->feedback)
    return format("grows up to %s events",
                  wire->feedback_limit ? wire->feedback_limit->written : "16 million");
  const Value *capacity = reader->place->stage->capacity;
  if (!capacity)
    return format("%zu KiB of events (up to %zu MiB if they are large)", WAKE_RING_BYTES >> 10,
                  WAKE_QUEUE_BYTES >> 20);
  return format("%s event%s, if that is within %zu MiB", capacity->written,
                plural(capacity->known ? capacity->number : 2), WAKE_QUEUE_BYTES >> 20);
}

static const char *policy_of(const Wire *wire) {
  if (wire->full == FULL_WAIT) return NULL;
  const char *action =
      wire->divert ? format("goes to %s", wire->divert->to->instance->path) : "is dropped";
  if (!wire->timeout) return format("when it is full, an event %s", action);
  return format("when it stays full for %s, an event %s", wire->timeout->written, action);
}

static bool lane_borrows(const Lane *lane) {
  FOR_EACH (channel, lane->channels)
    if (channel->output->type->borrows) return true;
  return false;
}

static void explain_rings(Writer *writer, const Lane *lane, int reader_index) {
  if (reader_index) {
    PUT("  memory: none of its own, it reads the ring of %s\n", lane->readers.items[0]->name);
    return;
  }
  PUT("  memory: %s", capacity_of(lane, lane->readers.items[0]));
  if (lane_borrows(lane) && !(lane->wire && lane->wire->full == FULL_WAIT))
    PUT(", and up to %zu MiB of their bytes", WAKE_QUEUE_BYTES >> 20);
  PUT("\n");
  bool from_pool = instance_is_pooled(lane->sender->instance);
  if (from_pool || lane->sharded)
    PUT("  one for each %s\n", !lane->sharded ? "sending worker"
                               : from_pool    ? "pair of sending and receiving workers"
                                              : "receiving worker");
}

static void explain_queue(Writer *writer, const Lane *lane, int reader_index) {
  const LaneReader *reader = lane->readers.items[reader_index];
  const Wire *wire = reader->wires.items[0];
  PUT("\nqueue %s: %s\n  carries:", reader->name, wire_queue_reason(wire));
  FOR_EACH (channel, lane->channels)
    PUT("%s %s", channel_index ? "," : "", channel->output->type->spelling);
  PUT("\n");
  FOR_EACH (first, wire->after) PUT("  after: %s\n", first->to->instance->path);
  if (policy_of(wire)) PUT("  %s\n", policy_of(wire));
  explain_rings(writer, lane, reader_index);
}

static void explain_totals(Writer *writer, const Plan *plan) {
  long long threads = 0;
  Buffer unknown = {0};
  FOR_EACH (stage, plan->graph->stages) {
    if (stage->kind != STAGE_POOL)
      threads += stage->kind == STAGE_THREAD;
    else if (stage->threads->known)
      threads += stage->threads->number;
    else
      buffer_add_text(&unknown, format(" + %s", stage->threads->written));
  }
  int queues = 0;
  FOR_EACH (node, plan->nodes)
    FOR_EACH (lane, node->lanes) queues += lane->readers.count;
  PUT("graph %s: %d instance%s, %lld%s thread%s, %d queue%s\n", plan->graph->name,
      plan->nodes.count, plural(plan->nodes.count), threads, unknown.text ? unknown.text : "",
      plural(unknown.text ? 2 : threads), queues, plural(queues));
}

void emit_explain(FILE *out, const Plan *plan, const EmitOptions *options) {
  Writer writer = {out, options, 0};
  explain_totals(&writer, plan);
  FOR_EACH (place, plan->places)
    if (place->stage) explain_stage(&writer, place);
  FOR_EACH (node, plan->nodes)
    FOR_EACH (lane, node->lanes)
      for (int i = 0; i < lane->readers.count; i++) explain_queue(&writer, lane, i);
}
