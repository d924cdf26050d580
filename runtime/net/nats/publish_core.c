/* Sends to core NATS. A ping follows each run of messages, and its answer confirms them. Those that
 * it does not confirm may have arrived, so they are counted as lost and never sent again. */
#include "publisher.h"

/* The server reads a ping behind all that was sent before it. */
enum { PING_ANSWER_MS = 10000 };

static bool prepare(nats_link *link) {
  return wake_nats_check(link, natsConnection_FlushTimeout(link->connection, ANSWER_MS),
                         "reach the server");
}

/* libnats tells of a refusal on another thread, which may come after the graph has completed. */
static bool was_permitted(nats_link *link) {
  const char *text = NULL;
  return natsConnection_GetLastError(link->connection, &text) != NATS_NOT_PERMITTED ||
         wake_nats_fail(link, "the server refuses: %s", text);
}

static int64_t work(nats_link *link) {
  wake_nats_publisher *publisher = (wake_nats_publisher *)link;
  nats_lock(link);
  uint64_t end = publisher->handed;
  nats_unlock(link);
  uint64_t next = publisher->confirmed;
  if (next == end) return WAKE_FOREVER;

  natsStatus status = NATS_OK;
  for (nats_record record; next < end && !status; next++) {
    const char *body = wake_publisher_take(publisher, &record);
    status =
        natsConnection_Publish(link->connection, link->options.subject, body, (int)record.size);
  }
  if (!status) status = natsConnection_FlushTimeout(link->connection, PING_ANSWER_MS);
  if (!was_permitted(link)) return WAKE_FOREVER;
  if (!wake_nats_check(link, status, "publish")) {
    nats_lock(link);
    publisher->lost += next - publisher->confirmed;
    nats_unlock(link);
  }
  wake_publisher_confirm(publisher, next);
  return 0;
}

const nats_role wake_core_publisher_role = {.prepare = prepare,
                                            .work = work,
                                            .answer = wake_publisher_answer,
                                            .deadline = wake_publisher_deadline};
