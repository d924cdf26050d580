/* Listening sockets. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "transport.h"

static bool turn_on(int fd, int level, int option) {
  return setsockopt(fd, level, option, &(int){1}, sizeof(int)) == 0;
}

static bool set_options(int fd, const wake_address *address, wake_scheme scheme, bool reuse_port) {
  bool is_v6 = address->any.sa_family == AF_INET6;
  if (scheme == WAKE_UNIX) return true;
  /* Otherwise [::] would take IPv4 too. */
  if (is_v6 && !turn_on(fd, IPPROTO_IPV6, IPV6_V6ONLY)) return false;
  if (reuse_port && !turn_on(fd, SOL_SOCKET, SO_REUSEPORT)) return false;
  if (scheme != WAKE_UDP) return turn_on(fd, SOL_SOCKET, SO_REUSEADDR);
  /* On every interface, a reply must be told to leave from the address that the peer sent to. */
  if (is_v6)
    return !IN6_IS_ADDR_UNSPECIFIED(&address->v6.sin6_addr) ||
           turn_on(fd, IPPROTO_IPV6, IPV6_RECVPKTINFO);
  return address->v4.sin_addr.s_addr != INADDR_ANY || turn_on(fd, IPPROTO_IP, IP_PKTINFO);
}

/* A server that was killed leaves its socket behind. Any other file stays. */
static void remove_stale_socket(const wake_address *address) {
  struct stat status;
  if (lstat(address->local.sun_path, &status) != 0 || !S_ISSOCK(status.st_mode)) return;
  int probe = wake_socket_for(address, WAKE_UNIX);
  if (probe < 0) return;
  if (connect(probe, &address->any, address->size) != 0 && errno == ECONNREFUSED)
    unlink(address->local.sun_path);
  close(probe);
}

static in_port_t *port_of(wake_address *address) {
  return address->any.sa_family == AF_INET ? &address->v4.sin_port : &address->v6.sin6_port;
}

static bool note_what_was_bound(wake_binding *binding, int fd, wake_address *address) {
  if (binding->url.scheme == WAKE_UNIX) return lstat(binding->url.host, &binding->file) == 0;
  if (getsockname(fd, &address->any, &address->size) != 0) return false;
  binding->url.port = ntohs(*port_of(address));
  return true;
}

static bool bind_one(wake_binding *binding, wake_address *address, bool reuse_port) {
  wake_scheme scheme = binding->url.scheme;
  if (scheme == WAKE_UNIX)
    remove_stale_socket(address);
  else
    *port_of(address) = htons(binding->url.port);
  int fd = wake_socket_for(address, scheme);
  if (fd < 0) return false;
  if (set_options(fd, address, scheme, reuse_port) && bind(fd, &address->any, address->size) == 0 &&
      (scheme == WAKE_UDP || listen(fd, INT_MAX) == 0) &&
      note_what_was_bound(binding, fd, address)) {
    binding->fds[binding->count++] = fd;
    return true;
  }
  int saved = errno;
  close(fd);
  errno = saved;
  return false;
}

/* The system says that the address is in use, whatever lies at a Unix socket's path. */
static const char *cause_of_failure(const wake_url *url) {
  struct stat status;
  int code = errno;
  bool is_other_file = url->scheme == WAKE_UNIX && code == EADDRINUSE &&
                       lstat(url->host, &status) == 0 && !S_ISSOCK(status.st_mode);
  errno = is_other_file ? EEXIST : code;
  return is_other_file ? "the path exists, and is not a socket" : strerror(code);
}

/* A name such as localhost may have an address of a family that this machine lacks. */
bool wake_bind(wake_binding *binding, const wake_url *url, bool reuse_port, wake_reason *reason) {
  *binding = (wake_binding){.url = *url};
  wake_addresses addresses;
  if (!wake_resolve(url, &addresses, reason)) return false;
  bool failed = false;
  for (int i = 0; i < addresses.count && !failed; i++)
    failed = !bind_one(binding, &addresses.items[i], reuse_port) && errno != EADDRNOTAVAIL &&
             errno != EAFNOSUPPORT;
  if (binding->count && !failed) return true;
  wake_because(reason, "cannot listen on %s: %s", wake_url_text(url).text, cause_of_failure(url));
  wake_unbind(binding);
  return false;
}

bool wake_announce(const wake_binding *binding, int fd, wake_reason *reason) {
  return fd < 0 || dprintf(fd, "%s\n", wake_url_text(&binding->url).text) > 0 ||
         wake_because(reason, "cannot announce on descriptor %d: %s", fd, strerror(errno));
}

int wake_accept(int listener, wake_address *peer) {
  *peer = (wake_address){.size = sizeof peer->local};
  return accept4(listener, &peer->any, &peer->size, SOCK_NONBLOCK | SOCK_CLOEXEC);
}

static bool still_owns_file(const wake_binding *binding) {
  struct stat status;
  return binding->url.scheme == WAKE_UNIX && lstat(binding->url.host, &status) == 0 &&
         status.st_dev == binding->file.st_dev && status.st_ino == binding->file.st_ino;
}

void wake_unbind(wake_binding *binding) {
  int saved = errno;
  if (binding->count && still_owns_file(binding)) unlink(binding->url.host);
  while (binding->count) close(binding->fds[--binding->count]);
  errno = saved;
}
