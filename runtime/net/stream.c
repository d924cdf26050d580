/* Reads and writes a connected stream socket, through TLS if it has that. */
#include <errno.h>
#include <linux/sockios.h>
#include <openssl/ssl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "transport.h"

wake_io wake_stream_failure(const char *action, wake_reason *reason) {
  if (errno == EAGAIN || errno == EINTR) return WAKE_IO_BLOCKED;
  wake_because(reason, "cannot %s: %s", action, strerror(errno));
  return WAKE_IO_FAULT;
}

bool wake_stream_has_more(const wake_stream *stream) {
  return stream->tls && SSL_has_pending(stream->tls);
}

/* If the peer has reset the connection meanwhile, the next read says so. */
wake_io wake_stream_shut(wake_stream *stream, wake_reason *reason) {
  wake_io result = stream->tls ? wake_tls_shut(stream, reason) : WAKE_IO_DONE;
  if (result == WAKE_IO_DONE) shutdown(stream->fd, SHUT_WR);
  return result;
}

/* The FIN counts as a byte. What is written to a Unix socket is the peer's at once. */
bool wake_stream_is_delivered(const wake_stream *stream) {
  int family = AF_UNIX, unacknowledged = 0;
  getsockopt(stream->fd, SOL_SOCKET, SO_DOMAIN, &family, &(socklen_t){sizeof family});
  if (family != AF_UNIX) ioctl(stream->fd, SIOCOUTQ, &unacknowledged);
  return unacknowledged <= 1;
}

void wake_stream_close(wake_stream *stream, bool reset) {
  static const struct linger at_once = {.l_onoff = 1};
  if (stream->tls) SSL_free(stream->tls);
  if (stream->fd >= 0) {
    if (reset) setsockopt(stream->fd, SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
    close(stream->fd);
  }
  *stream = (wake_stream){.fd = -1};
}
