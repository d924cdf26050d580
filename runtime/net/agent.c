/* What Listen, Connect and Send have in common: their roles, their mail, and how they end. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>
#include <wake/tables.h>

#include "connection.h"

static bool is_keeper(const wake_role *role) { return role == &role->connection->keeper; }

void wake_role_begin(wake_role *role, wake_net *agent, wake_connection *connection) {
  role->agent = agent;
  role->connection = connection;
  wake_link_move_to_back(&agent->roles, &role->in_agent);
  wake_role **place = &connection->roles;
  while (*place) place = &(*place)->next;
  *place = role;
}

/* The agent's own thread needs no system call to get its attention. */
void wake_role_post(wake_role *role) {
  wake_net *agent = role->agent;
  pthread_mutex_lock(&agent->mail_lock);
  if (!role->in_mail.next) {
    wake_link_move_to_back(&agent->mail, &role->in_mail);
    agent->mail_count++;
  }
  if (pthread_equal(agent->thread, pthread_self())) {
    wake_watch_trigger(&agent->bell_watch);
  } else if (!agent->rung) {
    agent->rung = true;
    wake_bell_ring(agent->bell);
  }
  pthread_mutex_unlock(&agent->mail_lock);
}

static void withdraw(wake_role *role) {
  wake_net *agent = role->agent;
  wake_watch_stop(&role->socket);
  wake_watch_stop(&role->timer);
  wake_link_remove(&role->in_agent);
  pthread_mutex_lock(&agent->mail_lock);
  agent->mail_count -= role->in_mail.next != NULL;
  wake_link_remove(&role->in_mail);
  pthread_mutex_unlock(&agent->mail_lock);
}

void wake_role_end(wake_role *role) {
  withdraw(role);
  wake_role **place = &role->connection->roles;
  while (*place != role) place = &(*place)->next;
  *place = role->next;
}

/* The heir adds the role to its own when it finds it in its mail. */
void wake_role_hand_over(wake_role *role, wake_net *heir) {
  pthread_mutex_t *lock = &role->connection->slot->lock;
  pthread_mutex_lock(lock);
  withdraw(role);
  role->agent = heir;
  wake_role_post(role);
  pthread_mutex_unlock(lock);
}

static wake_role *take_mail(wake_net *agent) {
  wake_role *role = NULL;
  pthread_mutex_lock(&agent->mail_lock);
  if (agent->mail_count) {
    role = WAKE_CONTAINER(agent->mail.next, wake_role, in_mail);
    wake_link_remove(&role->in_mail);
    agent->mail_count--;
  }
  pthread_mutex_unlock(&agent->mail_lock);
  if (role && !role->in_agent.next) wake_link_move_to_back(&agent->roles, &role->in_agent);
  return role;
}

/* What is posted meanwhile waits for the next round, so that no connection starves the stage. */
static void serve_mail(wake_net *agent) {
  pthread_mutex_lock(&agent->mail_lock);
  if (agent->rung) wake_bell_silence(agent->bell);
  agent->rung = false;
  size_t count = agent->mail_count;
  pthread_mutex_unlock(&agent->mail_lock);
  for (wake_role *role; count-- && (role = take_mail(agent));)
    (is_keeper(role) ? wake_keeper_serve : wake_writer_serve)(role);
}

static void post_all(wake_net *agent) {
  for (wake_link *link = agent->roles.next; link != &agent->roles; link = link->next)
    wake_role_post(WAKE_CONTAINER(link, wake_role, in_agent));
}

static void on_bell(void *argument) {
  wake_net *agent = argument;
  if (!agent->stopped_at && wake_stopping(agent->node)) {
    agent->stopped_at = wake_clock();
    post_all(agent);
  }
  serve_mail(agent);
  wake_agent_tend(agent);
}

static void watch_bell(wake_net *agent) {
  int events = WAKE_READ | (agent->stopped_at ? 0 : WAKE_STOP);
  wake_watch_socket(agent->node, &agent->bell_watch, agent->bell, events, on_bell, agent);
  wake_watch_trigger(&agent->bell_watch);
}

/* A watch holds back the node's end, and that of a loop around it. */
void wake_agent_tend(wake_net *agent) {
  if (agent->finishing && !agent->untold && !agent->left) {
    agent->left = true;
    wake_hub_bequeath(agent);
    post_all(agent);
  }
  if (wake_link_is_alone(&agent->roles) && (agent->finishing || !agent->resident))
    wake_watch_stop(&agent->bell_watch);
  else if (!agent->bell_watch.node)
    watch_bell(agent);
}

/* After a stop or an error the node's watches are gone, and each role sets its own again. */
void wake_net_finish(wake_net *agent) {
  if (agent->finish) agent->finish(agent);
  agent->finishing = true;
  post_all(agent);
  on_bell(agent);
}

/* Roles are left only if the node has failed. */
static void abandon_roles(wake_net *agent) {
  while (take_mail(agent)) continue;
  for (wake_link *link = agent->roles.next, *next; link != &agent->roles; link = next) {
    next = link->next;
    wake_role *role = WAKE_CONTAINER(link, wake_role, in_agent);
    wake_connection *connection = role->connection;
    wake_connection_lock(connection);
    wake_connection_kill(connection, "the graph failed", true);
    wake_role_end(role);
    if (!is_keeper(role)) free(role);
    wake_connection_unlock(connection);
  }
}

void wake_net_close(wake_net *agent) {
  if (agent->finish) agent->finish(agent);
  abandon_roles(agent);
  wake_watch_stop(&agent->bell_watch);
  if (agent->bell >= 0) close(agent->bell);
  if (agent->hub) wake_hub_leave(agent->hub);
  pthread_mutex_destroy(&agent->mail_lock);
  free(agent->peers.buckets);
  free(agent->inbox);
  free(agent->scratch);
  free(agent);
}

wake_net *wake_agent_fail(wake_node *node, wake_net *agent, const char *reason) {
  wake_fail(node, NULL, 0, "%s", reason);
  if (agent) wake_net_close(agent);
  return NULL;
}

static const char *fault_in(const wake_net_options *options) {
  if (!options->codec || !options->codec->find) return "the codec has no find function";
  if (!options->max_frame) return "max_frame must be at least 1";
  if (!options->max_connections) return "max_connections must be at least 1";
  if (options->linger < 0) return "linger must not be negative";
  if (options->idle_timeout < 0) return "idle_timeout must not be negative";
  return options->handshake_timeout < 0 ? "handshake_timeout must not be negative" : NULL;
}

static bool equip(wake_net *agent, const wake_net_options *options) {
  agent->bell = wake_bell_open();
  if (agent->bell < 0) return false;
  agent->scratch = malloc(WAKE_READ_SIZE);
  agent->hub = wake_hub_join(agent->node);
  if (agent->hub && options) agent->site = wake_hub_add_site(agent->hub, options);
  return agent->scratch && agent->hub && (agent->site || !options);
}

wake_net *wake_agent_new(wake_node *node, size_t size, const wake_net_options *options) {
  const char *fault = options ? fault_in(options) : NULL;
  if (node->def->key_size) fault = "it serves all connections at once, so it takes no 'per'";
  errno = EINVAL;
  wake_net *agent = fault ? NULL : calloc(1, size);
  if (!agent) return wake_agent_fail(node, NULL, fault ? fault : "out of memory");
  agent->node = node;
  agent->thread = pthread_self();
  wake_link_init(&agent->roles);
  wake_link_init(&agent->mail);
  pthread_mutex_init(&agent->mail_lock, NULL);
  if (!equip(agent, options)) return wake_agent_fail(node, agent, strerror(errno));
  if (wake_can_watch(node)) watch_bell(agent);
  if (!node->failed_itself) return agent;
  wake_net_close(agent);
  return NULL;
}
