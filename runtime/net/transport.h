/* Sockets with nothing of a graph about them: URLs, listening, dialling, TLS, and I/O.
 * Every descriptor is non-blocking and closed on exec, and no call raises SIGPIPE. */
#ifndef WAKE_NET_TRANSPORT_H
#define WAKE_NET_TRANSPORT_H

#include <netinet/in.h>
#include <openssl/types.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>
#include <wake/base.h>
#include <wake/net.h>

#include "../system.h"

/* Why something failed, in words for the user. */
typedef struct {
  char text[640];
} wake_reason;

/* Sets the reason, leaves errno alone, and returns false for the caller to pass on. */
bool wake_because(wake_reason *reason, const char *pattern, ...) WAKE_PRINTF(2);

typedef enum {
  WAKE_IO_DONE,
  WAKE_IO_BLOCKED, /* call again when what it awaits is ready */
  WAKE_IO_END,     /* the peer has finished in good order */
  WAKE_IO_FAULT    /* with a reason */
} wake_io;

/* buffer.c */
/* Frees a buffer that this empties. */
void wake_buffer_drop_front(wake_buffer *buffer, size_t size);

/* url.c */
typedef enum { WAKE_TCP, WAKE_TLS, WAKE_UDP, WAKE_UNIX } wake_scheme;

typedef struct {
  wake_scheme scheme;
  char host[256]; /* without brackets; or the path of a Unix socket */
  uint16_t port;
} wake_url;

typedef struct {
  char text[280];
} wake_name;

bool wake_url_parse(wake_url *url, wake_bytes text, wake_reason *reason);
wake_name wake_url_text(const wake_url *url);

/* address.c */
typedef struct {
  socklen_t size;
  union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    struct sockaddr_un local;
  };
} wake_address;

enum { WAKE_MOST_ADDRESSES = 16 };

typedef struct {
  int count;
  wake_address items[WAKE_MOST_ADDRESSES];
} wake_addresses;

/* Never blocks. Returns false if the host is a name. */
bool wake_resolve_literal(const wake_url *url, wake_addresses *addresses);
/* May block. */
bool wake_resolve(const wake_url *url, wake_addresses *addresses, wake_reason *reason);
/* "127.0.0.1:80", "[::1]:80" or "unix:PATH". */
wake_name wake_address_text(const wake_address *address);
int wake_socket_for(const wake_address *address, wake_scheme scheme);

/* lookup.c: wake_resolve() on another thread. */
typedef struct wake_lookup wake_lookup;
wake_lookup *wake_lookup_start(const wake_url *url, wake_reason *reason);
/* Becomes readable when the result is there. */
int wake_lookup_fd(const wake_lookup *lookup);
wake_io wake_lookup_result(wake_lookup *lookup, wake_addresses *addresses, wake_reason *reason);
/* At any time, and without waiting. */
void wake_lookup_free(wake_lookup *lookup);

/* bind.c: a socket for each address of a URL's host. */
typedef struct {
  wake_url url; /* with the port that was bound */
  int count;
  int fds[WAKE_MOST_ADDRESSES];
  struct stat file; /* of a Unix socket */
} wake_binding;

bool wake_bind(wake_binding *binding, const wake_url *url, bool reuse_port, wake_reason *reason);
/* Writes the bound URL and a LF to `fd`, unless that is negative. */
bool wake_announce(const wake_binding *binding, int fd, wake_reason *reason);
/* Returns the new socket, or -1 with errno set. */
int wake_accept(int listener, wake_address *peer);
void wake_unbind(wake_binding *binding);

/* stream.c. With TLS a stream must not move, and only one thread may use it at a time. */
typedef struct {
  int fd;     /* -1 for none */
  int awaits; /* WAKE_READ or WAKE_WRITE, after a handshake or a read that was blocked */
  SSL *tls;   /* or NULL */
} wake_stream;

/* recv() and send(), but not as cancellation points, which cost two atomic operations each. */
static inline ssize_t wake_socket_read(int fd, char *data, size_t room) {
  return syscall(SYS_recvfrom, fd, data, room, 0, NULL, NULL);
}
static inline ssize_t wake_socket_write_to(int fd, const char *data, size_t size,
                                           const struct sockaddr *peer, socklen_t peer_size) {
  return syscall(SYS_sendto, fd, data, size, MSG_NOSIGNAL, peer, peer_size);
}
static inline ssize_t wake_socket_write(int fd, const char *data, size_t size) {
  return wake_socket_write_to(fd, data, size, NULL, 0);
}

/* What errno means for a read or a write. */
wake_io wake_stream_failure(const char *action, wake_reason *reason);
/* After a read that was done: whether to read again without waiting for the descriptor. */
bool wake_stream_has_more(const wake_stream *stream);
/* Tells the peer that nothing more will be written. */
wake_io wake_stream_shut(wake_stream *stream, wake_reason *reason);
/* Whether the peer's kernel has all that was written, so that a reset could lose none of it. */
bool wake_stream_is_delivered(const wake_stream *stream);
void wake_stream_close(wake_stream *stream, bool reset);

/* tls_context.c. An empty or NULL path is not given. Free the result with SSL_CTX_free(). */
typedef struct {
  const char *cert_file, *key_file, *ca_file;
} wake_tls_files;

static inline bool wake_is_given(const char *text) { return text && *text; }
void wake_tls_prepare(void); /* before any other use of OpenSSL */
bool wake_tls_files_are_given(wake_tls_files files);
SSL_CTX *wake_tls_server(wake_tls_files files, wake_reason *reason);
SSL_CTX *wake_tls_client(wake_tls_files files, wake_reason *reason);
/* The first error in OpenSSL's queue, which it empties. */
const char *wake_tls_error(void);

/* tls.c. A client gives the `name` that the server must prove, and a server NULL. */
bool wake_tls_start(wake_stream *stream, SSL_CTX *context, const char *name, wake_reason *reason);
wake_io wake_tls_handshake(wake_stream *stream, wake_reason *reason);
wake_io wake_tls_read(wake_stream *stream, char *data, size_t room, size_t *size,
                      wake_reason *reason);
wake_io wake_tls_write(wake_stream *stream, wake_bytes data, size_t *written, wake_reason *reason);
wake_io wake_tls_shut(wake_stream *stream, wake_reason *reason);

/* These two may move some bytes whatever they return. A write is done once all is written. They are
 * inlined because the processor mispredicts each return that follows a system call. */
WAKE_INLINE wake_io wake_stream_read(wake_stream *stream, char *data, size_t room, size_t *size,
                                     wake_reason *reason) {
  *size = 0;
  stream->awaits = WAKE_READ;
  if (stream->tls) return wake_tls_read(stream, data, room, size, reason);
  ssize_t count = wake_socket_read(stream->fd, data, room);
  if (count < 0) return wake_stream_failure("read", reason);
  *size = (size_t)count;
  return count ? WAKE_IO_DONE : WAKE_IO_END;
}

WAKE_INLINE wake_io wake_stream_write(wake_stream *stream, wake_bytes data, size_t *written,
                                      wake_reason *reason) {
  *written = 0;
  if (stream->tls) return wake_tls_write(stream, data, written, reason);
  ssize_t count = wake_socket_write(stream->fd, data.data, data.size);
  if (count < 0) return wake_stream_failure("write", reason);
  *written = (size_t)count;
  return *written == data.size ? WAKE_IO_DONE : WAKE_IO_BLOCKED;
}

/* dial.c: looks a name up, tries each address, and shakes hands. */
typedef struct {
  wake_url url;
  SSL_CTX *tls;            /* for tls:// */
  const char *server_name; /* if not the URL's host */
  int64_t deadline;        /* by wake_clock() */

  /* What a blocked step awaits: `events` on `fd`, if any, or the time `retry`. */
  int fd, events;
  int64_t retry;
  wake_address peer;

  wake_lookup *lookup;
  wake_addresses addresses;
  int tried;
  int64_t attempt_deadline;
} wake_dial;

/* Start with the first four fields, the rest zero, and a stream with no descriptor. A step may
 * close `fd`, so stop watching it first. */
wake_io wake_dial_step(wake_dial *dial, wake_stream *stream, wake_reason *reason);
void wake_dial_end(wake_dial *dial);

/* datagram.c */
typedef struct {
  wake_address peer; /* of size 0 on a connected socket */
  union {            /* where the peer sent to, and so expects replies from */
    struct in_pktinfo v4;
    struct in6_pktinfo v6;
  } local;
} wake_route;

enum { WAKE_INBOX_SIZE = 32, WAKE_DATAGRAM_ROOM = 65536 };

typedef struct {
  struct {
    wake_route route;
    size_t size;
    bool truncated;
  } items[WAKE_INBOX_SIZE];
  char data[WAKE_INBOX_SIZE][WAKE_DATAGRAM_ROOM];
} wake_inbox;

/* Returns how many came, or -1 with errno set. Those above `limit` bytes are truncated. */
int wake_datagrams_receive(int fd, wake_inbox *inbox, size_t limit);
/* Outgoing datagrams are kept as records in a buffer. This is a codec's wrap(). */
const char *wake_datagram_wrap(wake_buffer *out, wake_bytes frame, uint64_t tag);
wake_io wake_datagrams_send(int fd, const wake_route *route, wake_bytes records, size_t *written,
                            wake_reason *reason);

#endif
