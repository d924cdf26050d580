/* Refuses each allocation, thread and descriptor in turn. Either every event crosses the wire, or
 * the graph fails with the cause. A receiver that cannot accept leaves its sender waiting. */
#include "scarcity.h"

#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "refusal.h"
#include "scenario.h"

static const int64_t long_time = 600 * WAKE_S;

static void take_total(void *user, uint64_t total) { *(uint64_t *)user = total; }

static bool run(const char *url, int64_t patience, wake_error *error) {
  uint64_t total = 0;
  scarcity_config config = scarcity_defaults();
  config.url = url;
  config.patience = patience;
  config.on_total = take_total;
  config.user = &total;
  scarcity *graph = scarcity_open(&config, error);
  if (graph) scarcity_wait(graph);
  if (!graph || scarcity_close(graph, error) != WAKE_OK) return false;
  CHECK_EQUAL(total, 10);
  return true;
}

/* A sender then tells of its last setback, whatever that was. */
static bool has_run_out_of_time(const char *message) {
  return strstr(message, "cannot connect to") && !strstr(message, "memory") &&
         !strstr(message, "Too many open files");
}

/* The first attempt must not time out, and on a slow machine the others must come to succeed. */
static bool attempt(void) {
  static int64_t patience;
  wake_error error;
  bool is_whole = run("unix:wire", patience ? patience : long_time, &error);
  if (!patience) patience = 10 * WAKE_MS;
  if (is_whole) return true;
  if (has_run_out_of_time(error.message))
    patience += patience / 8;
  else
    CHECK_MATCH(error.message, refusal_regex());
  return false;
}

SCENARIO(each_allocation) { CHECK(refuse_in_turn(ONE_ALLOCATION, attempt) > 20); }
SCENARIO(every_allocation_from_some_point) {
  CHECK(refuse_in_turn(EVERY_LATER_ALLOCATION, attempt) > 20);
}
SCENARIO(each_thread) { CHECK(refuse_in_turn(ONE_THREAD, attempt) >= 3); }
SCENARIO(each_descriptor) { CHECK(refuse_in_turn(EVERY_LATER_DESCRIPTOR, attempt) > 100); }

static void answer_wrongly(int listener) {
  for (int fd; (fd = accept(listener, NULL, NULL)) >= 0; close(fd)) {
    pause_ms(2);
    send(fd, "no wire here", 12, MSG_NOSIGNAL);
  }
}

static bool attempt_with_a_stranger(void) {
  wake_error error;
  CHECK(!run("unix:stranger", long_time, &error));
  if (strstr(error.message, "is not a RemoteReceive")) return true;
  CHECK_MATCH(error.message, refusal_regex());
  return false;
}

SCENARIO(a_sender_that_cannot_watch_its_socket_does_not_wait_for_its_timer) {
  struct sockaddr_un address = {AF_UNIX, "stranger"};
  int listener = socket(AF_UNIX, SOCK_STREAM, 0);
  CHECK(bind(listener, (struct sockaddr *)&address, sizeof address) == 0 && !listen(listener, 9));
  /* In a process of its own, whose descriptors are not counted. */
  if (fork() == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    answer_wrongly(listener);
    _exit(1);
  }
  CHECK(refuse_in_turn(ONE_ALLOCATION, attempt_with_a_stranger) > 20);
}
