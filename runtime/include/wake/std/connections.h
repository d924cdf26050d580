/* For the handlers of wake/net.wake: all that Listen, Connect and Send do. */
#ifndef WAKE_STD_CONNECTIONS_H
#define WAKE_STD_CONNECTIONS_H

#include <wake/base.h>
#include <wake/borrow.h>
#include <wake/net.h>

/* One instance's part in the graph's connections, on one thread. */
typedef struct wake_net wake_net;

/* Messages of one connection, which differ only in their data. */
typedef struct {
  uint64_t conn, tag;
  int kind;
  const wake_bytes *data;
  size_t count;           /* at least 1 */
  const bool *is_cut_off; /* once this is set, by any thread, the rest are not to be emitted */
} wake_net_messages;

typedef void wake_net_emit(void *self, const wake_net_messages *messages);

WAKE_INLINE bool wake_net_goes_on(const wake_net_messages *messages, size_t index) {
  return !index || (index < messages->count && !WAKE_PEEK(*messages->is_cut_off));
}

/* Frames tend to come in runs for one connection. While they are lines and fit in the room that is
 * there, Send adds them without a call. Starts as zero. */
typedef struct {
  uint64_t conn;
  char *next, *end;
  size_t lines;
} wake_net_run;

/* The parameters of Listen and Connect. */
typedef struct {
  const wake_codec *codec;
  const char *cert_file, *key_file, *ca_file, *server_name;
  size_t max_frame, max_connections, max_pending;
  int64_t linger, idle_timeout, handshake_timeout;
  bool half_close, paired, reuse_port;
  wake_net_emit *emit;
  void *self;
} wake_net_options;

/* These three fail the node and return NULL if they cannot start. */
WAKE_API wake_net *wake_net_listen(wake_node *node, const char *url, int announce,
                                   const wake_net_options *options);
WAKE_API wake_net *wake_net_connector(wake_node *node, const wake_net_options *options);
WAKE_API wake_net *wake_net_sender(wake_node *node, bool wait, wake_net_run *run);

WAKE_API void wake_net_dial(wake_net *net, wake_bytes url, uint64_t tag);
WAKE_API void wake_net_take(wake_net *net, uint64_t conn, int kind, wake_bytes data, uint64_t tag);
WAKE_API void wake_net_flush(wake_net *net);

/* For a line of the usual length, a call of memcpy() would cost more than the copy. */
WAKE_INLINE void wake_net_copy_line(char *to, wake_bytes line) {
  const size_t step = 32;
  if (line.size <= step || line.size > 4 * step) {
    wake_copy(to, line.data, line.size);
    return;
  }
  __asm__("" : "+r"(line.data)); /* as in wake_copy() */
  memcpy(to, line.data, step);
  if (line.size > 2 * step) {
    memcpy(to + step, line.data + step, step);
    memcpy(to + line.size - 2 * step, line.data + line.size - 2 * step, step);
  }
  memcpy(to + line.size - step, line.data + line.size - step, step);
}

WAKE_INLINE void wake_net_send(wake_net *net, wake_net_run *run, uint64_t conn, int kind,
                               wake_bytes data, uint64_t tag) {
  char *place = run->next;
  if (WAKE_UNLIKELY(conn != run->conn || kind != WAKE_DATA ||
                    data.size >= (size_t)(run->end - place))) {
    wake_net_take(net, conn, kind, data, tag);
    return;
  }
  run->next = place + data.size + 1;
  run->lines++;
  wake_net_copy_line(place, data);
  place[data.size] = '\n';
}

/* For `on completed` and `on error`. The node lingers until its work is done or handed on. */
WAKE_API void wake_net_finish(wake_net *net);
WAKE_API void wake_net_close(wake_net *net);

#endif
