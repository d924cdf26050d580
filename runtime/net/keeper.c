/* The keeper's role: opens a connection, reads it, emits its messages, and lets it go.
 *
 * Closing a socket with input unread resets it, which can destroy the last reply. So a connection
 * that we end is first shut, and its input is discarded until the peer closes too. */
#include <errno.h>
#include <stdlib.h>

#include "connection.h"

enum {
  /* An agent that is leaving does not wait for a peer that has all its replies to close. It waits
   * only while that peer is still writing, as a reset would keep it from reading them. */
  QUIET_TIME = 20 * WAKE_MS,
  MOST_COURTESY = 1000 * WAKE_MS
};

static void end_dial(wake_connection *connection) {
  if (!connection->dial) return;
  wake_watch_stop(&connection->keeper.socket);
  wake_dial_end(connection->dial);
  free(connection->dial);
  connection->dial = NULL;
}

void wake_keeper_free_input(wake_connection *connection) {
  const wake_codec *codec = connection->site->options.codec;
  if (codec->close) codec->close(connection->codec_state);
  wake_buffer_free(&connection->input);
  end_dial(connection);
}

static void emit_opened(wake_connection *connection, uint64_t tag) {
  const wake_address *peer = connection->dial ? &connection->dial->peer : &connection->route.peer;
  wake_name name = wake_address_text(peer);
  wake_emit_message(connection, WAKE_OPENED, wake_str(name.text), tag);
}

static void let_partner_start(wake_hub *hub, uint64_t id) {
  wake_connection *partner = wake_hub_find(hub, id);
  if (!partner) return;
  partner->awaits_partner = false;
  wake_connection_nudge(partner);
  wake_connection_unlock(partner);
}

static wake_io step_towards_open(wake_connection *connection, wake_reason *reason) {
  if (!connection->dial)
    return connection->stream.tls ? wake_tls_handshake(&connection->stream, reason) : WAKE_IO_DONE;
  wake_watch_stop(&connection->keeper.socket);
  return wake_dial_step(connection->dial, &connection->stream, reason);
}

/* No other thread touches the stream until it is open. */
static void open_up(wake_connection *connection) {
  wake_reason reason;
  wake_io result = step_towards_open(connection, &reason);
  if (result == WAKE_IO_BLOCKED) return;
  wake_connection_lock(connection);
  if (result == WAKE_IO_FAULT) wake_connection_kill(connection, reason.text, false);
  connection->opened = !connection->dead;
  connection->stream.awaits = WAKE_READ;
  connection->active_at = wake_clock();
  uint64_t tag = connection->tag, partner = connection->partner;
  wake_connection_unlock(connection);
  if (!connection->opened) return;
  emit_opened(connection, tag);
  end_dial(connection);
  let_partner_start(connection->site->hub, partner);
}

static bool is_discarding(const wake_connection *connection) {
  return connection->input_ended || (connection->closing && !connection->half_close);
}

/* A dialled connection is read however large its backlog: the peer may wait for just that. */
static bool wants_to_read(const wake_connection *connection) {
  if (!connection->opened || connection->dead) return false;
  if (is_discarding(connection)) return !connection->peer_done;
  if (connection->datagrams && !connection->dialled) return false;
  if (connection->awaits_partner || connection->pauses > 0) return false;
  return !connection->full || connection->dialled || connection->partner;
}

static void discard(wake_connection *connection) {
  ssize_t size = recv(connection->stream.fd, connection->keeper.agent->scratch, WAKE_READ_SIZE, 0);
  if (size > 0)
    connection->discarded_at = wake_clock();
  else if (size == 0 || (errno != EAGAIN && errno != EINTR))
    connection->peer_done = true;
}

static void end_reading(wake_connection *connection, wake_io result, const char *rejection,
                        const char *fault) {
  wake_connection_lock(connection);
  wake_connection_end_input(connection, rejection);
  if (result == WAKE_IO_END) connection->peer_done = true;
  if (result == WAKE_IO_FAULT) wake_connection_kill(connection, fault, false);
  wake_connection_unlock(connection);
}

/* Called with the lock, which it gives up. Returns whether all is as it was before. */
WAKE_INLINE bool read_frames(wake_connection *connection) {
  char *data = connection->keeper.agent->scratch;
  wake_reason fault, rejection;
  size_t size;
  int awaited = connection->stream.awaits;
  wake_io result = wake_stream_read(&connection->stream, data, WAKE_READ_SIZE, &size, &fault);
  if (size) connection->active_at = wake_rough_clock();
  if (result == WAKE_IO_DONE && wake_stream_has_more(&connection->stream))
    wake_role_post(&connection->keeper);
  bool awaits_the_same = connection->stream.awaits == awaited;
  uint64_t tag = connection->tag;
  wake_connection_unlock(connection);

  bool is_sound = wake_frames_take(connection, data, size, tag, &rejection) &&
                  (result != WAKE_IO_END || wake_frames_end(connection, tag, &rejection));
  if (is_sound && (result == WAKE_IO_DONE || result == WAKE_IO_BLOCKED)) return awaits_the_same;
  end_reading(connection, result, is_sound ? NULL : rejection.text, fault.text);
  return false;
}

WAKE_INLINE bool receive(wake_connection *connection) {
  wake_connection_lock(connection);
  bool reads = wants_to_read(connection);
  bool emits = reads && !is_discarding(connection);
  if (emits && !connection->datagrams) return read_frames(connection);
  if (reads && !emits) discard(connection);
  wake_connection_unlock(connection);
  if (emits) wake_peer_receive(connection);
  return emits;
}

/* A paired connection from Connect carries the replies to requests that were read. */
static void heed_stop(wake_connection *connection) {
  if (!connection->opened)
    wake_connection_kill(connection, WAKE_STOPPED, false);
  else if (!connection->dialled || !connection->partner)
    wake_connection_end_input(connection, WAKE_STOPPED);
}

static bool is_over(const wake_connection *connection) {
  return connection->input_ended ||
         (connection->closing && connection->shut && !connection->half_close);
}

/* Gives up the lock meanwhile. Even a failed handshake was a connection, to a listener. */
static void tell_of_end(wake_connection *connection) {
  wake_net *agent = connection->keeper.agent;
  connection->told = connection->input_ended = true;
  connection->active_at = wake_clock();
  uint64_t tag = connection->tag;
  wake_bytes reason = wake_str(connection->reason ? connection->reason : "");
  wake_connection_unlock(connection);
  wake_peers_remove(&agent->peers, connection, agent->node->seed);
  wake_keeper_free_input(connection);
  if (!connection->opened && !connection->dialled) emit_opened(connection, tag);
  wake_emit_message(connection, WAKE_CLOSED, reason, tag);
  agent->untold--;
  wake_connection_lock(connection);
}

static bool expects_replies(wake_net *agent) {
  return wake_hub_has_senders(agent->hub) && !(agent->left && agent->stopped_at);
}

/* A Send that cannot watch leaves the backlog to the keeper. */
static void see_to_writing(wake_connection *connection) {
  if (connection->keeper.next) return;
  wake_connection_push(connection);
  if (wake_connection_wants_to_write(connection))
    wake_writer_enlist(connection->keeper.agent, connection, false);
}

static bool is_hurried(const wake_connection *connection) {
  const wake_net *agent = connection->keeper.agent;
  return connection->told && connection->shut && (agent->left || agent->stopped_at);
}

static bool may_let_go(const wake_connection *connection) {
  if (!connection->told || !connection->shut) return false;
  if (connection->dead || connection->peer_done) return true;
  int64_t now = wake_clock();
  return is_hurried(connection) && wake_stream_is_delivered(&connection->stream) &&
         (now - connection->discarded_at > QUIET_TIME ||
          now - connection->active_at > MOST_COURTESY);
}

static void on_ready(void *role);
static void on_time(void *role);

static void watch(wake_connection *connection, int64_t deadline) {
  wake_role *role = &connection->keeper;
  int fd = connection->stream.fd;
  int events = is_discarding(connection) ? WAKE_READ : connection->stream.awaits;
  if (connection->dial) {
    fd = connection->dial->fd;
    events = connection->dial->events;
    deadline = connection->dial->retry;
  } else if (connection->opened && !wants_to_read(connection)) {
    events = 0;
  }
  int64_t soon = is_hurried(connection) ? wake_clock() + QUIET_TIME : WAKE_FOREVER;
  wake_watch_socket(role->agent->node, &role->socket, fd, events, on_ready, role);
  wake_watch_time(role->agent->node, &role->timer, LESSER(deadline, soon), on_time, role);
}

static void review(wake_connection *connection) {
  wake_net *agent = connection->keeper.agent;
  wake_connection_lock(connection);
  if (!connection->told && is_over(connection)) tell_of_end(connection);
  if (connection->told && !expects_replies(agent)) wake_connection_hang_up(connection);
  see_to_writing(connection);
  if (may_let_go(connection)) {
    agent->kept -= agent->site == connection->site;
    wake_role_end(&connection->keeper);
  } else {
    watch(connection, wake_connection_check_time(connection, agent));
  }
  wake_connection_unlock(connection);
}

/* It reads before it looks at the time, since a keeper that was held back finds old deadlines. */
void wake_keeper_serve(void *role) {
  wake_connection *connection = ((wake_role *)role)->connection;
  if (connection->keeper.agent->stopped_at) {
    wake_connection_lock(connection);
    if (!connection->told) heed_stop(connection);
    wake_connection_unlock(connection);
  }
  if (!connection->opened && !WAKE_PEEK(connection->dead)) open_up(connection);
  receive(connection);
  review(connection);
}

static void on_time(void *role) {
  wake_net *agent = ((wake_role *)role)->agent;
  wake_keeper_serve(role);
  wake_agent_tend(agent);
}

static void on_ready(void *role) {
  wake_connection *connection = ((wake_role *)role)->connection;
  if (!connection->opened || !receive(connection)) on_time(role);
}
