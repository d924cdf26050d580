/* What the two sources share: the messages that have come, and their way into the graph. */
#ifndef WAKE_NATS_INBOX_H
#define WAKE_NATS_INBOX_H

#include "link.h"

enum { INBOX_BYTES = 256 << 20 };

/* Messages are numbered from 0 as they come, and released <= emitted <= received. */
typedef struct {
  nats_link link;
  natsMsg **ring; /* of options.max_pending */

  /* The node's own. */
  void *event;
  wake_buffer scratch;

  /* Under the lock. */
  uint64_t received, emitted, released;
  size_t bytes;
  int64_t heard_at; /* when the last one came, or listening began */
} nats_inbox;

static inline natsMsg *inbox_at(const nats_inbox *inbox, uint64_t number) {
  return inbox->ring[number % inbox->link.options.max_pending];
}

bool wake_inbox_init(nats_inbox *inbox);
/* Under the lock. False, and the message is destroyed, if there is no room. */
bool wake_inbox_add(nats_inbox *inbox, natsMsg *message);
/* Under the lock: tells the node that messages have come. */
void wake_inbox_pass_on(nats_link *link);
/* Emits one batch, and gives the number of the next. False if that one cannot be decoded. */
bool wake_inbox_emit(nats_inbox *inbox, uint64_t *next);
/* Under the lock: counts those below `next` as emitted, and asks for a turn for the rest. */
void wake_inbox_advance(nats_inbox *inbox, uint64_t next);
/* Destroys the messages below `end`. */
void wake_inbox_release(nats_inbox *inbox, uint64_t end);
/* The link must have been stopped. */
void wake_inbox_free(nats_inbox *inbox);

#endif
