/* Connections over UDP. On a listening socket, each peer's address is one. */
#include <errno.h>
#include <stdlib.h>
#include <xxhash.h>

#include "connection.h"

enum { LEAST_BUCKETS = 64 };

static wake_connection **bucket_of(const wake_peers *peers, const wake_route *route,
                                   uint64_t seed) {
  uint64_t hash = XXH3_64bits_withSeed(&route->peer.v6, route->peer.size, seed);
  return &peers->buckets[hash & (peers->bucket_count - 1)];
}

static void link_peer(wake_peers *peers, wake_connection *connection, uint64_t seed) {
  wake_connection **bucket = bucket_of(peers, &connection->route, seed);
  connection->next_peer = *bucket;
  *bucket = connection;
  peers->count++;
}

/* Without memory for that, the chains only get longer. */
static void grow(wake_peers *peers, uint64_t seed) {
  wake_peers larger = {.bucket_count =
                           peers->bucket_count ? peers->bucket_count * 2 : LEAST_BUCKETS};
  larger.buckets = calloc(larger.bucket_count, sizeof *larger.buckets);
  if (!larger.buckets) return;
  for (size_t i = 0; i < peers->bucket_count; i++)
    for (wake_connection *peer = peers->buckets[i], *next; peer; peer = next) {
      next = peer->next_peer;
      link_peer(&larger, peer, seed);
    }
  free(peers->buckets);
  *peers = larger;
}

void wake_peers_remove(wake_peers *peers, wake_connection *connection, uint64_t seed) {
  if (!peers->count) return;
  wake_connection **place = bucket_of(peers, &connection->route, seed);
  while (*place && *place != connection) place = &(*place)->next_peer;
  if (!*place) return;
  *place = connection->next_peer;
  peers->count--;
}

static bool is_same_route(const wake_route *a, const wake_route *b) {
  return a->peer.size == b->peer.size && memcmp(&a->peer.any, &b->peer.any, a->peer.size) == 0 &&
         IN6_ARE_ADDR_EQUAL(&a->local.v6.ipi6_addr, &b->local.v6.ipi6_addr);
}

/* One that is closing takes no more, so its peer's next datagram opens another. */
static wake_connection *find_peer(wake_net *agent, int fd, const wake_route *route) {
  if (!agent->peers.count) return NULL;
  wake_connection *peer = *bucket_of(&agent->peers, route, agent->node->seed);
  while (peer &&
         (WAKE_PEEK(peer->closing) || peer->stream.fd != fd || !is_same_route(&peer->route, route)))
    peer = peer->next_peer;
  return peer;
}

static wake_connection *add_peer(wake_net *agent, int fd, const wake_route *route) {
  wake_peers *peers = &agent->peers;
  if (peers->count >= peers->bucket_count) grow(peers, agent->node->seed);
  if (!peers->buckets || agent->kept >= agent->site->options.max_connections) return NULL;
  wake_connection *peer = wake_connection_new(agent, false, true);
  if (!peer) return NULL;
  peer->stream.fd = fd;
  peer->route = *route;
  wake_connection_unlock(peer);
  link_peer(peers, peer, agent->node->seed);
  wake_keeper_serve(&peer->keeper);
  return find_peer(agent, fd, route);
}

/* Returns false if the connection takes no more. */
static bool deliver(wake_connection *connection, const wake_inbox *inbox, int index) {
  wake_reason reason;
  wake_connection_lock(connection);
  if (inbox->items[index].truncated && !wake_frame_is_too_long(connection, &reason)) {
    wake_connection_end_input(connection, reason.text);
    wake_connection_nudge(connection);
  }
  bool is_wanted = !connection->input_ended && !connection->closing;
  uint64_t tag = connection->tag;
  connection->active_at = wake_rough_clock();
  wake_connection_unlock(connection);
  wake_bytes frame = {inbox->data[index], inbox->items[index].size};
  if (is_wanted) wake_emit_message(connection, WAKE_DATA, frame, tag);
  return is_wanted;
}

static int fill_inbox(wake_net *agent, int fd) {
  if (!agent->inbox) agent->inbox = malloc(sizeof *agent->inbox);
  if (!agent->inbox) return -1;
  return wake_datagrams_receive(fd, agent->inbox, agent->site->options.max_frame);
}

void wake_peers_receive(wake_net *agent, int fd) {
  int count = fill_inbox(agent, fd);
  if (!agent->inbox) wake_fail(agent->node, NULL, 0, "out of memory");
  for (int i = 0; i < count; i++) {
    const wake_route *route = &agent->inbox->items[i].route;
    wake_connection *peer = find_peer(agent, fd, route);
    if (!peer) peer = add_peer(agent, fd, route);
    if (peer && deliver(peer, agent->inbox, i)) continue;
    WAKE_COUNT(agent->node->refused, 1);
    if (peer) wake_keeper_serve(&peer->keeper);
  }
}

void wake_peer_receive(wake_connection *connection) {
  wake_net *agent = connection->keeper.agent;
  int count = fill_inbox(agent, connection->stream.fd);
  for (int i = 0; i < count; i++)
    if (!deliver(connection, agent->inbox, i)) WAKE_COUNT(agent->node->refused, 1);
  if (count >= 0) return;
  wake_reason reason;
  wake_because(&reason, "cannot receive: %s", strerror(errno));
  wake_connection_lock(connection);
  wake_connection_kill(connection, reason.text, false);
  wake_connection_unlock(connection);
}
