/* Opens a connection in steps, none of which blocks. */
#include <errno.h>

#include "transport.h"

enum { FULL_BACKLOG_RETRY = 5 * WAKE_MS };

static wake_io blocked(wake_dial *dial, int fd, int events, int64_t retry) {
  dial->fd = fd;
  dial->events = events;
  dial->retry = retry;
  return WAKE_IO_BLOCKED;
}

static wake_io fault(const wake_dial *dial, const char *cause, wake_reason *reason) {
  wake_because(reason, "cannot connect to %s: %.300s", wake_url_text(&dial->url).text, cause);
  return WAKE_IO_FAULT;
}

static wake_io find_addresses(wake_dial *dial, wake_reason *reason) {
  if (!dial->lookup && wake_resolve_literal(&dial->url, &dial->addresses)) return WAKE_IO_DONE;
  wake_reason cause;
  if (!dial->lookup) dial->lookup = wake_lookup_start(&dial->url, &cause);
  if (!dial->lookup) return fault(dial, cause.text, reason);
  wake_io result = wake_lookup_result(dial->lookup, &dial->addresses, reason);
  if (result != WAKE_IO_BLOCKED)
    wake_dial_end(dial);
  else if (wake_clock() >= dial->deadline)
    return fault(dial, "the name lookup timed out", reason);
  else
    return blocked(dial, wake_lookup_fd(dial->lookup), WAKE_READ, dial->deadline);
  return result;
}

/* Each address gets its share of the time, so that a silent one leaves some for the next. */
static void begin_attempt(wake_dial *dial, wake_stream *stream) {
  int64_t now = wake_clock();
  dial->attempt_deadline = now + (dial->deadline - now) / (dial->addresses.count - dial->tried);
  dial->peer = dial->addresses.items[dial->tried++];
  stream->fd = wake_socket_for(&dial->peer, dial->url.scheme);
}

/* Calling connect() again tells how the first call went. A fault leaves its cause in errno. */
static wake_io go_on_with_attempt(wake_dial *dial, const wake_stream *stream) {
  if (stream->fd < 0) return WAKE_IO_FAULT;
  if (connect(stream->fd, &dial->peer.any, dial->peer.size) == 0 || errno == EISCONN)
    return WAKE_IO_DONE;
  bool backlog_is_full = errno == EAGAIN && dial->url.scheme == WAKE_UNIX;
  if (!backlog_is_full && errno != EINPROGRESS && errno != EALREADY) return WAKE_IO_FAULT;
  int64_t now = wake_clock();
  errno = ETIMEDOUT;
  if (now >= dial->attempt_deadline) return WAKE_IO_FAULT;
  if (backlog_is_full) return blocked(dial, -1, 0, now + FULL_BACKLOG_RETRY);
  return blocked(dial, stream->fd, WAKE_WRITE, dial->attempt_deadline);
}

static wake_io try_addresses(wake_dial *dial, wake_stream *stream, wake_reason *reason) {
  for (;;) {
    if (stream->fd < 0) begin_attempt(dial, stream);
    wake_io result = go_on_with_attempt(dial, stream);
    if (result != WAKE_IO_FAULT) return result;
    if (dial->tried == dial->addresses.count) return fault(dial, strerror(errno), reason);
    wake_stream_close(stream, false);
  }
}

static wake_io shake_hands(wake_dial *dial, wake_stream *stream, wake_reason *reason) {
  const char *name = wake_is_given(dial->server_name) ? dial->server_name : dial->url.host;
  if (!stream->tls && !wake_tls_start(stream, dial->tls, name, reason)) return WAKE_IO_FAULT;
  wake_reason cause;
  wake_io result = wake_tls_handshake(stream, &cause);
  if (result == WAKE_IO_FAULT) return fault(dial, cause.text, reason);
  if (result == WAKE_IO_DONE) return result;
  if (wake_clock() >= dial->deadline) return fault(dial, "the TLS handshake timed out", reason);
  return blocked(dial, stream->fd, stream->awaits, dial->deadline);
}

wake_io wake_dial_step(wake_dial *dial, wake_stream *stream, wake_reason *reason) {
  wake_io result = dial->addresses.count ? WAKE_IO_DONE : find_addresses(dial, reason);
  if (result == WAKE_IO_DONE && !stream->tls) result = try_addresses(dial, stream, reason);
  if (result == WAKE_IO_DONE && dial->url.scheme == WAKE_TLS)
    result = shake_hands(dial, stream, reason);
  return result;
}

void wake_dial_end(wake_dial *dial) {
  if (dial->lookup) wake_lookup_free(dial->lookup);
  dial->lookup = NULL;
}
