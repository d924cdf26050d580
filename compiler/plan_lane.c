/* Gives one sender's queued wires their lanes.
 *
 * Plain wires into one stage share a lane, which keeps their order across ports. Lanes that would
 * carry the same single output become one ring with several readers, so the event is written once.
 */
#include "plan.h"
#include "table.h"

static bool is_sharded(const Wire *wire) {
  return wire->to->instance->key_type && instance_is_pooled(wire->to->instance);
}

/* Wires with the same key share a lane. */
static const char *lane_key(const Plan *plan, const Wire *wire) {
  if (wire_has_own_queue(wire)) return format("wire %d", wire->index);
  if (is_sharded(wire)) return format("instance %d", wire->to->instance->index);
  return format("place %d", plan_receiver(plan, wire)->place->index);
}

static Lane *lane_for(const Plan *plan, Node *sender, const Wire *wire, Table *lanes) {
  const char *key = lane_key(plan, wire);
  if (table_get(lanes, key)) return table_get(lanes, key);
  LaneReader *reader = NEW(LaneReader);
  reader->place = plan_receiver(plan, wire)->place;
  Lane *lane = NEW(Lane);
  lane->sender = sender;
  lane->wire = wire_has_own_lane(wire) ? wire : NULL;
  lane->sharded = is_sharded(wire);
  APPEND(lane->readers, reader);
  APPEND(sender->lanes, lane);
  table_add(lanes, key, lane);
  return lane;
}

/* A diverted event is not one of the output's ordinary ones, and each keyed input picks its shard.
 */
static Channel *channel_for(Lane *lane, const Wire *wire) {
  const Wire *only = wire->diverted_from || lane->sharded || lane->wire ? wire : NULL;
  FOR_EACH (channel, lane->channels)
    if (channel->output == wire->from && channel->wire == only) return channel;
  Channel *channel = NEW(Channel);
  *channel = (Channel){wire->from, only, lane, lane->channels.count};
  APPEND(lane->channels, channel);
  return channel;
}

static void add_receiver(LaneReader *reader, Node *receiver) {
  int position = reader->receivers.count;
  while (position && reader->receivers.items[position - 1]->rank > receiver->rank) position--;
  if (position && reader->receivers.items[position - 1] == receiver) return;
  APPEND(reader->receivers, receiver);
  for (int i = reader->receivers.count - 1; i > position; i--)
    reader->receivers.items[i] = reader->receivers.items[i - 1];
  reader->receivers.items[position] = receiver;
}

static bool can_have_more_readers(const Lane *lane) {
  return lane->channels.count == 1 && !lane->channels.items[0]->wire &&
         !instance_is_ordered(lane->sender->instance) &&
         lane->readers.items[0]->place->stage->kind != STAGE_INLINE;
}

static Lane *find_twin(const Node *sender, int among, const Lane *lane) {
  if (!can_have_more_readers(lane)) return NULL;
  for (int i = 0; i < among; i++) {
    Lane *twin = sender->lanes.items[i];
    if (can_have_more_readers(twin) &&
        twin->channels.items[0]->output == lane->channels.items[0]->output)
      return twin;
  }
  return NULL;
}

static void join_twins(Plan *plan, Node *sender) {
  int kept = 0;
  FOR_EACH (lane, sender->lanes) {
    Lane *twin = find_twin(sender, kept, lane);
    if (!twin) {
      lane->index = kept;
      sender->lanes.items[kept++] = lane;
      continue;
    }
    LaneReader *reader = lane->readers.items[0];
    APPEND(twin->readers, reader);
    FOR_EACH (wire, reader->wires) plan->channel_of[wire->index] = twin->channels.items[0];
  }
  sender->lanes.count = kept;
}

static const char *name_reader(const Lane *lane, const LaneReader *reader) {
  if (reader->wires.count == 1) return wire_name(reader->wires.items[0]);
  Buffer name = {0};
  buffer_add_text(&name, lane->sender->instance->path);
  FOR_EACH (receiver, reader->receivers) {
    buffer_add_text(&name, receiver_index ? ", " : " -> ");
    buffer_add_text(&name, receiver->instance->path);
  }
  return name.text;
}

void plan_lanes(Plan *plan, Node *sender) {
  Table lanes = {0};
  FOR_EACH (wire, sender->wires) {
    if (!wire_queue_reason(wire)) continue;
    Lane *lane = lane_for(plan, sender, wire, &lanes);
    plan->channel_of[wire->index] = channel_for(lane, wire);
    APPEND(lane->readers.items[0]->wires, wire);
    add_receiver(lane->readers.items[0], plan_receiver(plan, wire));
  }
  join_twins(plan, sender);
  FOR_EACH (lane, sender->lanes)
    FOR_EACH (reader, lane->readers) reader->name = name_reader(lane, reader);
}
