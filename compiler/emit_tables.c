/* The constant tables that describe the graph to the runtime. See wake/tables.h. */
#include "generator.h"

static void emit_ranks(Generator *generator, const char *field, Node *const *nodes, int count) {
  if (!count) return;
  PUT(",\n   .%s = {%d, (const int[]){", field, count);
  for (int i = 0; i < count; i++) PUT("%s%d", !i ? "" : i % 16 ? ", " : ",\n     ", nodes[i]->rank);
  PUT("}}");
}

static void emit_gates(Generator *generator, const Wire *wire) {
  if (!wire->after.count) return;
  PUT(",\n   .gate_count = %d, .gates = (const wake_gate_def[]){", wire->after.count);
  FOR_EACH (first, wire->after)
    PUT("{%d, %d}, ", plan_receiver(generator->plan, first)->rank,
        plan_gate_index(generator->plan, first));
  PUT("}");
}

static void emit_readers(Generator *generator, const Lane *lane) {
  const char *name = lane_name(generator, lane);
  bool discards = lane_needs_discard(lane);
  PUT("static const wake_reader_def %s_readers[] = {\n", name);
  FOR_EACH (reader, lane->readers) {
    PUT("  {.name = %s, .drain = %s_drain%d", c_string(reader->name), name, reader_index);
    if (discards) PUT(", .discard = %s_discard", name);
    emit_ranks(generator, "receivers", reader->receivers.items, reader->receivers.count);
    emit_gates(generator, reader->wires.items[0]);
    PUT("},\n");
  }
  PUT("};\n");
  if (lane->wire && lane->wire->feedback_limit)
    emit_number_function(generator, format("%s_limit", name), lane->wire->feedback_limit);
}

static void emit_lane_def(Generator *generator, const Lane *lane) {
  const char *name = lane_name(generator, lane);
  const Wire *wire = lane->wire;
  PUT("  {.offset = offsetof(struct %s, %s),\n"
      "   .slot_size = sizeof(%s_slot), .slot_alignment = _Alignof(%s_slot),\n"
      "   .readers = %s_readers, .reader_count = %d",
      place_tag(generator, lane->sender), name, name, name, name, lane->readers.count);
  if (lane_may_be_express(lane)) PUT(", .is_express = WAKE_IS_EXPRESS(%s_slot)", name);
  if (lane->sharded) PUT(", .sharded = true");
  if (wire && wire->feedback) PUT(", .kind = WAKE_LANE_FEEDBACK");
  if (wire && wire->feedback_limit) PUT(", .feedback_limit = %s_limit", name);
  if (wire && wire->merge != MERGE_NONE) PUT(", .kind = WAKE_LANE_MERGED");
  if (wire && wire->full != FULL_WAIT) PUT(", .is_lossy = true");
  PUT("},\n");
}

static void emit_lanes(Generator *generator, const Node *node) {
  if (!node->lanes.count) return;
  FOR_EACH (lane, node->lanes) emit_readers(generator, lane);
  PUT("static const wake_lane_def %s_lanes[] = {\n", prefix_of(generator, node));
  FOR_EACH (lane, node->lanes) emit_lane_def(generator, lane);
  PUT("};\n");
}

static void emit_triggers(Generator *generator, const Node *node, bool watches) {
  const char *prefix = prefix_of(generator, node);
  int count = 0;
  FOR_EACH (trigger, node->instance->triggers) {
    if ((trigger->kind == TRIGGER_WATCH) != watches) continue;
    if (!count++)
      PUT(",\n   .%s[]){", watches ? "watches = (const size_t" : "alarms = (const wake_alarm_def");
    const char *name = trigger_name(node->instance, trigger_index);
    const char *offset = format("offsetof(struct %s, wake_%s)", prefix, name);
    const char *period = trigger->period ? format("%s_period_%d", prefix, trigger_index) : "NULL";
    if (watches)
      PUT("\n     %s,", offset);
    else
      PUT("\n     {%s, %s_%s, %s},", offset, prefix, name, period);
  }
  if (count) PUT("},\n   .%s_count = %d", watches ? "watch" : "alarm", count);
}

static void emit_gate_senders(Generator *generator, const Node *node) {
  LIST(Node) senders = {0};
  FOR_EACH (wire, node->gated_wires) APPEND(senders, plan_sender(generator->plan, wire));
  emit_ranks(generator, "gate_senders", senders.items, senders.count);
}

static void emit_instance(Generator *generator, const Node *node) {
  const Instance *instance = node->instance;
  const char *prefix = prefix_of(generator, node);
  Span span = instance_declared_at(instance);
  PUT("  {.name = %s, .handler = %s, .file = %s, .line = %d,\n"
      "   .stage = %d, .offset = offsetof(struct %s, %s)",
      c_string(instance->path), c_string(instance->handler), c_string(span.file->name),
      span_line(span), node->place->index, place_tag(generator, node), prefix);
  if (!instance->inputs.count) PUT(", .source = true");
  if (node->loop) PUT(", .loop = %d", node->loop);
  if (instance->key_type)
    PUT(",\n   .key_size = sizeof(struct %s), .key_alignment = _Alignof(struct %s)", prefix,
        prefix);
  if (has_init(instance)) PUT(",\n   .init = %s_init", prefix);
  for (Hook hook = 0; hook < HOOK_COUNT; hook++)
    if (instance->hooks[hook])
      PUT(",\n   .%s = %s_on_%s", hook_name(hook), prefix, hook_name(hook));
  emit_triggers(generator, node, false);
  emit_triggers(generator, node, true);
  emit_ranks(generator, "fused", node->fused.items, node->fused.count);
  emit_ranks(generator, "feeders", node->feeders.items, node->feeders.count);
  emit_gate_senders(generator, node);
  emit_observed_fields(generator, node);
  if (node->lanes.count)
    PUT(",\n   .lanes = %s_lanes, .lane_count = %d", prefix, node->lanes.count);
  PUT("},\n");
}

enum { OPTION_COUNT = 4 };
static const char *const option_names[OPTION_COUNT] = {"threads", "capacity", "cpu", "priority"};

static const Value *option_of(const Stage *stage, int option) {
  if (!stage) return NULL;
  const Value *values[OPTION_COUNT] = {stage->kind == STAGE_POOL ? stage->threads : NULL,
                                       stage->capacity, stage->cpu, stage->priority};
  return values[option];
}

static const char *option_function(const Generator *generator, const Place *place, int option) {
  return format("%s_%s", generator->place_tags[place->index], option_names[option]);
}

static void emit_host_fields(Generator *generator, const Node *input) {
  PUT(",\n   .kind = WAKE_STAGE_HOST, .put = %s_put, .event_size = sizeof(%s)",
      prefix_of(generator, input), input->instance->outputs.items[0]->type->c_name);
  if (input_can_wait_inside(input)) PUT(",\n   .has_timeout = true");
  if (input_is_simple(input)) PUT(",\n   .is_simple = true");
  if (input_feeds_inline(input)) PUT(",\n   .feeds_inline = true");
  if (input_has_private_senders(input)) PUT(",\n   .has_private_senders = true");
}

static void emit_stage(Generator *generator, const Place *place) {
  static const char *const kinds[] = {"THREAD", "POOL", "INLINE"};
  static const char *const waits[] = {"ADAPTIVE", "SPIN", "YIELD", "SLEEP"};
  const char *tag = generator->place_tags[place->index];
  const Stage *stage = place->stage;
  PUT("  {.name = %s, .size = sizeof(struct %s), .alignment = _Alignof(struct %s)",
      c_string(place->name), tag, tag);
  if (!stage)
    emit_host_fields(generator, place->nodes.items[0]);
  else
    PUT(",\n   .kind = WAKE_STAGE_%s, .wait = WAKE_WAIT_%s%s", kinds[stage->kind],
        waits[stage->wait], stage->ordered ? ", .ordered = true" : "");
  for (int i = 0; i < OPTION_COUNT; i++)
    if (option_of(stage, i))
      PUT(",\n   .%s = %s", option_names[i], option_function(generator, place, i));
  emit_ranks(generator, "instances", place->nodes.items, place->nodes.count);
  PUT("},\n");
}

static void emit_graph(Generator *generator) {
  const Plan *plan = generator->plan;
  const char *name = generator->name;
  PUT("\nstatic const wake_graph_def %s_table = {\n  .abi = WAKE_ABI, .name = %s, .file = %s,\n",
      name, c_string(name), c_string(generator->graph->file->name));
  PUT("  .values_size = sizeof(struct %s_values), .values_alignment = _Alignof(struct %s_values),\n"
      "  .config_offset = offsetof(struct %s_values, wake_config), .config_size = "
      "sizeof(%s_config),\n"
      "  .init = %s_values_init, .bind = %s_values_bind,\n",
      name, name, name, name, name, name);
  if (generator->graph->on_start) PUT("  .start = %s_values_start,\n", name);
  if (generator->graph->on_close) PUT("  .close = %s_values_close,\n", name);
  if (plan->nodes.count)
    PUT("  .instances = %s_table_instances, .instance_count = %d,\n"
        "  .stages = %s_table_stages, .stage_count = %d,\n",
        name, plan->nodes.count, name, plan->places.count);
  if (generator->writer.options->profile) PUT("  .profile = &%s_table_profile,\n", name);
  PUT("  .loop_count = %d,\n};\n", plan->loop_count);
}

void emit_tables(Generator *generator) {
  const Plan *plan = generator->plan;
  PUT("\n/* ---- The graph, for the runtime ---- */\n\n");
  FOR_EACH (node, plan->nodes) emit_lanes(generator, node);
  FOR_EACH (place, plan->places)
    for (int i = 0; i < OPTION_COUNT; i++)
      if (option_of(place->stage, i))
        emit_number_function(generator, option_function(generator, place, i),
                             option_of(place->stage, i));
  if (plan->nodes.count) {
    PUT("\nstatic const wake_instance_def %s_table_instances[] = {\n", generator->name);
    FOR_EACH (node, plan->nodes) emit_instance(generator, node);
    PUT("};\n\nstatic const wake_stage_def %s_table_stages[] = {\n", generator->name);
    FOR_EACH (place, plan->places) emit_stage(generator, place);
    PUT("};\n");
  }
  emit_profile_table(generator);
  emit_graph(generator);
}
