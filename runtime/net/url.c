/* Reads and writes tcp://HOST:PORT, tls://HOST:PORT, udp://HOST:PORT and unix:PATH. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "transport.h"

static const char *const prefixes[] = {
    [WAKE_TCP] = "tcp://", [WAKE_TLS] = "tls://", [WAKE_UDP] = "udp://", [WAKE_UNIX] = "unix:"};

/* Each of these returns what is wrong, or NULL. */

static const char *parse_path(wake_url *url, const char *path) {
  while (strncmp(path, "//", 2) == 0) path++;
  if (!*path) return "the path is missing";
  if (strlen(path) >= sizeof(struct sockaddr_un){0}.sun_path)
    return "the path is longer than 107 bytes";
  memcpy(url->host, path, strlen(path));
  return NULL;
}

static const char *parse_port(wake_url *url, const char *text) {
  if (*text != ':' || !text[1]) return "the port is missing";
  char *end;
  unsigned long port = strtoul(text + 1, &end, 10);
  if (text[1] < '0' || text[1] > '9' || *end || port > UINT16_MAX)
    return "the port must be a number from 0 to 65535";
  url->port = (uint16_t)port;
  return NULL;
}

static const char *parse_host_and_port(wake_url *url, const char *text) {
  bool bracketed = *text == '[';
  const char *host = text + bracketed;
  size_t size = strcspn(host, bracketed ? "]" : ":");
  if (bracketed && !host[size]) return "the ] is missing";
  if (!bracketed && strchr(host, ':') != strrchr(host, ':'))
    return "an IPv6 address goes in brackets, as in [::1]:7000";
  if (!size) return "the host is missing: 127.0.0.1 is this machine, and 0.0.0.0 every interface";
  if (size >= sizeof url->host) return "the host is longer than 255 bytes";
  memcpy(url->host, host, size);
  if (strpbrk(url->host, " \t\r\n/@?#[]")) return "the host is not a name or an address";
  return parse_port(url, host + size + bracketed);
}

static const char *parse(wake_url *url, const char *text) {
  for (url->scheme = WAKE_TCP; url->scheme <= WAKE_UNIX; url->scheme++) {
    size_t size = strlen(prefixes[url->scheme]);
    if (strncmp(text, prefixes[url->scheme], size) != 0) continue;
    return (url->scheme == WAKE_UNIX ? parse_path : parse_host_and_port)(url, text + size);
  }
  return "it must start with tcp://, tls://, udp:// or unix:";
}

bool wake_url_parse(wake_url *url, wake_bytes text, wake_reason *reason) {
  char copy[400] = "";
  if (text.size) memcpy(copy, text.data, text.size < sizeof copy ? text.size : sizeof copy - 1);
  *url = (wake_url){0};
  const char *problem = text.size >= sizeof copy    ? "it is too long"
                        : strlen(copy) != text.size ? "it holds a NUL"
                                                    : parse(url, copy);
  if (!problem) return true;
  errno = EINVAL;
  return wake_because(reason, "bad URL '%s': %s", copy, problem);
}

wake_name wake_url_text(const wake_url *url) {
  wake_name name;
  const char *prefix = prefixes[url->scheme];
  if (url->scheme == WAKE_UNIX)
    snprintf(name.text, sizeof name.text, "%s%s", prefix, url->host);
  else
    snprintf(name.text, sizeof name.text, strchr(url->host, ':') ? "%s[%s]:%u" : "%s%s:%u", prefix,
             url->host, url->port);
  return name;
}
