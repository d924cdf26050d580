/* Refuses each allocation, thread and descriptor in turn. Either both replies come, or the graph or
 * a connection ends with the cause, or the listener turns the client away or leaves it waiting. */
#include "scarcity.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "refusal.h"
#include "scenario.h"

static scarcity_config config;
static char line[300000]; /* more than a Unix socket takes at once */
static int announced[2];
static const char *name; /* to dial in place of the bound address */
static int64_t patience; /* 0 unless the client may wait in vain */

static void hear(void *unused, Message m) {
  (void)unused;
  if (m.kind == WAKE_DATA && m.tag && wake_bytes_eq(m.data, wake_str(line))) note("reply");
  if (m.kind != WAKE_CLOSED || !m.data.size) return;
  note("closed:%.*s", (int)m.data.size, m.data.data);
  if (memmem(m.data.data, m.data.size, "time", 4)) note("waited");
}

/* Returns whether the listener turned anything away. */
static bool converse(scarcity *graph, const char *bound) {
  char url[200];
  snprintf(url, sizeof url, "%s%s", name ? name : "", name ? strrchr(bound, ':') : bound);
  scarcity_dial_send(graph, (Dial){wake_str(url), 1});
  await_note("over");
  scarcity_stop(graph);
  scarcity_wait(graph);
  return scarcity_counts(graph).refused;
}

static bool attempt(void) {
  wake_error error;
  char bound[100] = "";
  forget_notes();
  scarcity *graph = scarcity_open(&config, &error);
  if (read(announced[0], bound, sizeof bound - 1) > 0) bound[strcspn(bound, "\n")] = '\0';
  bool turned_away = graph && converse(graph, bound);
  if (!graph || scarcity_close(graph, &error) != WAKE_OK) {
    CHECK_MATCH(error.message, refusal_regex());
    return false;
  }
  /* The first attempt must not time out, and on a slow machine the others must come to succeed. */
  if (count_notes("waited")) patience += patience / 8;
  if (patience) config.patience = patience;
  if (count_notes("reply") == 2) return true;
  if (!turned_away && !(patience && count_notes("waited"))) CHECK_NOTES("closed:", refusal_regex());
  return false;
}

static int count_failures(refusal what, const char *url, size_t line_size) {
  CHECK(pipe2(announced, O_NONBLOCK) == 0);
  config = scarcity_defaults();
  config.url = url;
  config.announce = announced[1];
  config.cert = strncmp(url, "tls:", 4) ? "" : "id.pem";
  config.line = memset(line, 'x', line_size);
  config.patience = 60 * WAKE_S;
  config.on_heard = hear;
  if (what == EVERY_LATER_DESCRIPTOR || !strncmp(url, "udp:", 4)) patience = 10 * WAKE_MS;
  return refuse_in_turn(what, attempt);
}

SCENARIO(each_allocation) { CHECK(count_failures(ONE_ALLOCATION, "unix:a", sizeof line - 1) > 30); }

SCENARIO(every_allocation_from_some_point) {
  CHECK(count_failures(EVERY_LATER_ALLOCATION, "unix:b", sizeof line - 1) > 30);
}

SCENARIO(each_allocation_over_udp) {
  CHECK(count_failures(ONE_ALLOCATION, "udp://127.0.0.1:0", 10) > 30);
}

SCENARIO(each_thread) {
  name = "tcp://localhost";
  CHECK_EQUAL(count_failures(ONE_THREAD, "tcp://127.0.0.1:0", 10), 4);
}

SCENARIO(each_descriptor_over_tls) {
  CHECK(count_failures(EVERY_LATER_DESCRIPTOR, "tls://127.0.0.1:0", 10) > 100);
}
