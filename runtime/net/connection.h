/* Connections, and who looks after them.
 *
 * Each Listen, Connect and Send is an agent on one thread. A graph's agents share a hub, which
 * finds a connection by its number. An agent watches a connection through a role:
 *  - The keeper opens, reads, times and at last lets go of it. That is the agent that made it; one
 *    that ends hands what it keeps to a Send, so that replies can follow the end of the stream.
 *  - A Send writes from its own thread. When the socket is full it becomes a writer until the
 *    backlog has gone, so it never depends on a keeper, which may be waiting on a full queue.
 * Whoever changes a connection nudges its roles, and each then works out afresh what it has to do.
 *
 * Locks are taken in the order hub, connection, agent's mail. None is held during an emit. */
#ifndef WAKE_NET_CONNECTION_H
#define WAKE_NET_CONNECTION_H

#include <pthread.h>
#include <wake/marker.h>
#include <wake/std/connections.h>

#include "../link.h"
#include "../sync.h"
#include "transport.h"

typedef struct wake_connection wake_connection;
typedef struct wake_hub wake_hub;

enum { WAKE_SLOT_BITS = 22, WAKE_READ_SIZE = 65536 };

static inline uint32_t wake_slot_index(uint64_t id) { return id & ((1U << WAKE_SLOT_BITS) - 1); }

/* What the connections of one Listen or Connect share. It lasts as long as the hub. */
typedef struct wake_site {
  wake_net_options options;
  wake_hub *hub;
  SSL_CTX *tls;
  wake_binding binding; /* replies over UDP leave by its sockets */
  struct wake_site *next;
} wake_site;

typedef struct wake_role {
  wake_net *agent; /* changes under the connection's lock */
  wake_connection *connection;
  wake_watch socket, timer;
  wake_link in_agent, in_mail;
  struct wake_role *next; /* of the connection; the keeper is first */
  bool holds_graph;
  wake_hold hold;              /* of a writer: what a source must not acknowledge yet */
  uint64_t held_from, held_to; /* which bytes of the backlog those are */
} wake_role;

/* Outlives its connection, so that a stale number can be looked up safely. */
typedef struct wake_slot {
  pthread_mutex_t lock;
  wake_connection *connection;
  struct wake_slot *next_free;
  uint32_t index;
} wake_slot;

struct wake_connection {
  uint64_t id;
  wake_slot *slot;
  wake_site *site;
  bool dialled, datagrams, half_close;

  /* Under the slot's lock. Each flag is only ever set, but for the last two. */
  bool opened;      /* the stream may be used */
  bool closing;     /* no more data is taken for it; the keeper peeks at this */
  bool shut;        /* nothing more will be written */
  bool input_ended; /* no more frames will be emitted */
  bool peer_done;   /* nothing more can be read */
  bool told;        /* WAKE_CLOSED has been emitted */
  bool dead, reset; /* its roles are to let go; the peer is to see an error */
  bool full;        /* its backlog is large */
  bool awaits_partner;
  int batches;      /* of Sends, that hold data for it */
  int pauses;       /* by its partner */
  uint64_t tag;     /* of its messages */
  uint64_t partner; /* which is not read while this is full */
  uint64_t paused;  /* the connection whose `pauses` counts this one */
  int64_t active_at, backlog_since;
  const char *reason; /* the first that was given, or NULL */
  wake_stream stream;
  wake_buffer backlog;
  size_t backlog_sent;
  uint64_t backlog_end; /* how many bytes have ever joined the backlog */
  wake_role *roles;

  /* The keeper's own. */
  wake_buffer input; /* the start of a frame */
  size_t input_seen; /* its size when the codec last looked; other threads peek at this */
  wake_role keeper;
  wake_route route;
  wake_dial *dial;
  int64_t discarded_at;
  wake_connection *next_peer;
  _Alignas(max_align_t) char codec_state[];
};

/* The peers of a UDP socket, by address. */
typedef struct {
  wake_connection **buckets;
  size_t bucket_count, count;
} wake_peers;

/* Each kind of agent starts with this. */
struct wake_net {
  wake_node *node;
  wake_hub *hub;
  wake_site *site;               /* NULL in a Send */
  void (*finish)(wake_net *net); /* ends what only this kind does; may run twice */
  pthread_t thread;
  wake_link roles;
  size_t kept, untold; /* of the connections that it made */
  bool resident;       /* minds its mail even while it has no role */
  bool finishing, left;
  int64_t stopped_at; /* 0 until the graph stops */
  char *scratch;      /* WAKE_READ_SIZE bytes */
  wake_inbox *inbox;  /* made at first use */
  wake_peers peers;
  wake_net *next_heir;

  pthread_mutex_t mail_lock;
  wake_link mail; /* roles to serve */
  size_t mail_count;
  bool rung;
  int bell;
  wake_watch bell_watch;
};

/* Cheaper than wake_clock(), for noting activity. It errs on the late side, by 10 ms at most. */
static inline int64_t wake_rough_clock(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
  return time.tv_sec * WAKE_S + time.tv_nsec + 10 * WAKE_MS;
}

/* A timeout of 0 is none. */
static inline int64_t wake_timeout(int64_t time, int64_t timeout) {
  return timeout ? wake_time_after(time, timeout) : WAKE_FOREVER;
}

static inline wake_tls_files wake_files_of(const wake_net_options *options) {
  return (wake_tls_files){options->cert_file, options->key_file, options->ca_file};
}

/* hub.c */
wake_hub *wake_hub_join(const wake_node *node);
void wake_hub_leave(wake_hub *hub);
wake_site *wake_hub_add_site(wake_hub *hub, const wake_net_options *options);
/* Gives the connection its slot and number, and locks it. */
bool wake_hub_add(wake_hub *hub, wake_connection *connection);
void wake_hub_free_slot(wake_hub *hub, wake_slot *slot);
/* Returns the connection locked, or NULL if it is gone. */
wake_connection *wake_hub_find(wake_hub *hub, uint64_t id);
void wake_hub_add_sender(wake_net *sender);
void wake_hub_remove_sender(wake_net *sender);
bool wake_hub_has_senders(wake_hub *hub);
/* Hands all that `agent` keeps to a Send, if there is one that can watch. */
void wake_hub_bequeath(wake_net *agent);

/* connection.c. All but the first three want the lock held. */
/* Returns it locked, with `agent` as its keeper; or NULL. */
wake_connection *wake_connection_new(wake_net *agent, bool dialled, bool datagrams);
static inline void wake_connection_lock(wake_connection *connection) {
  pthread_mutex_lock(&connection->slot->lock);
}
/* Frees the connection if no role or batch is left. */
void wake_connection_unlock(wake_connection *connection);
void wake_connection_nudge(wake_connection *connection);
void wake_connection_blame(wake_connection *connection, const char *reason);
void wake_connection_end_input(wake_connection *connection, const char *reason);
void wake_connection_hang_up(wake_connection *connection);
/* With `reset`, or if a backlog is lost, the peer sees an error. */
void wake_connection_kill(wake_connection *connection, const char *reason, bool reset);

/* deadline.c, with the lock held. */
/* Acts on a time limit that has passed, and returns when to look again. */
int64_t wake_connection_check_time(wake_connection *connection, const wake_net *agent);

/* writer.c. All but the last want the lock held. */
static inline size_t wake_backlog_size(const wake_connection *connection) {
  return connection->backlog.size - connection->backlog_sent;
}
bool wake_connection_wants_to_write(const wake_connection *connection);
void wake_connection_drop_backlog(wake_connection *connection);
/* Writes what the socket takes, and keeps the rest. */
void wake_connection_write(wake_connection *connection, wake_bytes data);
/* Writes of the backlog what the socket takes, and then the end, if that is due. */
void wake_connection_push(wake_connection *connection);
/* Has `agent` write the backlog, and hold back what feeds it meanwhile if it is to `wait`. */
void wake_writer_enlist(wake_net *agent, wake_connection *connection, bool wait);
void wake_writer_serve(void *argument);

/* keeper.c */
void wake_keeper_serve(void *role);
void wake_keeper_free_input(wake_connection *connection);

/* frames.c */
void wake_emit_message(wake_connection *connection, int kind, wake_bytes data, uint64_t tag);
/* Emits the frames that `size` more bytes complete. Returns false if the stream is rejected. */
bool wake_frames_take(wake_connection *connection, char *data, size_t size, uint64_t tag,
                      wake_reason *reason);
bool wake_frames_end(wake_connection *connection, uint64_t tag, wake_reason *reason);
bool wake_frame_is_too_long(const wake_connection *connection, wake_reason *reason);

/* peers.c */
void wake_peers_receive(wake_net *agent, int fd);
void wake_peers_remove(wake_peers *peers, wake_connection *connection, uint64_t seed);
/* For a connection with a UDP socket of its own. */
void wake_peer_receive(wake_connection *connection);

/* agent.c */
/* Allocates `size` bytes that start with an agent. Without `options` it makes no connections. */
wake_net *wake_agent_new(wake_node *node, size_t size, const wake_net_options *options);
/* Fails the node, closes the agent if there is one, and returns NULL. */
wake_net *wake_agent_fail(wake_node *node, wake_net *agent, const char *reason);
/* Follows whatever may have changed its roles. */
void wake_agent_tend(wake_net *agent);
/* These three want the connection's lock held. */
void wake_role_begin(wake_role *role, wake_net *agent, wake_connection *connection);
void wake_role_end(wake_role *role);
void wake_role_post(wake_role *role);
void wake_role_hand_over(wake_role *role, wake_net *heir);

#endif
