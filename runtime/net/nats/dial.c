/* Makes a link's connection: its settings, TLS and identity. Only the keeper calls this. */
#include <openssl/ssl.h>

#include "link.h"

/* A server that has gone without a word is noticed after three pings. */
enum { PING_MS = 10000, WRITE_MS = 10000, BUFFER_BYTES = 128 << 10, ERROR_BYTES = 256 };

/* The user's files. They are read for each connection, so that they can be renewed. */
typedef struct {
  SSL_CTX *tls;
  nats_credentials credentials;
} nats_papers;

static void on_closed(natsConnection *connection, void *context) {
  (void)connection;
  nats_link *link = context;
  nats_lock(link);
  link->lost = true;
  wake_nats_poke(link);
  nats_unlock(link);
}

/* libnats shows its own buffer, which the server's next error overwrites under a lock that only its
 * calls take. So this copies until nothing has changed from one call to the next. */
__attribute__((no_sanitize("thread"))) static void copy_last_error(natsConnection *connection,
                                                                   char copy[ERROR_BYTES]) {
  for (bool changed = true; changed;) {
    const char *text = NULL;
    natsConnection_GetLastError(connection, &text);
    changed = false;
    for (int i = 0; i < ERROR_BYTES - 1 && (!i || copy[i - 1]); i++) {
      char letter = ((const volatile char *)text)[i];
      changed |= copy[i] != letter;
      copy[i] = letter;
    }
  }
}

/* The server drops what it does not permit, and only says so here. */
static void on_error(natsConnection *connection, natsSubscription *subscription, natsStatus status,
                     void *link) {
  (void)subscription;
  char text[ERROR_BYTES] = "";
  if (status != NATS_NOT_PERMITTED) return;
  copy_last_error(connection, text);
  wake_nats_fail(link, "the server refuses: %s", text);
}

static natsStatus set_basics(natsOptions *options, nats_link *link, const nats_server *server) {
  natsStatus status = natsOptions_SetURL(options, server->address);
  if (!status) status = natsOptions_SetName(options, "wake");
  if (!status) status = natsOptions_SetAllowReconnect(options, false);
  if (!status) status = natsOptions_SetNoRandomize(options, true);
  if (!status) status = natsOptions_SetIgnoreDiscoveredServers(options, true);
  if (!status) status = natsOptions_SetTimeout(options, ANSWER_MS);
  if (!status) status = natsOptions_SetWriteDeadline(options, WRITE_MS);
  if (!status) status = natsOptions_SetPingInterval(options, PING_MS);
  if (!status) status = natsOptions_SetIOBufSize(options, BUFFER_BYTES);
  if (!status) status = natsOptions_SetClosedCB(options, on_closed, link);
  return status ? status : natsOptions_SetErrorHandler(options, on_error, link);
}

static wake_tls_files tls_files_of(const wake_nats_options *options) {
  return (wake_tls_files){options->cert_file, options->key_file, options->ca_file};
}

/* libnats loads the certificate again, but would ask at the terminal for a key's passphrase. */
static bool read_papers(nats_link *link, nats_papers *papers) {
  wake_tls_files files = tls_files_of(&link->options);
  wake_reason reason;
  if (wake_tls_files_are_given(files) && !(papers->tls = wake_tls_client(files, &reason)))
    return wake_nats_balk(link, "%s", reason.text);
  return !wake_is_given(link->options.creds_file) ||
         wake_nats_read_credentials(link, &papers->credentials);
}

/* libnats would look for the brackets of an IPv6 address in the certificate. */
static natsStatus set_expected_host(natsOptions *options, const char *address) {
  char host[INET6_ADDRSTRLEN];
  if (*address != '[') return NATS_OK;
  (void)snprintf(host, sizeof host, "%.*s", (int)strcspn(address + 1, "]"), address + 1);
  return natsOptions_SetExpectedHostname(options, host);
}

/* libnats takes no notice of a URL's scheme. */
static natsStatus set_tls(natsOptions *options, const nats_link *link, const nats_server *server) {
  wake_tls_files files = tls_files_of(&link->options);
  if (!link->servers.secure && !wake_tls_files_are_given(files)) return NATS_OK;
  natsStatus status = natsOptions_SetSecure(options, true);
  if (!status) status = set_expected_host(options, server->address);
  if (status || !wake_is_given(files.cert_file)) return status;
  return natsOptions_LoadCertificatesChain(
      options, files.cert_file, wake_is_given(files.key_file) ? files.key_file : files.cert_file);
}

static natsStatus set_identity(natsOptions *options, const nats_server *server,
                               nats_credentials *credentials) {
  if (credentials->token) return wake_nats_use_credentials(options, credentials);
  if (server->password) return natsOptions_SetUserInfo(options, server->user, server->password);
  return server->user ? natsOptions_SetToken(options, server->user) : NATS_OK;
}

/* A fault of TLS may be only one server's. */
static bool have_all_refused(nats_servers *servers, natsStatus status) {
  return (status == NATS_SECURE_CONNECTION_WANTED || status == NATS_SSL_ERROR) &&
         ++servers->refusals >= servers->count;
}

/* Out of descriptors, libnats says only that there is no server, but it leaves errno. */
static void report_unreached(nats_link *link, const nats_server *server, natsStatus status) {
  int code = errno;
  bool lacks_descriptor = code == EMFILE || code == ENFILE;
  const char *reason = lacks_descriptor ? strerror(code) : wake_nats_reason(status);
  if (status == NATS_SECURE_CONNECTION_WANTED) reason = "it does not offer TLS";
  bool (*report)(nats_link *, const char *, ...) = wake_nats_trouble;
  if (lacks_descriptor || have_all_refused(&link->servers, status)) report = wake_nats_balk;
  if (status == NATS_CONNECTION_AUTH_FAILED) report = wake_nats_fail;
  report(link, "cannot connect to %s: %s", server->address, reason);
}

static bool dial_server(nats_link *link, const nats_server *server, nats_papers *papers) {
  natsOptions *options = NULL;
  natsStatus status = natsOptions_Create(&options);
  if (!status) status = set_basics(options, link, server);
  if (!status) status = set_tls(options, link, server);
  if (!status) status = set_identity(options, server, &papers->credentials);
  if (status) {
    wake_nats_balk(link, "cannot set up a connection: %s", wake_nats_reason(status));
  } else {
    errno = 0;
    status = wake_nats_connect(link, options, papers->tls);
    if (status) report_unreached(link, server, status);
  }
  natsOptions_Destroy(options);
  return !status;
}

static bool dial_next(nats_link *link) {
  nats_servers *servers = &link->servers;
  nats_papers papers = {0};
  servers->current = (servers->current + 1) % servers->count;
  bool is_connected =
      read_papers(link, &papers) && dial_server(link, &servers->items[servers->current], &papers);
  SSL_CTX_free(papers.tls);
  wake_nats_forget_credentials(&papers.credentials);
  return is_connected;
}

bool wake_nats_dial(nats_link *link) {
  if (!dial_next(link)) return false;
  size_t max_payload = (size_t)natsConnection_GetMaxPayload(link->connection);
  nats_lock(link);
  link->max_payload = max_payload;
  nats_unlock(link);
  natsStatus status =
      natsConnection_JetStream(&link->jetstream, link->connection, &(jsOptions){.Wait = ANSWER_MS});
  if (!wake_nats_check(link, status, "use JetStream")) wake_nats_hang_up(link);
  return !status;
}
