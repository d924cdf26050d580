/* Messages that wait for their source to emit them, or to be acknowledged. */
#include "inbox.h"

/* A batch ends after this long, so that a slow graph flushes and acknowledges as it goes. */
#define BATCH_TIME (5 * WAKE_MS)

enum { MOST_PENDING = 1 << 24 };

bool wake_inbox_init(nats_inbox *inbox) {
  nats_link *link = &inbox->link;
  if (!link->options.max_pending || link->options.max_pending > MOST_PENDING)
    return REFUSE(link, EINVAL, "max_pending must be from 1 to %d", MOST_PENDING);
  if (link->options.idle_timeout < 0)
    return REFUSE(link, EINVAL, "idle_timeout must not be negative");
  inbox->ring = calloc(link->options.max_pending, sizeof(natsMsg *));
  inbox->event = malloc(link->options.schema->size + 1);
  return (inbox->ring && inbox->event) || REFUSE(link, ENOMEM, "out of memory");
}

bool wake_inbox_add(nats_inbox *inbox, natsMsg *message) {
  if (inbox->received - inbox->released == inbox->link.options.max_pending) {
    natsMsg_Destroy(message);
    return false;
  }
  inbox->ring[inbox->received++ % inbox->link.options.max_pending] = message;
  inbox->bytes += (size_t)natsMsg_GetDataLength(message);
  return true;
}

void wake_inbox_pass_on(nats_link *link) {
  ((nats_inbox *)link)->heard_at = wake_nats_now();
  wake_nats_ring(link);
}

bool wake_inbox_emit(nats_inbox *inbox, uint64_t *next) {
  nats_link *link = &inbox->link;
  nats_lock(link);
  uint64_t end = inbox->received;
  *next = inbox->emitted;
  nats_unlock(link);
  int64_t deadline = wake_nats_now() + BATCH_TIME;
  while (*next < end && !wake_stopping(link->node) && !wake_node_blocked(link->node)) {
    if (!wake_nats_decode(&link->options, inbox_at(inbox, *next), inbox->event, &inbox->scratch))
      return false;
    link->options.emit(link->options.self, inbox->event);
    ++*next;
    if (wake_nats_now() >= deadline) break;
  }
  return true;
}

void wake_inbox_advance(nats_inbox *inbox, uint64_t next) {
  inbox->emitted = next;
  if (next < inbox->received) wake_nats_ring(&inbox->link);
}

void wake_inbox_release(nats_inbox *inbox, uint64_t end) {
  size_t bytes = 0;
  for (uint64_t number = inbox->released; number < end; number++) {
    bytes += (size_t)natsMsg_GetDataLength(inbox_at(inbox, number));
    natsMsg_Destroy(inbox_at(inbox, number));
  }
  nats_lock(&inbox->link);
  inbox->bytes -= bytes;
  inbox->released = end;
  nats_unlock(&inbox->link);
}

void wake_inbox_free(nats_inbox *inbox) {
  wake_inbox_release(inbox, inbox->received);
  wake_buffer_free(&inbox->scratch);
  free(inbox->event);
  free(inbox->ring);
  wake_nats_free(&inbox->link);
}
