/* Serves /metrics with libevent, on a thread that no stage can hold up. */
#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <netdb.h>
#include <stdlib.h>
#include <unistd.h>

#include "observe.h"

enum { QUIET_SECONDS = 30, MOST_HEADER_BYTES = 16384, LARGEST_PORT = 65535 };

struct wake_metrics_server {
  pthread_mutex_t lock;
  wake_graph *graph; /* under the lock */
  struct event_base *base;
  struct evhttp *http;
  struct event *stop;
  int bell, port;
  pthread_t thread;
  bool has_thread;
};

void wake_metrics_aim(wake_metrics_server *server, wake_graph *graph) {
  pthread_mutex_lock(&server->lock);
  server->graph = graph;
  pthread_mutex_unlock(&server->lock);
}

static bool add_metrics(wake_metrics_server *server, struct evbuffer *body) {
  pthread_mutex_lock(&server->lock);
  wake_metrics *metrics = server->graph ? wake_metrics_read(server->graph) : NULL;
  pthread_mutex_unlock(&server->lock);
  char *text = NULL;
  size_t size = 0;
  FILE *out = metrics ? open_memstream(&text, &size) : NULL;
  bool added =
      out && wake_metrics_print(metrics, out) == WAKE_OK && evbuffer_add(body, text, size) == 0;
  if (out) fclose(out);
  free(text);
  wake_metrics_free(metrics);
  return added;
}

static void answer(struct evhttp_request *request, void *server) {
  struct evbuffer *body = evhttp_request_get_output_buffer(request);
  if (!add_metrics(server, body)) {
    evhttp_send_error(request, HTTP_SERVUNAVAIL, NULL);
    return;
  }
  if (evhttp_request_get_command(request) == EVHTTP_REQ_HEAD) evbuffer_drain(body, SIZE_MAX);
  evhttp_add_header(evhttp_request_get_output_headers(request), "Content-Type",
                    "text/plain; version=0.0.4; charset=utf-8");
  evhttp_send_reply(request, HTTP_OK, "OK", NULL);
}

/* Without descriptors, accept() would fail again at once. */
static void pause_accepting(struct evconnlistener *listener, void *context) {
  (void)listener;
  (void)context;
  wake_sleep_until(wake_clock() + 50 * WAKE_MS);
}

static void leave_loop(evutil_socket_t bell, short what, void *base) {
  (void)bell;
  (void)what;
  event_base_loopbreak(base);
}

static void *serve(void *base) {
  wake_name_thread("wake-metrics");
  event_base_dispatch(base);
  return NULL;
}

/* The steps below return NULL, or else why they failed, with errno set. */

static const char *resolve(const char *address, struct addrinfo **found) {
  const char *colon = strrchr(address, ':');
  const char *port = colon ? colon + 1 : "";
  int brackets = colon && *address == '[' && colon[-1] == ']';
  int size = colon ? (int)(colon - address) - 2 * brackets : 0;
  errno = EINVAL;
  if (size <= 0 || size >= NI_MAXHOST || !*port || port[strspn(port, "0123456789")] ||
      strtol(port, NULL, 10) > LARGEST_PORT)
    return "expected HOST:PORT, such as 127.0.0.1:9100";
  char host[NI_MAXHOST];
  snprintf(host, sizeof host, "%.*s", size, address + brackets);
  int code = getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, found);
  errno = EADDRNOTAVAIL;
  return code ? gai_strerror(code) : NULL;
}

static int port_of(int fd) {
  union {
    struct sockaddr any;
    struct sockaddr_in in;
    struct sockaddr_in6 in6;
  } name = {.in6 = {0}};
  getsockname(fd, &name.any, &(socklen_t){sizeof name});
  return ntohs(name.any.sa_family == AF_INET ? name.in.sin_port : name.in6.sin6_port);
}

static const char *listen_at(wake_metrics_server *server, const struct addrinfo *places) {
  unsigned flags = LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC | LEV_OPT_REUSEABLE;
  struct evconnlistener *listener = NULL;
  for (const struct addrinfo *at = places; at && !listener; at = at->ai_next) {
    listener = evconnlistener_new_bind(server->base, NULL, NULL, flags, -1, at->ai_addr,
                                       (int)at->ai_addrlen);
    if (!listener && errno == EADDRINUSE) break;
  }
  if (!listener) return strerror(errno);
  server->port = port_of(evconnlistener_get_fd(listener));
  evconnlistener_set_error_cb(listener, pause_accepting);
  if (evhttp_bind_listener(server->http, listener)) return NULL;
  evconnlistener_free(listener);
  return strerror(errno = ENOMEM);
}

static const char *prepare(wake_metrics_server *server) {
  if ((server->bell = wake_bell_open()) < 0 ||
      !(server->base = wake_event_base_new(server->bell)) ||
      !(server->http = evhttp_new(server->base)) ||
      !(server->stop = event_new(server->base, server->bell, EV_READ, leave_loop, server->base)) ||
      event_add(server->stop, NULL) || evhttp_set_cb(server->http, "/metrics", answer, server))
    return strerror(errno);
  evhttp_set_allowed_methods(server->http, EVHTTP_REQ_GET | EVHTTP_REQ_HEAD);
  evhttp_set_timeout(server->http, QUIET_SECONDS);
  evhttp_set_max_headers_size(server->http, MOST_HEADER_BYTES);
  evhttp_set_max_body_size(server->http, 0);
  return NULL;
}

static const char *start(wake_metrics_server *server, const char *address) {
  struct addrinfo *places = NULL;
  const char *problem = resolve(address, &places);
  if (problem) return problem;
  problem = prepare(server);
  if (!problem) problem = listen_at(server, places);
  freeaddrinfo(places);
  if (problem) return problem;
  errno = wake_thread_start(&server->thread, serve, server->base);
  server->has_thread = !errno;
  return errno ? "cannot create a thread" : NULL;
}

wake_metrics_server *wake_metrics_serve(wake_graph *graph, const char *address, wake_error *error) {
  wake_metrics_server *server = malloc(sizeof *server);
  if (server) *server = (wake_metrics_server){PTHREAD_MUTEX_INITIALIZER, graph, .bell = -1};
  const char *problem = server ? start(server, address) : strerror(ENOMEM);
  if (!problem) return server;
  if (error) {
    error->code = errno;
    snprintf(error->message, sizeof error->message, "cannot serve metrics at '%s': %s", address,
             problem);
  }
  wake_metrics_stop(server);
  return NULL;
}

int wake_metrics_port(const wake_metrics_server *server) { return server->port; }

void wake_metrics_stop(wake_metrics_server *server) {
  if (!server) return;
  if (server->has_thread) {
    wake_bell_ring(server->bell);
    pthread_join(server->thread, NULL);
  }
  if (server->stop) event_free(server->stop);
  if (server->http) evhttp_free(server->http);
  if (server->base) event_base_free(server->base);
  if (server->bell >= 0) close(server->bell);
  free(server);
}
