/* Receives and sends datagrams, many in a system call. */
#include <errno.h>

#include "transport.h"

enum { MOST_IN_A_SEND = 64, LARGEST_DATAGRAM = 65527 };

typedef uint16_t record_header;

typedef struct {
  _Alignas(struct cmsghdr) char bytes[CMSG_SPACE(sizeof(struct in6_pktinfo))];
} control_space;

/* Only the address is kept, so that the reply is routed as any other packet. */
static void read_local_address(struct msghdr *message, wake_route *route) {
  memset(&route->local, 0, sizeof route->local);
  const struct cmsghdr *control = CMSG_FIRSTHDR(message);
  if (!control) return;
  if (control->cmsg_level == IPPROTO_IP) {
    memcpy(&route->local.v4, CMSG_DATA(control), sizeof route->local.v4);
    route->local.v4.ipi_ifindex = 0;
  } else {
    memcpy(&route->local.v6, CMSG_DATA(control), sizeof route->local.v6);
    route->local.v6.ipi6_ifindex = 0;
    if (IN6_IS_ADDR_MULTICAST(&route->local.v6.ipi6_addr)) route->local.v6.ipi6_addr = in6addr_any;
  }
}

int wake_datagrams_receive(int fd, wake_inbox *inbox, size_t limit) {
  struct mmsghdr messages[WAKE_INBOX_SIZE];
  struct iovec parts[WAKE_INBOX_SIZE];
  control_space controls[WAKE_INBOX_SIZE];
  if (limit > WAKE_DATAGRAM_ROOM) limit = WAKE_DATAGRAM_ROOM;
  for (int i = 0; i < WAKE_INBOX_SIZE; i++) {
    parts[i] = (struct iovec){inbox->data[i], limit};
    messages[i].msg_hdr = (struct msghdr){.msg_name = &inbox->items[i].route.peer.v6,
                                          .msg_namelen = sizeof(struct sockaddr_in6),
                                          .msg_iov = &parts[i],
                                          .msg_iovlen = 1,
                                          .msg_control = &controls[i],
                                          .msg_controllen = sizeof controls[i]};
  }
  int count = recvmmsg(fd, messages, WAKE_INBOX_SIZE, 0, NULL);
  for (int i = 0; i < count; i++) {
    inbox->items[i].route.peer.size = messages[i].msg_hdr.msg_namelen;
    inbox->items[i].size = messages[i].msg_len;
    inbox->items[i].truncated = messages[i].msg_hdr.msg_flags & MSG_TRUNC;
    read_local_address(&messages[i].msg_hdr, &inbox->items[i].route);
  }
  return count < 0 && (errno == EAGAIN || errno == EINTR) ? 0 : count;
}

const char *wake_datagram_wrap(wake_buffer *out, wake_bytes frame, uint64_t tag) {
  (void)tag;
  if (frame.size > LARGEST_DATAGRAM) return "a frame is too large for a datagram";
  wake_buffer_add(out, &(record_header){(record_header)frame.size}, sizeof(record_header));
  wake_buffer_add(out, frame.data, frame.size);
  return NULL;
}

static struct msghdr envelope_for(const wake_route *route, control_space *space) {
  if (!route->peer.size) return (struct msghdr){0};
  struct msghdr envelope = {.msg_name = (void *)&route->peer.any, .msg_namelen = route->peer.size};
  if (IN6_IS_ADDR_UNSPECIFIED(&route->local.v6.ipi6_addr)) return envelope;
  bool is_v4 = route->peer.any.sa_family == AF_INET;
  size_t size = is_v4 ? sizeof route->local.v4 : sizeof route->local.v6;
  struct cmsghdr header = {.cmsg_len = CMSG_LEN(size),
                           .cmsg_level = is_v4 ? IPPROTO_IP : IPPROTO_IPV6,
                           .cmsg_type = is_v4 ? IP_PKTINFO : IPV6_PKTINFO};
  memcpy(space->bytes, &header, sizeof header);
  memcpy(space->bytes + CMSG_LEN(0), &route->local, size);
  envelope.msg_control = space;
  envelope.msg_controllen = CMSG_SPACE(size);
  return envelope;
}

/* Returns how many bytes of the records went, or -1. */
static ssize_t send_some(int fd, const struct msghdr *envelope, const char *start, size_t size) {
  struct mmsghdr messages[MOST_IN_A_SEND];
  struct iovec parts[MOST_IN_A_SEND];
  unsigned count = 0;
  for (const char *next = start; next < start + size && count < MOST_IN_A_SEND; count++) {
    record_header length;
    memcpy(&length, next, sizeof length);
    parts[count] = (struct iovec){(char *)next + sizeof length, length};
    messages[count].msg_hdr = *envelope;
    messages[count].msg_hdr.msg_iov = &parts[count];
    messages[count].msg_hdr.msg_iovlen = 1;
    next += sizeof length + length;
  }
  /* The kernel has less to copy for the plainer call. */
  int sent = count == 1 && !envelope->msg_control
                 ? wake_socket_write_to(fd, parts->iov_base, parts->iov_len, envelope->msg_name,
                                        envelope->msg_namelen) >= 0
                 : sendmmsg(fd, messages, count, MSG_NOSIGNAL);
  if (sent <= 0) return -1;
  return (char *)parts[sent - 1].iov_base + parts[sent - 1].iov_len - start;
}

wake_io wake_datagrams_send(int fd, const wake_route *route, wake_bytes records, size_t *written,
                            wake_reason *reason) {
  control_space space = {{0}};
  struct msghdr envelope = envelope_for(route, &space);
  for (*written = 0; *written < records.size;) {
    ssize_t size = send_some(fd, &envelope, records.data + *written, records.size - *written);
    if (size < 0 && (errno == EAGAIN || errno == EINTR)) return WAKE_IO_BLOCKED;
    if (size < 0) {
      wake_because(reason, "cannot send: %s", strerror(errno));
      return WAKE_IO_FAULT;
    }
    *written += (size_t)size;
  }
  return WAKE_IO_DONE;
}
