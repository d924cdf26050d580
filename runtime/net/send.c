/* Send: gathers a batch's frames by connection, without a lock, and then writes each once.
 *
 * Replies tend to come one connection after another. For as long as they do, a connection that has
 * been left is done with, and is written early: its peer gets on sooner, and the bytes are still in
 * the cache. Once a batch returns to a connection, as a broadcast does, it and the next one wait.
 */
#include <poll.h>
#include <stdlib.h>

#include "connection.h"

enum {
  /* A batch is written early at this size, and so much more for each connection in it. */
  BATCH_SIZE = 1 << 20,
  SIZE_FOR_EACH = 2048,
  EARLY_PARCELS = 8,
  EARLY_SIZE = 8192,
  ROOM_TO_KEEP = 2 << 20,
  POLL_MILLISECONDS = 20
};

/* What the batch holds for one connection. Its buffer is used again in the next. */
typedef struct {
  uint64_t id;
  wake_connection *connection;
  const char *(*wrap)(wake_buffer *out, wake_bytes frame, uint64_t tag);
  wake_buffer out;
  size_t frames;
  bool closed, takes_lines;
} parcel;

/* When a slot's connection last had a parcel, which may have gone since. */
typedef struct {
  uint32_t batch, parcel;
} visit;

typedef struct {
  wake_net agent;
  bool wait, is_listed;
  parcel *parcels;
  size_t count, room, bytes;
  wake_net_run *run;
  parcel *running; /* which the run adds to, or NULL */
  visit *visits;   /* by slot */
  size_t slot_room;
  uint32_t batch;
  bool has_returned, had_returned; /* to a connection that it had left; in this batch, the last */
} sender;

/* Where nothing can be watched, holding back the host means blocking it. */
static void block_while_full(wake_net *agent, wake_connection *connection) {
  while (connection->full && connection->opened) {
    struct pollfd socket = {.fd = connection->stream.fd, .events = POLLOUT};
    wake_connection_unlock(connection);
    poll(&socket, 1, POLL_MILLISECONDS);
    if (!agent->stopped_at && wake_stopping(agent->node)) agent->stopped_at = wake_clock();
    wake_connection_lock(connection);
    wake_connection_push(connection);
    wake_connection_check_time(connection, agent);
  }
}

static void limit_backlog(wake_connection *connection) {
  size_t limit = connection->site->options.max_pending;
  if (wake_backlog_size(connection) <= limit) return;
  wake_reason reason;
  wake_because(&reason, "the peer's unread data passed max_pending (%zu bytes)", limit);
  wake_connection_kill(connection, reason.text, true);
}

static void post_parcel(sender *self, parcel *next) {
  wake_net *agent = &self->agent;
  wake_connection *connection = next->connection;
  wake_connection_lock(connection);
  if (next->out.size && !connection->shut)
    wake_connection_write(connection, (wake_bytes){next->out.data, next->out.size});
  if (connection->shut) WAKE_COUNT(agent->node->refused, next->frames);
  bool waits = self->wait || (connection->dialled && !connection->partner);
  if (!waits) limit_backlog(connection);
  if (waits && !agent->resident) block_while_full(agent, connection);
  connection->batches--;
  if (!wake_backlog_size(connection)) wake_connection_push(connection);
  if (wake_connection_wants_to_write(connection) && agent->resident)
    wake_writer_enlist(agent, connection, waits);
  else if (wake_connection_wants_to_write(connection))
    wake_connection_nudge(connection);
  wake_connection_unlock(connection);
}

static void post_parcels(sender *self) {
  for (size_t i = 0; i < self->count; i++) {
    wake_buffer *out = &self->parcels[i].out;
    post_parcel(self, &self->parcels[i]);
    out->size = 0;
    /* Later parcels may keep less and less, so that all together stay small. */
    if (out->failed || out->room > ROOM_TO_KEEP / (i + 1)) wake_buffer_free(out);
  }
  self->count = self->bytes = 0;
}

/* The new items are zero. */
static bool make_room(void *place, size_t *room, size_t index, size_t item_size) {
  if (index < *room) return true;
  size_t larger = index * 2 + 16;
  char *items;
  memcpy(&items, place, sizeof items);
  items = reallocarray(items, larger, item_size);
  if (!items) return false;
  memset(items + *room * item_size, 0, (larger - *room) * item_size);
  memcpy(place, &items, sizeof items);
  *room = larger;
  return true;
}

static parcel *start_parcel(sender *self, wake_connection *connection) {
  uint32_t slot = wake_slot_index(connection->id);
  if (!make_room(&self->parcels, &self->room, self->count, sizeof *self->parcels) ||
      !make_room(&self->visits, &self->slot_room, slot, sizeof *self->visits)) {
    wake_connection_kill(connection, "out of memory", true);
    return NULL;
  }
  self->visits[slot] = (visit){self->batch, (uint32_t)self->count};
  parcel *next = &self->parcels[self->count++];
  *next = (parcel){
      .id = connection->id,
      .connection = connection,
      .wrap = connection->datagrams ? wake_datagram_wrap : connection->site->options.codec->wrap,
      .out = next->out,
      .takes_lines = !connection->datagrams && connection->site->options.codec == &wake_lines_codec,
      .closed = connection->closing || connection->shut};
  connection->batches++;
  return next;
}

static bool has_waited_enough(const sender *self) {
  return (self->count >= EARLY_PARCELS || self->bytes >= EARLY_SIZE) && !self->has_returned &&
         !self->had_returned;
}

/* NULL if the connection is gone. */
static parcel *parcel_for(sender *self, uint64_t id) {
  uint32_t slot = wake_slot_index(id);
  if (slot < self->slot_room && self->visits[slot].batch == self->batch) {
    size_t index = self->visits[slot].parcel;
    bool is_there = index < self->count && self->parcels[index].id == id;
    self->has_returned |= !is_there || index + 1 < self->count;
    if (is_there) return &self->parcels[index];
  }
  if (has_waited_enough(self)) post_parcels(self);
  wake_connection *connection = wake_hub_find(self->agent.hub, id);
  if (!connection) return NULL;
  parcel *started = start_parcel(self, connection);
  wake_connection_unlock(connection);
  return started;
}

/* With a reason, at once. */
static void end_connection(parcel *last, const char *reason) {
  last->closed = true;
  wake_connection_lock(last->connection);
  if (reason)
    wake_connection_kill(last->connection, reason, true);
  else
    wake_connection_hang_up(last->connection);
  wake_connection_unlock(last->connection);
}

static void abort_connection(parcel *last, wake_bytes cause) {
  wake_reason reason;
  if (!cause.size) cause = wake_str("aborted");
  size_t size = cause.size < sizeof reason.text ? cause.size : sizeof reason.text;
  wake_because(&reason, "%.*s", (int)size, cause.data);
  end_connection(last, reason.text);
}

static void begin_run(sender *self, parcel *to) {
  self->running = to;
  *self->run = (wake_net_run){to->id, to->out.data + to->out.size, to->out.data + to->out.room, 0};
}

static void end_run(sender *self) {
  parcel *to = self->running;
  if (!to) return;
  size_t size = (size_t)(self->run->next - to->out.data);
  self->bytes += size - to->out.size;
  to->out.size = size;
  to->frames += self->run->lines;
  self->run->end = self->run->next = NULL;
  self->running = NULL;
}

static void add_frame(sender *self, parcel *to, wake_bytes frame, uint64_t tag) {
  size_t before = to->out.size;
  const char *reason = NULL;
  if (to->wrap)
    reason = to->wrap(&to->out, frame, tag);
  else
    wake_buffer_add(&to->out, frame.data, frame.size);
  to->frames++;
  if (to->out.failed) reason = "out of memory";
  if (reason) end_connection(to, reason);
  self->bytes += to->out.size - before;
  if (self->bytes > BATCH_SIZE + self->count * SIZE_FOR_EACH)
    post_parcels(self);
  else if (!reason && to->takes_lines)
    begin_run(self, to);
}

void wake_net_take(wake_net *agent, uint64_t id, int kind, wake_bytes data, uint64_t tag) {
  end_run((sender *)agent);
  if (kind == WAKE_OPENED) return;
  if (kind != WAKE_DATA && kind != WAKE_CLOSED && kind != WAKE_ABORT) {
    wake_fail(agent->node, NULL, 0, "%d is not a kind of Message", kind);
    return;
  }
  parcel *to = parcel_for((sender *)agent, id);
  if (kind == WAKE_DATA && to && !to->closed)
    add_frame((sender *)agent, to, data, tag);
  else if (kind == WAKE_DATA)
    WAKE_COUNT(agent->node->refused, 1);
  else if (to && kind == WAKE_CLOSED)
    end_connection(to, NULL);
  else if (to)
    abort_connection(to, data);
}

void wake_net_flush(wake_net *agent) {
  sender *self = (sender *)agent;
  end_run(self);
  if (!self->count) return;
  post_parcels(self);
  self->had_returned = self->has_returned;
  self->has_returned = false;
  self->batch++;
}

static void stop_sending(wake_net *agent) {
  sender *self = (sender *)agent;
  if (!self->is_listed) return;
  self->is_listed = false;
  wake_net_flush(agent);
  wake_hub_remove_sender(agent);
  for (size_t i = 0; i < self->room; i++) wake_buffer_free(&self->parcels[i].out);
  free(self->parcels);
  free(self->visits);
}

wake_net *wake_net_sender(wake_node *node, bool wait, wake_net_run *run) {
  sender *self = (sender *)wake_agent_new(node, sizeof *self, NULL);
  if (!self) return NULL;
  self->wait = wait;
  self->run = run;
  self->is_listed = true;
  self->agent.resident = wake_can_watch(node);
  self->agent.finish = stop_sending;
  wake_hub_add_sender(&self->agent);
  return &self->agent;
}
