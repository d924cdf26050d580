/* Reads and checks what users name: servers, subjects, streams and consumers. All of these end up
 * in lines of the protocol, where a space or a line end would start something else. */
#include <ctype.h>
#include <unistd.h>

#include "link.h"

static bool is_visible(const char *text, const char *forbidden) {
  for (const unsigned char *at = (const unsigned char *)text; *at; at++)
    if (*at <= ' ' || *at == 0x7f || strchr(forbidden, *at)) return false;
  return true;
}

static void undo_percents(char *text) {
  for (const char *from = text; (*text = *from); text++, from++) {
    if (*from != '%' || !isxdigit((unsigned char)from[1]) || !isxdigit((unsigned char)from[2]))
      continue;
    *text = (char)strtol((char[]){from[1], from[2], '\0'}, NULL, 16);
    from += 2;
  }
}

static char *take_identity(nats_server *server, char *text) {
  char *at = strrchr(text, '@');
  if (!at) return text;
  *at = '\0';
  server->password = text;
  server->user = strsep(&server->password, ":");
  undo_percents(server->user);
  if (server->password) undo_percents(server->password);
  return at + 1;
}

static bool is_address(const char *text) {
  const char *host_end = *text == '[' ? strchr(text, ']') : text;
  if (!host_end || !*text || *text == ':' || !is_visible(text, "/")) return false;
  const char *colon = strchr(host_end, ':');
  if (!colon) return true;
  char *end = NULL;
  long port = strtol(colon + 1, &end, 10);
  return !*end && port > 0 && port <= UINT16_MAX;
}

/* The scheme, and with it TLS, must be the same for all. */
static bool read_server(nats_servers *servers, char *url) {
  url += strspn(url, " ");
  bool secure = !strncmp(url, "tls://", strlen("tls://"));
  if (!secure && strncmp(url, "nats://", strlen("nats://")) != 0) return false;
  if (servers->count && secure != servers->secure) return false;
  servers->secure = secure;
  nats_server *server = &servers->items[servers->count++];
  server->address = take_identity(server, strstr(url, "://") + strlen("://"));
  return is_address(server->address);
}

/* A message does not quote the URL, which may hold a password. */
bool wake_nats_read_servers(nats_link *link) {
  const wake_nats_options *options = &link->options;
  nats_servers *servers = &link->servers;
  char *rest = servers->text = strdup(options->url ? options->url : "");
  servers->items = rest ? calloc(strlen(rest) / strlen("tls://") + 1, sizeof(nats_server)) : NULL;
  if (!servers->items) return REFUSE(link, ENOMEM, "out of memory");
  while (rest)
    if (!read_server(servers, strsep(&rest, ",")))
      return REFUSE(link, EINVAL,
                    "the url must be nats://HOST:PORT or tls://HOST:PORT, or several of one kind "
                    "with commas between");
  servers->current = getpid() % servers->count; /* spreads processes over the servers */
  return true;
}

bool wake_nats_check_name(nats_link *link, const char *role, const char *name) {
  if (wake_is_given(name) && strlen(name) <= LONGEST_NAME && is_visible(name, ".*>/\\\""))
    return true;
  return REFUSE(
      link, EINVAL,
      "'%.200s' cannot name a %s: use 1 to %d characters, without spaces or . * > / \\ \"",
      name ? name : "", role, LONGEST_NAME);
}

static size_t token_size(const char *subject) { return strcspn(subject, "."); }

static bool has_good_tokens(const char *token, bool wildcards) {
  for (;; token += token_size(token) + 1) {
    size_t size = token_size(token);
    bool is_wild = size == 1 && (*token == '*' || (*token == '>' && !token[1]));
    if (!size || (strcspn(token, "*>") < size && !(wildcards && is_wild))) return false;
    if (!token[size]) return true;
  }
}

bool wake_nats_check_subject(nats_link *link, const char *subject, bool wildcards) {
  if (wake_is_given(subject) && strlen(subject) <= LONGEST_SUBJECT && is_visible(subject, "\\\"") &&
      has_good_tokens(subject, wildcards))
    return true;
  return REFUSE(link, EINVAL,
                "'%.200s' is no subject: use words with dots between, up to %d characters, without "
                "spaces%s",
                subject ? subject : "", LONGEST_SUBJECT, wildcards ? "" : " or wildcards");
}

bool wake_nats_check_stream_options(nats_link *link) {
  enum { MOST_REPLICAS = 5 };
  const wake_nats_options *options = &link->options;
  if (options->replicas < 0 || options->replicas > MOST_REPLICAS)
    return REFUSE(link, EINVAL, "replicas must be from 1 to %d, or 0", MOST_REPLICAS);
  if (options->partitions < 0 || options->partitions > MOST_PARTITIONS)
    return REFUSE(link, EINVAL, "partitions must be from 1 to %d, or 0", MOST_PARTITIONS);
  return wake_nats_check_name(link, "stream", options->stream);
}

bool wake_nats_covers(const char *pattern, const char *subject) {
  for (;;) {
    size_t wanted = token_size(pattern);
    size_t size = token_size(subject);
    if (!strcmp(pattern, ">")) return true;
    bool is_any = wanted == 1 && *pattern == '*' && strcmp(subject, ">") != 0;
    if (!is_any && (wanted != size || memcmp(pattern, subject, size) != 0)) return false;
    if (!pattern[wanted] || !subject[size]) return pattern[wanted] == subject[size];
    pattern += wanted + 1;
    subject += size + 1;
  }
}

void wake_nats_subject_of(const wake_nats_options *options, int partition, char *subject) {
  if (options->partitions)
    (void)snprintf(subject, SUBJECT_ROOM, "%s.%d", options->subject, partition);
  else
    (void)snprintf(subject, SUBJECT_ROOM, "%s", options->subject);
}
