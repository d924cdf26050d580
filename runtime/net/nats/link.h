/* What the NATS handlers share. Each instance has a link: one connection, and a thread, its keeper,
 * that makes every call to libnats that can block or write. So no full queue delays an
 * acknowledgement, and no slow server holds up a stage.
 *
 * Three kinds of thread meet under the link's lock: the keeper; the node's own, which the keeper
 * calls with a bell; and those of libnats, which only hand over messages. */
#ifndef WAKE_NATS_LINK_H
#define WAKE_NATS_LINK_H

#include <errno.h>
#include <inttypes.h>
#include <nats/nats.h>
#include <pthread.h>
#include <wake/codec.h>
#include <wake/std/nats.h>

#include "../../system.h"
#include "../transport.h"

enum {
  LONGEST_NAME = 128,    /* of a stream or a consumer */
  LONGEST_SUBJECT = 512, /* that a user gives */
  SUBJECT_ROOM = 640,
  TEXT_ROOM = 768,
  MOST_PARTITIONS = 1024,
  ANSWER_MS = 3000 /* how long a server may take over one request */
};

#define RETRY_PAUSE (200 * WAKE_MS)

typedef struct nats_link nats_link;

/* What a kind of handler does with its link. Unless they say otherwise, these run on the keeper. */
typedef struct {
  /* Runs after connecting, and again whenever `prepared` is cleared. False after trouble. */
  bool (*prepare)(nats_link *link);
  /* Does what is due, and returns when it next has something to do unprompted. */
  int64_t (*work)(nats_link *link);
  /* For a role that listens, on the subscription's thread and under the lock: the first takes over
   * a message, and the second follows each run of them. */
  void (*receive)(nats_link *link, natsMsg *message);
  void (*pass_on)(nats_link *link);
  /* Whether messages may wait a moment to come in longer runs. */
  bool gathers;
  /* Runs on the node's thread, after the bell has rung. */
  void (*answer)(nats_link *link);
  /* When being out of touch becomes a failure. NULL for never. */
  int64_t (*deadline)(nats_link *link);
  /* Runs last, perhaps without a connection. False if it still owes the server something. */
  bool (*leave)(nats_link *link);
} nats_role;

typedef struct {
  char *address;         /* HOST:PORT */
  char *user, *password; /* NULL if not given; a user alone is a token */
} nats_server;

typedef struct {
  char *text; /* that the rest point into */
  nats_server *items;
  int count, current;
  int64_t refusals;
  bool secure;
} nats_servers;

struct nats_link {
  const nats_role *role;
  wake_node *node;
  wake_nats_options options;
  pthread_t keeper;
  bool has_keeper;
  int bell;
  wake_watch watch;

  /* The keeper's own. */
  nats_servers servers;
  natsConnection *connection;
  jsCtx *jetstream;
  natsSubscription *subscription;
  SSL *tls; /* the connection's session, if it has one */
  char inbox[64];
  int replicas; /* that its stream has */
  bool prepared;
  int64_t retry_at, first_deadline;

  size_t run; /* its subscription's own: messages since it last found none waiting */

  pthread_mutex_t lock;
  pthread_cond_t poke, news; /* for the keeper; for a node that blocks */
  bool poked, rung;
  bool lost, listening; /* the connection has closed; its subscription may still deliver */
  bool was_ready, closing, failed;
  int64_t leave_by;
  size_t max_payload;
  char trouble[TEXT_ROOM]; /* the last thing that went wrong; once `failed`, the reason */
};

static inline void nats_lock(nats_link *link) { pthread_mutex_lock(&link->lock); }
static inline void nats_unlock(nats_link *link) { pthread_mutex_unlock(&link->lock); }

static inline int64_t later_by(int64_t time, int64_t delay) {
  return delay > WAKE_FOREVER - time ? WAKE_FOREVER : time + delay;
}

/* link.c: the node's side. */
/* A zeroed role struct of `size` bytes that starts with its link, or NULL. */
void *wake_nats_create(wake_node *node, const wake_nats_options *options, const nats_role *role,
                       size_t size);
/* Starts the keeper, and waits until it is ready or the graph stops. */
bool wake_nats_start(nats_link *link);
/* If this fails the node, its `on close` still runs. */
void wake_nats_watch(nats_link *link);
/* Fails the node, and returns true, if the link has failed. */
bool wake_nats_report(nats_link *link);
/* Ends the keeper, which may spend `patience` on what it owes. */
void wake_nats_stop(nats_link *link, int64_t patience);
void wake_nats_free(nats_link *link);
/* Fails the node, and returns false. */
#define REFUSE(link, code, ...) \
  (errno = (code), wake_fail((link)->node, NULL, 0, __VA_ARGS__), false)

/* link.c: for any thread. These three need the lock. */
int64_t wake_nats_now(void);
void wake_nats_poke(nats_link *link);
void wake_nats_ring(nats_link *link);
void wake_nats_wait(nats_link *link, pthread_cond_t *condition, int64_t deadline);

/* keeper.c. The reports take the lock, and return false. */
void *wake_nats_keep(void *context);
/* Something that may pass: the link is prepared again, after a pause. */
bool wake_nats_trouble(nats_link *link, const char *pattern, ...) WAKE_PRINTF(2);
/* A failure at the start, and trouble once the link has worked. */
bool wake_nats_balk(nats_link *link, const char *pattern, ...) WAKE_PRINTF(2);
bool wake_nats_fail(nats_link *link, const char *pattern, ...) WAKE_PRINTF(2);

/* dial.c: tries the next server. */
bool wake_nats_dial(nats_link *link);

/* connection.c */
void wake_nats_hang_up(nats_link *link);
/* Replaces the subscription. Without a subject, it is to a new link->inbox and what lies below. */
bool wake_nats_listen(nats_link *link, const char *subject, const char *group);
void wake_nats_stop_listening(nats_link *link);
/* Whether a call to libnats went well. If not, that is trouble. */
bool wake_nats_check(nats_link *link, natsStatus status, const char *action);
const char *wake_nats_reason(natsStatus status);
/* The code of a message that only tells a status, or 0. */
int wake_nats_status_of(natsMsg *message);

/* library.c */
natsStatus wake_nats_start_library(void);
/* Sets link->connection. With `trusted`, only the roots of that context count. */
natsStatus wake_nats_connect(nats_link *link, natsOptions *options, SSL_CTX *trusted);
/* Once the connection is destroyed. */
void wake_nats_retire_session(nats_link *link);

/* credentials.c */
typedef struct {
  wake_buffer text;
  const char *token, *seed; /* in the text */
} nats_credentials;

/* Balks if it returns false. */
bool wake_nats_read_credentials(nats_link *link, nats_credentials *credentials);
/* They must last until the connection is made. */
natsStatus wake_nats_use_credentials(natsOptions *options, nats_credentials *credentials);
void wake_nats_forget_credentials(nats_credentials *credentials);

/* names.c. Each fails the node if it returns false. */
bool wake_nats_read_servers(nats_link *link);
bool wake_nats_check_name(nats_link *link, const char *role, const char *name);
bool wake_nats_check_subject(nats_link *link, const char *subject, bool wildcards);
bool wake_nats_check_stream_options(nats_link *link);
/* Whether every subject that `subject` stands for matches `pattern`. */
bool wake_nats_covers(const char *pattern, const char *subject);
/* The subject of one partition, or the plain one if there are none. */
void wake_nats_subject_of(const wake_nats_options *options, int partition, char *subject);

/* format.c */
bool wake_nats_encode(const wake_nats_options *options, wake_buffer *out, const void *event);
bool wake_nats_decode(const wake_nats_options *options, natsMsg *message, void *event,
                      wake_buffer *scratch);
/* The field that `key` names. Fails the node if it gives NULL. */
const wake_field *wake_nats_find_key(nats_link *link);
uint64_t wake_nats_hash_key(const wake_field *key, const void *event);

/* stream.c */
/* As wake_nats_check, but what asking again would not mend fails the link. */
bool wake_jetstream_check(nats_link *link, natsStatus status, jsErrCode code, const char *action,
                          const char *name);
/* Finds or makes the options' stream. The caller destroys the result, which may be NULL. */
jsStreamInfo *wake_jetstream_ensure(nats_link *link);
/* Then the same for a stream of Wake's own beside it, with as many replicas. That keeps the last
 * message on each of the subjects wake.KIND.STREAM.> */
bool wake_jetstream_ensure_beside(nats_link *link, const char *kind, char *name);

#endif
