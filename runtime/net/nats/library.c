/* Keeps libnats from changing the process that it runs in, and from waiting for ever. */
#include <fcntl.h>
#include <netinet/in.h>
#include <openssl/ssl.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#include "link.h"

/* By this long after a connection is destroyed, the library's threads have let go of it. */
#define RETIREMENT (5 * WAKE_S)

typedef struct {
  SSL_CTX *trusted;
  SSL *tls;
} nats_attempt;

typedef struct nats_retired {
  struct nats_retired *next;
  SSL *tls;
  int64_t since;
} nats_retired;

static natsStatus library_status;
static _Thread_local nats_attempt *attempt; /* while this thread connects */

/* libnats has no time limit here, and can only add roots to the system's. */
static void begin_handshake(const SSL *tls, int where, int result) {
  (void)result;
  if (!(where & SSL_CB_HANDSHAKE_START) || !attempt) return;
  struct timeval limit = {.tv_sec = ANSWER_MS / 1000};
  setsockopt(SSL_get_fd(tls), SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
  setsockopt(SSL_get_fd(tls), SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
  /* Else the thread that reads would answer a closed socket with an alert, beside one that writes.
   * A stream that is cut short is a lost connection either way. */
  SSL_set_options((SSL *)tls, SSL_OP_IGNORE_UNEXPECTED_EOF);
  if (attempt->trusted)
    SSL_CTX_set1_cert_store(SSL_get_SSL_CTX(tls), SSL_CTX_get_cert_store(attempt->trusted));
  if (!attempt->tls && SSL_up_ref((SSL *)tls)) attempt->tls = (SSL *)tls;
}

/* libnats shakes hands on a blocking socket that it shows to nobody. OpenSSL tells of each new
 * session, though, and those that a keeper makes while it connects are ours. */
static void notice_session(void *tls, void *data, CRYPTO_EX_DATA *all, int index, long number,
                           void *pointer) {
  (void)data, (void)all, (void)index, (void)number, (void)pointer;
  if (attempt) SSL_set_info_callback(tls, begin_handshake);
}

/* Opening the library ignores SIGPIPE and seeds rand(), so both are put back. It would seed rand()
 * again to shuffle servers, which is why it is told not to. */
static void open_library(void) {
  static int32_t spare_random[32];
  struct sigaction on_broken_pipe;
  wake_tls_prepare();
  sigaction(SIGPIPE, NULL, &on_broken_pipe);
  char *own_random = initstate(1, (char *)spare_random, sizeof spare_random);
  library_status = nats_Open(-1);
  setstate(own_random);
  sigaction(SIGPIPE, &on_broken_pipe, NULL);
  if (SSL_get_ex_new_index(0, NULL, notice_session, NULL, NULL) < 0)
    library_status = NATS_NO_MEMORY;
}

/* The library's threads inherit the signal mask of the keeper that calls this. */
natsStatus wake_nats_start_library(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, open_library);
  return library_status;
}

static bool has_local_port(int fd, int port) {
  union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
  } address = {0};
  int type = 0;
  if (getsockname(fd, &address.any, &(socklen_t){sizeof address}) ||
      getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type}) || type != SOCK_STREAM)
    return false;
  return (address.any.sa_family == AF_INET && ntohs(address.v4.sin_port) == port) ||
         (address.any.sa_family == AF_INET6 && ntohs(address.v6.sin6_port) == port);
}

/* Its port is all that libnats tells of its socket. Others with that port are not ours to change,
 * but those of other links are closed on exec already. */
static void close_on_exec(natsConnection *connection) {
  char *host = NULL;
  int port = 0;
  if (natsConnection_GetLocalIPAndPort(connection, &host, &port) != NATS_OK) return;
  free(host);
  for (int fd = 0, most = getdtablesize(); fd < most; fd++)
    if (has_local_port(fd, port) && fcntl(fd, F_GETFD) == 0 && !fcntl(fd, F_SETFD, FD_CLOEXEC))
      return;
}

natsStatus wake_nats_connect(nats_link *link, natsOptions *options, SSL_CTX *trusted) {
  nats_attempt own = {.trusted = trusted};
  attempt = &own;
  natsStatus status = natsConnection_Connect(&link->connection, options);
  attempt = NULL;
  if (status) {
    SSL_free(own.tls);
    return status;
  }
  link->tls = own.tls;
  close_on_exec(link->connection);
  return NATS_OK;
}

/* libnats would free a session on a thread of its own, some time after the graph has closed, when
 * OpenSSL may be cleaning up at exit. So the last reference is ours, and a later keeper drops it.
 */
void wake_nats_retire_session(nats_link *link) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static nats_retired *oldest;
  if (!link->tls) return;
  int64_t now = wake_nats_now();
  pthread_mutex_lock(&lock);
  for (nats_retired *due; (due = oldest) && now - due->since > RETIREMENT; free(due)) {
    oldest = due->next;
    SSL_free(due->tls);
  }
  nats_retired **end = &oldest;
  while (*end) end = &(*end)->next;
  if ((*end = malloc(sizeof **end)))
    **end = (nats_retired){.tls = link->tls, .since = now};
  else
    SSL_free(link->tls);
  pthread_mutex_unlock(&lock);
  link->tls = NULL;
}
