/* echo_load CONNECTIONS DEPTH SIZE SERVER...: starts an echo server, which prints its URL, and
 * keeps DEPTH lines of SIZE bytes in flight on each connection. It checks every byte, and reports
 * the server's CPU. */
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <sched.h>
#include <spawn.h>
#include <stdbool.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "../common/serve.h"

enum { MOST_CONNECTIONS = 1000, MOST_IN_FLIGHT = 32768, PATIENCE_MS = 20000 };

typedef struct {
  int fd;
  SSL *tls;
  size_t partial; /* bytes of a line that have come back */
} Connection;

static Connection connections[MOST_CONNECTIONS];
static char lines[2 * MOST_IN_FLIGHT];
static size_t connection_count, depth, line_size;
static int poller;
static clockid_t server_clock;

/* Left alone, the kernel now and then puts the load and the server on one core for a whole sample,
 * which halves the rate of whichever server it hits. */
static void confine_to(const cpu_set_t *allowed, int nth) {
  cpu_set_t one = {0};
  for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
    if (CPU_ISSET(cpu, allowed) && nth-- == 0) CPU_SET(cpu, &one);
  if (CPU_COUNT(&one)) sched_setaffinity(0, sizeof one, &one);
}

static void start_server(char **command, char *url, int room) {
  int ends[2];
  pid_t server;
  posix_spawn_file_actions_t actions;
  if (pipe(ends) != 0) die("no pipe");
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  if (posix_spawn(&server, command[0], &actions, NULL, command, environ)) die("no server");
  close(ends[1]);
  if (!fgets(url, room, fdopen(ends[0], "r"))) die("the server gave no URL");
  clock_getcpuclockid(server, &server_clock);
}

static void open_connection(Connection *connection, const char *url, SSL_CTX *tls) {
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  const char *colon = strrchr(url, ':');
  address.sin_port = htons((uint16_t)strtol(colon ? colon + 1 : "", NULL, 10));
  int fd = connection->fd = socket(AF_INET, url[0] == 'u' ? SOCK_DGRAM : SOCK_STREAM, 0);
  if (connect(fd, (struct sockaddr *)&address, sizeof address) != 0) die("cannot connect");
  setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
  epoll_ctl(poller, EPOLL_CTL_ADD, fd, &(struct epoll_event){EPOLLIN, {.ptr = connection}});
  if (strncmp(url, "tls", 3) != 0) return;
  connection->tls = SSL_new(tls);
  SSL_set_fd(connection->tls, fd);
  SSL_set_read_ahead(connection->tls, 1);
  if (SSL_connect(connection->tls) != 1) die("the handshake failed");
  SSL_clear_mode(connection->tls, SSL_MODE_AUTO_RETRY);
}

/* Returns how many of the `wanted` lines there were still to send. */
static uint64_t send_lines(Connection *connection, uint64_t wanted, uint64_t unsent) {
  int size = (int)(line_size * (wanted < unsent ? wanted : unsent));
  if (size && size != (connection->tls ? SSL_write(connection->tls, lines, size)
                                       : send(connection->fd, lines, (size_t)size, 0)))
    die("cannot send");
  return (uint64_t)size / line_size;
}

static uint64_t receive_lines(Connection *connection) {
  char data[MOST_IN_FLIGHT];
  uint64_t count = 0;
  do {
    ssize_t size = connection->tls ? SSL_read(connection->tls, data, sizeof data)
                                   : recv(connection->fd, data, sizeof data, 0);
    if (size < 0 && connection->tls && SSL_want_read(connection->tls)) break; /* a session ticket */
    if (size <= 0 || memcmp(data, lines + connection->partial, (size_t)size) != 0)
      die("a wrong reply");
    count += (connection->partial + (size_t)size) / line_size;
    connection->partial = (connection->partial + (size_t)size) % line_size;
  } while (connection->tls && SSL_has_pending(connection->tls));
  return count;
}

/* The clock of another process lags by up to a tick while that runs, so it is left to fall asleep.
 */
static double server_seconds(void) {
  struct timespec time;
  usleep(500);
  clock_gettime(server_clock, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static Sample run(uint64_t count) {
  uint64_t sent = 0, received = 0;
  double cpu = server_seconds();
  int64_t start = clock_ns();
  for (size_t i = 0; i < connection_count; i++)
    sent += send_lines(&connections[i], depth, count - sent);
  while (received < count) {
    struct epoll_event events[MOST_CONNECTIONS];
    int ready = epoll_wait(poller, events, MOST_CONNECTIONS, PATIENCE_MS);
    if (ready <= 0) die("a reply was lost");
    for (int i = 0; i < ready; i++) {
      uint64_t answered = receive_lines(events[i].data.ptr);
      received += answered;
      sent += send_lines(events[i].data.ptr, answered, count - sent);
    }
  }
  Sample sample = sample_since(start, received);
  report_metric("cpu_seconds", server_seconds() - cpu);
  return sample;
}

static size_t size_from(const char *text, size_t most) {
  size_t size = strtoul(text, NULL, 10);
  if (!size || size > most) die("at most 1,000 connections, with 32 KiB in flight on each");
  return size;
}

int main(int argc, char **argv) {
  if (argc < 5) die("usage: echo_load CONNECTIONS DEPTH SIZE SERVER...");
  connection_count = size_from(argv[1], MOST_CONNECTIONS);
  depth = size_from(argv[2], MOST_IN_FLIGHT);
  line_size = size_from(argv[3], MOST_IN_FLIGHT / depth);
  for (size_t i = 0; i < sizeof lines; i++)
    lines[i] = (char)((i + 1) % line_size ? '0' + i % line_size % 64 : '\n');
  char url[64];
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof allowed, &allowed);
  confine_to(&allowed, 0);
  start_server(argv + 4, url, sizeof url);
  confine_to(&allowed, CPU_COUNT(&allowed) - 1);
  poller = epoll_create1(0);
  SSL_CTX *tls = SSL_CTX_new(TLS_client_method());
  for (size_t i = 0; i < connection_count; i++) open_connection(&connections[i], url, tls);
  serve(run);
}
