/* The keeper's loop: connect, prepare, work, and start over after trouble.
 *
 * It reconnects by itself. libnats would give up after 60 tries, and would send what it had
 * buffered meanwhile ahead of what was lost. */
#include <stdarg.h>

#include "link.h"

static void record(nats_link *link, bool is_fatal, const char *pattern, va_list arguments) {
  char text[TEXT_ROOM];
  (void)vsnprintf(text, sizeof text, pattern, arguments);
  nats_lock(link);
  if (!link->failed) memcpy(link->trouble, text, sizeof text);
  link->failed |= is_fatal;
  if (is_fatal) wake_nats_ring(link);
  nats_unlock(link);
}

static bool start_over(nats_link *link) {
  link->prepared = false;
  link->retry_at = wake_nats_now() + RETRY_PAUSE;
  return false;
}

bool wake_nats_trouble(nats_link *link, const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  record(link, false, pattern, arguments);
  va_end(arguments);
  return start_over(link);
}

bool wake_nats_balk(nats_link *link, const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  record(link, !link->was_ready, pattern, arguments);
  va_end(arguments);
  return start_over(link);
}

bool wake_nats_fail(nats_link *link, const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  record(link, true, pattern, arguments);
  va_end(arguments);
  return false;
}

static void give_up(nats_link *link, const char *what) {
  char trouble[TEXT_ROOM];
  nats_lock(link);
  memcpy(trouble, link->trouble, sizeof trouble);
  nats_unlock(link);
  wake_nats_fail(link, "%s: %s", what, trouble);
}

static void notice_loss(nats_link *link) {
  nats_lock(link);
  bool lost = link->lost;
  nats_unlock(link);
  if (!lost) return;
  wake_nats_hang_up(link);
  wake_nats_trouble(link, "the connection to %s was lost",
                    link->servers.items[link->servers.current].address);
}

static void get_ready(nats_link *link) {
  link->prepared = (link->connection || wake_nats_dial(link)) && link->role->prepare(link);
  if (!link->prepared) return;
  nats_lock(link);
  link->was_ready = true;
  wake_nats_ring(link);
  nats_unlock(link);
}

static int64_t deadline_of(nats_link *link) {
  if (!link->was_ready) return link->first_deadline;
  return link->role->deadline ? link->role->deadline(link) : WAKE_FOREVER;
}

/* Returns when the next turn is due. */
static int64_t take_turn(nats_link *link) {
  notice_loss(link);
  if (!link->prepared && wake_nats_now() >= link->retry_at) get_ready(link);
  if (wake_nats_now() >= deadline_of(link)) {
    give_up(link, link->was_ready ? "timed out with events unconfirmed" : "timed out starting");
    return 0;
  }
  int64_t due = link->prepared ? link->role->work(link) : WAKE_FOREVER;
  return link->prepared ? due : link->retry_at;
}

static void leave(nats_link *link) {
  while (!link->role->leave(link)) {
    if (wake_nats_now() >= link->leave_by) {
      give_up(link, "cannot acknowledge the last events, so they will come again");
      return;
    }
    nats_Sleep(RETRY_PAUSE / WAKE_MS);
    notice_loss(link);
    if (!link->connection) wake_nats_dial(link);
  }
}

void *wake_nats_keep(void *context) {
  nats_link *link = context;
  pthread_setname_np(pthread_self(), "nats");
  natsStatus status = wake_nats_start_library();
  if (status != NATS_OK) {
    wake_nats_fail(link, "cannot start libnats: %s", natsStatus_GetText(status));
    return NULL;
  }
  nats_lock(link);
  while (!link->closing) {
    bool failed = link->failed;
    link->poked = false;
    nats_unlock(link);
    int64_t due = failed ? WAKE_FOREVER : take_turn(link);
    nats_lock(link);
    if (!link->poked) wake_nats_wait(link, &link->poke, due);
  }
  nats_unlock(link);
  if (link->role->leave) leave(link);
  wake_nats_hang_up(link);
  return NULL;
}
