/* A publisher: its node encodes events into parcels, and its keeper sends them and counts what the
 * server has confirmed. Messages are numbered from 0. */
#ifndef WAKE_NATS_PUBLISHER_H
#define WAKE_NATS_PUBLISHER_H

#include "link.h"

enum {
  WINDOW = 8192,     /* messages that may be sent and not yet confirmed */
  KEY_GROUPS = 8192, /* keys in one group are kept in order as if they were one */
  HEADER_ROOM = 256  /* what a stream's headers may take of the server's limit */
};

typedef struct {
  uint32_t size;
  uint16_t partition, key_group;
} nats_record;

/* Each message is a nats_record, unaligned, and then its body. */
typedef struct nats_parcel {
  struct nats_parcel *next; /* under the lock */
  wake_buffer records;
  uint64_t first, end; /* the numbers of its messages */
} nats_parcel;

/* A message that is on its way to a stream. */
typedef struct {
  nats_record record;
  const char *body;
  uint64_t ahead;        /* 1 + the number of the message that must be stored first, or 0 */
  int64_t first_sent_at; /* or 0 */
  bool is_sent;          /* since the link was prepared */
  uint64_t stored_as;    /* under the lock: its place in the stream, or 0 */
} nats_slot;

typedef struct {
  uint64_t last;      /* 1 + the number of its last message in the window, or 0 */
  uint64_t stored_as; /* the last that is confirmed */
} nats_key_group;

struct wake_nats_publisher {
  nats_link link;

  /* The node's own. */
  const wake_field *key;
  nats_parcel *filling;
  uint64_t accepted, released; /* messages; those that it no longer holds back */
  size_t largest;              /* body that the server takes */
  wake_hold hold;
  bool suspended;

  /* Under the lock. */
  nats_parcel *first, *last;
  size_t bytes;
  uint64_t handed, confirmed, lost;
  uint64_t admitted; /* to the window; only the keeper changes it */
  bool has_waiting;  /* in the window, unsent; only the keeper changes it */
  size_t unheeded;   /* answers since the keeper was poked; an urgent one counts for many */
  char refusal[TEXT_ROOM / 2];
  bool is_refused_for_good;

  /* The keeper's own. */
  nats_parcel *sending; /* that holds the last message taken, unless NULL */
  size_t offset;
  uint64_t taken;
  uint64_t unsent;     /* all below it are sent or stored */
  int64_t progress_at; /* when the server last confirmed something, or the wait for that began */
  int64_t waiting_since;
  bool is_clustered, probing;
  char name[48]; /* starts every message's id */
  nats_slot window[WINDOW];
  nats_key_group key_groups[KEY_GROUPS];
};

static inline nats_slot *slot_of(wake_nats_publisher *publisher, uint64_t number) {
  return &publisher->window[number % WINDOW];
}

/* For the keeper. */
/* Gives the next message's body, which lasts until it is confirmed. */
const char *wake_publisher_take(wake_nats_publisher *publisher, nats_record *record);
/* Counts the messages below `end` as confirmed, and frees them. */
void wake_publisher_confirm(wake_nats_publisher *publisher, uint64_t end);
int64_t wake_publisher_deadline(nats_link *link);

/* For the node. */
void wake_publisher_answer(nats_link *link);

extern const nats_role wake_core_publisher_role, wake_stream_publisher_role;

#endif
