/* A StreamConsume. consume.c is its node's side and fetch.c its keeper's. How it tells the server
 * what is done is its mode: share.c for workers that share a consumer, partition.c for one that has
 * a partition to itself. */
#ifndef WAKE_NATS_CONSUMER_H
#define WAKE_NATS_CONSUMER_H

#include "inbox.h"

/* All but `admits` run on the keeper. Those that give a bool give false after trouble. */
typedef struct {
  /* Sets `reader`, and its limits; or leaves it empty if there is nothing to read yet. */
  bool (*bind)(wake_nats_consumer *consumer, const jsStreamInfo *stream);
  /* Under the lock: whether a message is the one to take next. NULL if any is. */
  bool (*admits)(wake_nats_consumer *consumer, natsMsg *message);
  /* Tells the server that the messages below `end` are done, and releases them. With `is_last`, it
   * waits until the server has heard. */
  bool (*acknowledge)(wake_nats_consumer *consumer, uint64_t end, bool is_last);
  /* Keeps what is unfinished from passing to another worker. Returns when it is next due. */
  int64_t (*tend)(wake_nats_consumer *consumer);
  /* Whether the reader has nothing more for this worker, now or later. */
  bool (*is_drained)(wake_nats_consumer *consumer, const jsConsumerInfo *info);
  /* Lets other workers have what is unfinished, without delay. */
  void (*hand_back)(wake_nats_consumer *consumer);
} nats_mode;

typedef struct {
  uint64_t tended;              /* the messages below this had come by the last tending */
  char last_told[SUBJECT_ROOM]; /* the last acknowledgement, until the server has answered it */
} nats_share;

/* A message of the stream. Its time tells it from that of another stream with the same name. */
typedef struct {
  uint64_t number;
  int64_t stored_at;
} nats_position;

typedef struct {
  char stream[SUBJECT_ROOM], subject[SUBJECT_ROOM]; /* where the lease is stored */
  char owner[32];                                   /* this worker's name in it */
  bool is_owned;
  uint64_t revision;       /* of the lease, as last seen */
  int64_t seen_since;      /* that revision */
  nats_position position;  /* the last message that is done */
  uint64_t last, delivery; /* under the lock: the last taken, in the stream and from the reader */
} nats_partition;

typedef struct {
  /* Under the lock. */
  char problem[TEXT_ROOM / 2]; /* why the next message cannot be decoded, if it cannot */
  bool is_copied;              /* so the node may skip it */
  bool is_pausing;

  /* The keeper's own, about the first such message. */
  char verdict[TEXT_ROOM];
  uint64_t number;
  int64_t pause_ends_at;
} nats_rejection;

struct wake_nats_consumer {
  nats_inbox inbox;
  const nats_mode *mode;
  wake_marker *marker;
  size_t least_batch, most_batch;

  /* The keeper's own. */
  char reader[LONGEST_NAME + 64]; /* the server's consumer that it fetches from */
  int64_t ack_wait, fetch_time, fetch_bytes, fetch_most;
  bool is_long_fetch; /* the last */
  int64_t fetch_deadline, tend_at, quiet_check_at;
  nats_share share;
  nats_partition partition;
  nats_rejection rejection; /* in part */

  /* Under the lock. */
  uint64_t taken, followed, handled; /* by the graph; what the marker is behind; for good */
  size_t batch, asked;               /* how far it fetches ahead; fetched, and yet to come */
  int64_t busy_since, busy_time;     /* the graph took busy_count messages in busy_time */
  uint64_t busy_count;
  int64_t may_emit_until;
  char upset[128];  /* why the reader must be bound again, if it must */
  bool has_backlog; /* the last message may have had others right behind it */
  bool is_deleted, is_quiet, has_ended;
};

extern const nats_mode wake_share_mode, wake_partition_mode;
extern const nats_role wake_consumer_role;

/* consume.c */
void wake_consumer_answer(nats_link *link);

/* reject.c */
/* Under the lock: whether nothing more may be emitted for now. */
static inline bool is_held_up(const nats_rejection *rejection) {
  return *rejection->problem || rejection->is_pausing;
}
/* For the keeper. Returns when it is next due. */
int64_t wake_consumer_reject(wake_nats_consumer *consumer);

/* fetch.c */
typedef struct {
  nats_position in_stream;
  uint64_t tries, delivery;
  uint64_t behind; /* how many new messages the reader had left */
} nats_place;
nats_place wake_consumer_place_of(natsMsg *message);

#endif
