/* The typed ends of a lane: its slot, a function that sends each kind of event, and one that drains
 * it for each reader. */
#include "generator.h"

const char *lane_name(const Generator *generator, const Lane *lane) {
  return format("%s_lane%d", prefix_of(generator, lane->sender), lane->index);
}

static bool is_tagged(const Lane *lane) { return lane->channels.count > 1; }
static bool is_merged(const Lane *lane) { return lane->wire && lane->wire->merge != MERGE_NONE; }

/* A merged slot changes after it is published, and a host input has faster paths of its own. */
bool lane_may_be_express(const Lane *lane) {
  const Stage *stage = lane->readers.items[0]->place->stage;
  return lane->readers.count == 1 && stage->kind == STAGE_THREAD && stage->wait == WAIT_SPIN &&
         !is_merged(lane) && lane->sender->place->stage;
}

/* The channel's event within `slot`. */
static const char *event_in(const Channel *channel, const char *slot) {
  return is_tagged(channel->lane) ? format("%s.as.event%d", slot, channel->tag) : slot;
}

static const char *extent_of(const Generator *generator, const Channel *channel) {
  const Type *type = channel->output->type;
  return type->borrows ? format("WAKE_EXTENT(%s, wake_event)", visitor_of(generator, type)) : "0";
}

/* The wake_lane that the event goes to, or for an `all` wire the wake_shards. */
static const char *lane_for_event(const Generator *generator, const Channel *channel) {
  const char *place = format("&wake_stage->%s", lane_name(generator, channel->lane));
  if (!channel->lane->sharded || channel->wire->all) return place;
  const Input *input = channel->wire->to;
  const char *seed = format("%s.seed", node_in_stage(generator, channel->lane->sender));
  return format(
      "wake_shard(%s, %s)", place,
      hash_of(generator, input->instance->key_type, key_of(input, event_value(input->type)), seed));
}

static bool goes_to_all_shards(const Channel *channel) {
  return channel->lane->sharded && channel->wire->all;
}

/* A C test for whether the event can be sent at once, or within `timeout` if that is not NULL. */
const char *channel_fits(const Generator *generator, const Channel *channel, const char *timeout) {
  const char *lane = lane_for_event(generator, channel);
  const char *extent = extent_of(generator, channel);
  if (goes_to_all_shards(channel))
    return format("wake_shards_fit(%s, %s, %s)", lane, extent, timeout ? timeout : "0");
  if (timeout) return format("wake_lane_fits_within(%s, %s, %s)", lane, extent, timeout);
  return format("wake_lane_fits(%s, %s)", lane, extent);
}

void emit_send(Generator *generator, const Channel *channel, const char *indent) {
  const char *name = lane_name(generator, channel->lane);
  if (goes_to_all_shards(channel))
    PUT("%sfor (uint32_t wake_i = 0; wake_i < wake_stage->%s.count; wake_i++)\n"
        "%s  %s_send%d(&wake_stage->%s.lanes[wake_i], wake_event);\n",
        indent, name, indent, name, channel->tag, name);
  else
    PUT("%s%s_send%d(%s, %s);\n", indent, name, channel->tag, lane_for_event(generator, channel),
        is_merged(channel->lane) ? event_value(channel->output->type) : "wake_event");
}

static void emit_slot(Generator *generator, const Lane *lane) {
  const char *slot = format("%s_slot", lane_name(generator, lane));
  if (!is_tagged(lane)) {
    PUT("typedef %s;\n", declaration(lane->channels.items[0]->output->type, slot));
    return;
  }
  PUT("typedef struct {\n  unsigned tag;\n  union {\n");
  FOR_EACH (channel, lane->channels)
    PUT("    %s;\n", declaration(channel->output->type, format("event%d", channel->tag)));
  PUT("  } as;\n} %s;\n", slot);
}

static const char *merged_value(const Wire *wire) {
  if (wire->merge == MERGE_SUM) return "*wake_older + wake_event";
  if (wire->merge == MERGE_OR) return "*wake_older | wake_event";
  return format("%s(*wake_older, wake_event)", wire->merge_function);
}

/* A merged event is rewritten in place, so what it borrows lives on the heap. */
static void emit_merge(Generator *generator, const Lane *lane) {
  const Type *type = lane->wire->from->type;
  PUT("  %s_slot *wake_older = wake_lane_untaken(wake_to);\n", lane_name(generator, lane));
  if (lane->wire->merge != MERGE_LAST)
    write_at(&generator->writer, lane->wire->span,
             "  if (wake_older) wake_event = ", merged_value(lane->wire), ";");
  if (type->borrows)
    PUT("  if (!WAKE_KEEP_IN(%s, wake_event)) {\n    WAKE_FORGET_IN(%s, wake_event);\n"
        "    wake_lane_fail_to_merge(wake_to, wake_older);\n    return;\n  }\n"
        "  if (wake_older) WAKE_FORGET_IN(%s, *wake_older);\n",
        visitor_of(generator, type), visitor_of(generator, type), visitor_of(generator, type));
  PUT("  if (wake_older) {\n    *wake_older = wake_event;\n    wake_lane_merged(wake_to);\n"
      "    return;\n  }\n");
}

static const char *handoff_of(const Channel *channel) {
  FOR_EACH (wire, channel->output->wires)
    if (wire->handoff) return wire->handoff;
  return NULL;
}

static void emit_give_up(Generator *generator, const Channel *channel, const char *test) {
  const char *handoff = handoff_of(channel);
  if (handoff)
    PUT("  if (%s) {\n    %s(%s);\n    return;\n  }\n", test, handoff,
        event_value(channel->output->type));
  else
    PUT("  if (%s) return;\n", test);
}

static void emit_send_function(Generator *generator, const Channel *channel) {
  const Lane *lane = channel->lane;
  const char *name = lane_name(generator, lane);
  const Type *type = channel->output->type;
  PUT("\nWAKE_INLINE void %s_send%d(wake_lane *wake_to, %s) {\n", name, channel->tag,
      is_merged(lane) ? declaration(type, "wake_event") : event_parameter(type));
  if (lane->wire && lane->wire->feedback)
    emit_give_up(generator, channel, "!wake_lane_feeds_back(wake_to)");
  if (is_merged(lane)) {
    emit_merge(generator, lane);
  } else if (type->borrows) {
    emit_give_up(generator, channel,
                 format("!wake_lane_make_space(wake_to, %s)", extent_of(generator, channel)));
    PUT("  wake_to->spare = WAKE_MOVE_TO(%s, wake_event, wake_to->spare);\n",
        visitor_of(generator, type));
  }
  PUT("  wake_seq wake_number = wake_to->%s;\n"
      "  %s_slot *wake_slot = wake_lane_slot(wake_to, wake_number, sizeof *wake_slot);\n",
      lane_may_be_express(lane) ? "express_tail" : "tail", name);
  if (is_tagged(lane)) PUT("  wake_slot->tag = %d;\n", channel->tag);
  const char *place = event_in(channel, "wake_slot[0]");
  if (is_bulky(type) && !is_merged(lane))
    PUT("  wake_store_bulky(&%s, wake_event, sizeof *wake_event);\n", place);
  else
    PUT("  %s = wake_event;\n", place);
  if (lane_may_be_express(lane))
    PUT("  wake_lane_express(wake_to, wake_number, wake_slot, sizeof *wake_slot);\n");
  PUT("  wake_lane_publish(wake_to, wake_number);\n}\n");
}

static bool is_shared(const Lane *lane, const LaneReader *reader) {
  return !lane->sharded && reader->place->stage->kind == STAGE_POOL;
}

/* A pool's slot may be reused as soon as its event begins, so there the event is always copied. */
static void emit_slot_event(Generator *generator, const LaneReader *reader,
                            const Channel *channel) {
  const Type *type = channel->output->type;
  const char *event = event_in(channel, "wake_slots[wake_i]");
  if (reader && is_shared(channel->lane, reader) && is_bulky(type)) {
    PUT("      %s = %s;\n", declaration(type, "wake_own"), event);
    event = "wake_own";
  }
  PUT("      %s;\n", event_from(type, event));
}

typedef void ChannelCode(Generator *generator, const LaneReader *reader, const Channel *channel);

/* Writes the body of a loop over slots, with each one's event in wake_event. */
static void emit_for_each_channel(Generator *generator, const Lane *lane, const LaneReader *reader,
                                  ChannelCode *emit_code) {
  FOR_EACH (channel, lane->channels) {
    PUT("%s", channel->tag ? " else " : "    ");
    if (channel->tag < lane->channels.count - 1)
      PUT("if (wake_slots[wake_i].tag == %d) ", channel->tag);
    PUT("{\n");
    emit_slot_event(generator, reader, channel);
    emit_code(generator, reader, channel);
    PUT("    }");
  }
  PUT("\n");
}

static void emit_forget(Generator *generator, const Channel *channel) {
  const Type *type = channel->output->type;
  if (type->borrows && is_merged(channel->lane))
    PUT("      WAKE_FORGET_IN(%s, wake_event);\n", visitor_of(generator, type));
}

static void emit_deliveries(Generator *generator, const LaneReader *reader,
                            const Channel *channel) {
  const Type *type = channel->output->type;
  bool is_lent = type->borrows && !is_merged(channel->lane);
  if (is_shared(channel->lane, reader)) PUT("      wake_batch_copied(wake_taken, wake_i);\n");
  if (is_lent) PUT("      WAKE_LEND(%s, wake_event);\n", visitor_of(generator, type));
  FOR_EACH (wire, reader->wires)
    if (generator->plan->channel_of[wire->index] == channel)
      emit_delivery(generator, wire, "wake_taken->sender", "      ");
  if (is_lent) PUT("      WAKE_TAKE_BACK();\n");
  emit_forget(generator, channel);
}

static bool looks_up_key(const Wire *wire) { return wire->to->instance->key_type && !wire->all; }

static const char *warmer_name(const Generator *generator, const Lane *lane, const Wire *wire) {
  return format("%s_warm%d", lane_name(generator, lane), wire->index);
}

/* A function that fetches the keys that the next few events on `wire` will look up. */
static void emit_warmer(Generator *generator, const Lane *lane, const Wire *wire) {
  const Channel *channel = generator->plan->channel_of[wire->index];
  const char *key = key_of(wire->to, event_in(channel, "wake_slots[wake_i]"));
  PUT("\nWAKE_APART void %s(wake_node *wake_owner, const %s_slot *wake_slots, size_t wake_count) "
      "{\n"
      "  uint32_t wake_hashes[WAKE_WARMED_KEYS];\n  size_t wake_n = 0;\n"
      "  for (size_t wake_i = 0; wake_i < wake_count && wake_i < WAKE_WARMED_KEYS; wake_i++)\n    ",
      warmer_name(generator, lane, wire), lane_name(generator, lane));
  if (is_tagged(lane)) PUT("if (wake_slots[wake_i].tag == %d) ", channel->tag);
  PUT("wake_hashes[wake_n++] = (uint32_t)%s;\n"
      "  if (wake_n) wake_keys_warm(&wake_owner->keys, wake_hashes, wake_n);\n}\n",
      hash_of(generator, wire->to->instance->key_type, key, "wake_owner->seed"));
}

static void emit_warming(Generator *generator, const Lane *lane, const Wire *wire) {
  const char *node = node_in_stage(generator, plan_receiver(generator->plan, wire));
  PUT("    if (wake_keys_need_warming(&%s.keys, wake_i))\n"
      "      %s(&%s, wake_slots + wake_i, wake_count - wake_i);\n",
      node, warmer_name(generator, lane, wire), node);
}

/* In a pool, the sender may refill a slot while its event is still being handled. */
static void emit_drain(Generator *generator, const Lane *lane, const LaneReader *reader,
                       int index) {
  const char *name = lane_name(generator, lane);
  FOR_EACH (wire, reader->wires)
    if (looks_up_key(wire)) emit_warmer(generator, lane, wire);
  PUT("\nstatic size_t %s_drain%d(void *wake_memory, const void *%swake_first, "
      "size_t wake_count,\n    wake_batch *wake_taken WAKE_UNUSED) {\n"
      "  struct %s *wake_stage = wake_memory;\n  const %s_slot *wake_slots = wake_first;\n"
      "  for (size_t wake_i = 0; wake_i < wake_count; wake_i++) {\n",
      name, index, is_shared(lane, reader) ? "" : "restrict ",
      generator->place_tags[reader->place->index], name);
  if (is_shared(lane, reader))
    PUT("    if (!wake_batch_begin(wake_taken, wake_i)) return wake_i;\n");
  FOR_EACH (wire, reader->wires)
    if (looks_up_key(wire)) emit_warming(generator, lane, wire);
  emit_for_each_channel(generator, lane, reader, emit_deliveries);
  FOR_EACH (receiver, reader->receivers)
    if (unit_of(generator, receiver)->can_suspend && !is_shared(lane, reader))
      PUT("    if (WAKE_UNLIKELY(wake_node_blocked(&%s))) return wake_i + 1;\n",
          node_in_stage(generator, receiver));
  PUT("  }\n  return wake_count;\n}\n");
}

bool lane_needs_discard(const Lane *lane) {
  FOR_EACH (channel, lane->channels)
    if (handoff_of(channel) || (is_merged(lane) && channel->output->type->borrows)) return true;
  return false;
}

static void emit_disposal(Generator *generator, const LaneReader *reader, const Channel *channel) {
  (void)reader;
  if (handoff_of(channel))
    PUT("      %s(%s);\n", handoff_of(channel), event_value(channel->output->type));
  emit_forget(generator, channel);
}

static void emit_discard(Generator *generator, const Lane *lane) {
  const char *name = lane_name(generator, lane);
  PUT("\nstatic void %s_discard(const void *wake_first, size_t wake_count) {\n"
      "  const %s_slot *wake_slots = wake_first;\n"
      "  for (size_t wake_i = 0; wake_i < wake_count; wake_i++) {\n",
      name, name);
  emit_for_each_channel(generator, lane, NULL, emit_disposal);
  PUT("  }\n}\n");
}

void emit_lane(Generator *generator, const Lane *lane) {
  PUT("\n");
  FOR_EACH (reader, lane->readers) PUT("/* A queue: %s */\n", reader->name);
  emit_slot(generator, lane);
  FOR_EACH (channel, lane->channels) emit_send_function(generator, channel);
  FOR_EACH (reader, lane->readers) emit_drain(generator, lane, reader, reader_index);
  if (lane_needs_discard(lane)) emit_discard(generator, lane);
}
