/* Writing to a connection, and the role of an agent that waits for room to. */
#include <stdlib.h>

#include "connection.h"

/* A backlog is large from here, until it is down to half. */
enum { FULL_BACKLOG = 256 << 10 };

bool wake_connection_wants_to_write(const wake_connection *connection) {
  return connection->opened && !connection->shut &&
         (wake_backlog_size(connection) || (connection->closing && !connection->batches));
}

static void weigh_backlog(wake_connection *connection) {
  size_t mark = connection->site->options.max_pending / 2;
  if (mark > FULL_BACKLOG) mark = FULL_BACKLOG;
  bool full = wake_backlog_size(connection) > (connection->full ? mark / 2 : mark);
  if (full == connection->full) return;
  connection->full = full;
  wake_connection_nudge(connection);
}

void wake_connection_drop_backlog(wake_connection *connection) {
  wake_buffer_free(&connection->backlog);
  connection->backlog_sent = 0;
  weigh_backlog(connection);
}

/* After a fault, what the peer sent before it went is still read, and WAKE_CLOSED follows that. */
static void end_writing(wake_connection *connection, const char *reason) {
  if (reason && connection->datagrams) wake_connection_kill(connection, reason, false);
  wake_connection_blame(connection, reason);
  connection->shut = true;
  wake_connection_drop_backlog(connection);
  wake_connection_nudge(connection);
}

/* Returns how many bytes went. */
WAKE_INLINE size_t transmit(wake_connection *connection, wake_bytes data) {
  wake_reason reason;
  size_t written;
  wake_io result =
      connection->datagrams
          ? wake_datagrams_send(connection->stream.fd, &connection->route, data, &written, &reason)
          : wake_stream_write(&connection->stream, data, &written, &reason);
  if (written) connection->active_at = wake_rough_clock();
  if (result == WAKE_IO_FAULT) end_writing(connection, reason.text);
  return written;
}

void wake_connection_write(wake_connection *connection, wake_bytes data) {
  bool is_first = !wake_backlog_size(connection);
  size_t written = is_first && connection->opened ? transmit(connection, data) : 0;
  if (written == data.size || connection->shut) return;
  if (is_first) connection->active_at = connection->backlog_since = wake_clock();
  wake_buffer_add(&connection->backlog, data.data + written, data.size - written);
  connection->backlog_end += data.size - written;
  if (connection->backlog.failed) wake_connection_kill(connection, "out of memory", true);
  weigh_backlog(connection);
}

static void push_backlog(wake_connection *connection) {
  wake_buffer *backlog = &connection->backlog;
  size_t written = transmit(connection, (wake_bytes){backlog->data + connection->backlog_sent,
                                                     wake_backlog_size(connection)});
  if (connection->shut) return;
  connection->backlog_sent += written;
  if (connection->backlog_sent > backlog->size / 2) {
    wake_buffer_drop_front(backlog, connection->backlog_sent);
    connection->backlog_sent = 0;
  }
  weigh_backlog(connection);
  /* Another time limit applies now. */
  if (!backlog->size) wake_connection_nudge(connection);
}

/* A fault here loses nothing, and reading finds it too. */
static void shut(wake_connection *connection) {
  wake_reason reason;
  wake_io result =
      connection->datagrams ? WAKE_IO_DONE : wake_stream_shut(&connection->stream, &reason);
  if (result == WAKE_IO_BLOCKED) return;
  connection->active_at = wake_clock();
  end_writing(connection, NULL);
}

void wake_connection_push(wake_connection *connection) {
  if (connection->opened && wake_backlog_size(connection)) push_backlog(connection);
  if (!wake_backlog_size(connection) && wake_connection_wants_to_write(connection))
    shut(connection);
}

static wake_role *writer_of(const wake_connection *connection, const wake_net *agent) {
  wake_role *role = connection->roles;
  while (role && (role == &connection->keeper || role->agent != agent)) role = role->next;
  return role;
}

static void hold_graph(wake_role *role, bool holds) {
  if (holds != role->holds_graph) (holds ? wake_suspend : wake_resume)(role->agent->node);
  role->holds_graph = holds;
}

/* What a connection's fault has dropped is done with too. */
static void let_go_of_written(wake_role *role) {
  uint64_t gone = role->connection->backlog_end - wake_backlog_size(role->connection);
  wake_let_go(role->agent->node, &role->hold, gone - role->held_from);
  role->held_from = gone;
  role->held_to = GREATER(role->held_to, gone);
}

static void hold_back_unwritten(wake_role *role) {
  let_go_of_written(role);
  wake_hold_back(role->agent->node, &role->hold, role->connection->backlog_end - role->held_to);
  role->held_to = role->connection->backlog_end;
}

void wake_writer_enlist(wake_net *agent, wake_connection *connection, bool wait) {
  wake_role *role = writer_of(connection, agent);
  if (!role) {
    role = calloc(1, sizeof *role);
    if (!role) {
      wake_connection_kill(connection, "out of memory", true);
      return;
    }
    wake_role_begin(role, agent, connection);
    wake_role_post(role);
  }
  hold_back_unwritten(role);
  if (wait && connection->full) hold_graph(role, true);
}

static void on_writable(void *role) {
  wake_net *agent = ((wake_role *)role)->agent;
  wake_writer_serve(role);
  wake_agent_tend(agent);
}

void wake_writer_serve(void *argument) {
  wake_role *role = argument;
  wake_connection *connection = role->connection;
  wake_node *node = role->agent->node;
  wake_connection_lock(connection);
  wake_connection_push(connection);
  let_go_of_written(role);
  if (!connection->full) hold_graph(role, false);
  if (wake_connection_wants_to_write(connection)) {
    int64_t deadline = wake_connection_check_time(connection, role->agent);
    wake_watch_socket(node, &role->socket, connection->stream.fd, WAKE_WRITE, on_writable, role);
    wake_watch_time(node, &role->timer, deadline, on_writable, role);
  } else {
    wake_role_end(role);
    free(role);
  }
  wake_connection_unlock(connection);
}
