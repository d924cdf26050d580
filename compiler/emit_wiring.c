/* What joins the instances: each stage's struct, and the functions that take and emit an event. */
#include "generator.h"

const char *place_tag(const Generator *generator, const Node *node) {
  return generator->place_tags[node->place->index];
}

/* An lvalue for the node's wake_node. A keyed instance's Selfs are in its table. */
const char *node_in_stage(const Generator *generator, const Node *node) {
  return format(node->instance->key_type ? "wake_stage->%s" : "wake_stage->%s.wake",
                prefix_of(generator, node));
}

static void emit_place(Generator *generator, const Place *place) {
  PUT("\nstruct %s {\n", generator->place_tags[place->index]);
  if (!place->stage) PUT("  wake_port port;\n");
  FOR_EACH (node, place->nodes)
    FOR_EACH (lane, node->lanes)
      PUT("  %s %s;\n", lane->sharded ? "wake_shards" : "wake_lane", lane_name(generator, lane));
  FOR_EACH (node, place->nodes) {
    const char *prefix = prefix_of(generator, node);
    if (node->instance->key_type)
      PUT("  wake_node %s;\n", prefix);
    else
      PUT("  struct %s %s;\n", prefix, prefix);
  }
  emit_probes(generator, place);
  PUT("};\n");
}

void emit_places(Generator *generator) {
  PUT("\n/* ---- What each thread of a stage owns ---- */\n");
  FOR_EACH (place, generator->plan->places) emit_place(generator, place);
}

/* Hands the event to the wire's receiver. `sender` is which worker of its stage sent it. */
void emit_delivery(Generator *generator, const Wire *wire, const char *sender, const char *indent) {
  const Node *receiver = plan_receiver(generator->plan, wire);
  const Unit *unit = unit_of(generator, receiver);
  const char *node = node_in_stage(generator, receiver);
  const char *event = event_value(wire->from->type);
  int gate = plan_gate_index(generator->plan, wire);
  if (gate >= 0) {
    const char *test = unit->can_end ? format("if (%s.status == WAKE_RUNNING) ", node) : "";
    PUT("%s%s%s.gates[%d][%s].seen++;\n", indent, test, node, gate, sender);
  }
  const char *call = format("%s_%s_%s(WAKE_MEMBER(wake_stage, %s), wake_event)", unit->prefix,
                            wire->all ? "all" : "take", wire->to->name, unit->prefix);
  if (wire->handoff) call = format("if (!%s) %s(%s)", call, wire->handoff, event);
  PUT("%s%s;\n", indent, probed(generator, wire, call));
}

static void emit_take(Generator *generator, const Node *node, const Input *input) {
  const Unit *unit = unit_of(generator, node);
  PUT("\n%s bool %s_take_%s(struct %s *self, %s) {\n",
      unit->is_out_of_line ? "WAKE_APART" : "WAKE_FUSED", unit->prefix, input->name, unit->prefix,
      event_parameter(input->type));
  if (unit->can_end)
    PUT("  if (wake_node_refuses%s(&self->wake)) return false;\n", input->marked ? "_marked" : "");
  if (node_is_flushed(node)) PUT("  self->wake.dirty = true;\n");
  PUT("  %s;\n", body_call(generator, node, input));
  if (unit->can_end) PUT("  wake_node_handled(&self->wake);\n");
  PUT("  return true;\n}\n");
}

/* Sends on a wire that has a rule for when its queue is full. */
static void emit_send_or_shed(Generator *generator, const Wire *wire) {
  const Plan *plan = generator->plan;
  const Channel *channel = plan->channel_of[wire->index];
  const char *values = format("%s.values", node_in_stage(generator, channel->lane->sender));
  const char *timeout = wire->timeout ? value_text(generator, wire->timeout, values) : NULL;
  write_at(&generator->writer, timeout ? wire->timeout->code->span : (Span){0}, "  if (",
           channel_fits(generator, channel, timeout), ") {");
  emit_send(generator, channel, "    ");
  PUT("  } else {\n    wake_lane_count_%s(%swake_stage->%s%s);\n",
      wire->divert ? "diverted" : "dropped", channel->lane->sharded ? "" : "&",
      lane_name(generator, channel->lane), channel->lane->sharded ? ".lanes" : "");
  if (!wire->divert) {
    if (wire->handoff) PUT("    %s(%s);\n", wire->handoff, event_value(wire->from->type));
  } else if (plan->channel_of[wire->divert->index]) {
    emit_send(generator, plan->channel_of[wire->divert->index], "    ");
  } else {
    emit_delivery(generator, wire->divert, "0", "    ");
  }
  PUT("  }\n");
}

static bool calls_other_code(const Plan *plan, const Output *output) {
  FOR_EACH (wire, output->wires)
    if (!plan->channel_of[wire->index] || wire->handoff || wire->merge == MERGE_FUNCTION)
      return true;
  return false;
}

/* Queues come first, so that no other stage waits for a slow handler in this one. */
static void emit_output(Generator *generator, const Node *node, const Output *output) {
  const Plan *plan = generator->plan;
  const char *prefix = prefix_of(generator, node);
  const char *tag = place_tag(generator, node);
  bool saves_errno = calls_other_code(plan, output) && node_reads_errno(generator, node);
  PUT("\n%s void %s(struct %s *self, %s) {\n", inlining_of(generator, node),
      emit_function_name(generator, output), prefix, event_parameter(output->type));
  PUT("  struct %s *wake_stage = WAKE_CONTAINER(%s, struct %s, %s);\n", tag,
      node->instance->key_type ? "self->wake.node" : "self", tag, prefix);
  if (saves_errno) PUT("  int wake_errno = errno;\n");
  FOR_EACH (lane, node->lanes) {
    FOR_EACH (channel, lane->channels) {
      if (channel->output != output || (channel->wire && channel->wire->diverted_from)) continue;
      if (lane->wire && lane->wire->full != FULL_WAIT)
        emit_send_or_shed(generator, lane->wire);
      else
        emit_send(generator, channel, "  ");
    }
  }
  FOR_EACH (wire, output->wires)
    if (!plan->channel_of[wire->index] && !wire->diverted_from)
      emit_delivery(generator, wire, "0", "  ");
  emit_probe_return(generator, node);
  if (saves_errno) PUT("  errno = wake_errno;\n");
  PUT("}\n");
}

void emit_inputs(Generator *generator, const Node *node) {
  if (node->instance->key_type)
    emit_keyed_inputs(generator, node);
  else
    FOR_EACH (input, node->instance->inputs) emit_take(generator, node, input);
}

void emit_outputs(Generator *generator, const Node *node) {
  FOR_EACH (lane, node->lanes) emit_lane(generator, lane);
  FOR_EACH (output, node->instance->outputs) emit_output(generator, node, output);
  if (!node->place->stage) emit_put(generator, node);
}
