/* Watches. The poller only marks them ready; their bodies run from the worker's loop.
 *
 * A descriptor that is ready while its node may not run would end every sleep at once, and might
 * no longer be ready by the time the node can run. So it is parked: left out of the poll until
 * then, and asked afresh. */
#include "engine.h"

static wake_watch *first_in_line(wake_link *list) {
  return WAKE_CONTAINER(list->next, wake_watch, in_line);
}

static bool has_stop_to_tell(const wake_watch *watch) {
  return watch->events & WAKE_STOP && watch->node->told_of_stop;
}

void wake_watch_stop(wake_watch *watch) {
  wake_node *node = watch->node;
  if (!node) return;
  int saved = errno;
  if (watch->event) wake_poller_remove(watch);
  wake_link_remove(&watch->in_node);
  wake_link_remove(&watch->in_line);
  *watch = (wake_watch){0};
  if (!--node->pending && node->status == WAKE_LINGERING) wake_node_make_due(node);
  errno = saved;
}

static void fail_to_watch(wake_watch *watch) {
  wake_node *node = watch->node;
  int fd = watch->fd;
  wake_watch_stop(watch);
  node->lost_a_watch = true;
  wake_fail(node, NULL, 0, "cannot watch descriptor %d: %s", fd, strerror(errno));
}

static void begin(wake_node *node, wake_watch *watch, int fd, int events, wake_body *body,
                  void *self, int pollable) {
  wake_watch_stop(watch);
  *watch = (wake_watch){.node = node, .body = body, .self = self, .fd = fd, .events = events};
  wake_link_move_to_back(&node->watches, &watch->in_node);
  node->pending++;
  if (pollable < 0 || (pollable && !wake_poller_add(watch)))
    fail_to_watch(watch);
  else if (!pollable || has_stop_to_tell(watch))
    wake_link_move_to_back(&node->ready, &watch->in_line);
}

void wake_watch_start(wake_node *node, wake_watch *watch, int fd, int events, wake_body *body,
                      void *self) {
  int saved = errno;
  bool knew_of_failure = wake_node_left_its_body(node);
  begin(node, watch, fd, events, body, self, wake_can_poll(fd));
  node->failed_unawares = node->failed_itself && !knew_of_failure;
  errno = saved;
}

/* A library's watches work together. Once one is lost, the others would only keep the failed node
 * waiting until some time limit, so none is started. */
void wake_watch_socket(wake_node *node, wake_watch *watch, int fd, int events, wake_body *body,
                       void *self) {
  if (!events || node->lost_a_watch)
    wake_watch_stop(watch);
  else if (!watch->node || watch->fd != fd || watch->events != events)
    begin(node, watch, fd, events, body, self, true);
}

void wake_watch_time(wake_node *node, wake_watch *watch, int64_t deadline, wake_body *body,
                     void *self) {
  if (deadline == WAKE_FOREVER || node->lost_a_watch) {
    wake_watch_stop(watch);
    return;
  }
  if (!watch->node) begin(node, watch, -1, 0, body, self, true);
  watch->due = false;
  wake_link_remove(&watch->in_line);
  if (watch->node && !wake_poller_set_time(watch, deadline)) fail_to_watch(watch);
}

void wake_watch_trigger(wake_watch *watch) {
  if (!watch->node) return;
  watch->due = true;
  if (!watch->in_line.next) wake_link_move_to_back(&watch->node->ready, &watch->in_line);
}

void wake_watches_stop_all(wake_node *node) {
  while (!wake_link_is_alone(&node->watches))
    wake_watch_stop(WAKE_CONTAINER(node->watches.next, wake_watch, in_node));
}

void wake_watches_tell_of_stop(wake_node *node) {
  for (wake_link *link = node->watches.next; link != &node->watches; link = link->next) {
    wake_watch *watch = WAKE_CONTAINER(link, wake_watch, in_node);
    if (watch->events & WAKE_STOP) wake_link_move_to_back(&node->ready, &watch->in_line);
  }
}

static bool node_may_run(const wake_node *node, int floor) {
  if (node->rank <= floor || node->status == WAKE_ENDING) return false;
  return !node->def->source || wake_source_may_run(node);
}

/* Reading feeds what is suspended; writing is how a node gets rid of what it holds. */
static bool is_held(const wake_watch *watch) {
  return watch->node->held && !(watch->events & WAKE_WRITE) && !has_stop_to_tell(watch);
}

static void park(wake_watch *watch) {
  if (watch->event) wake_poller_park(watch);
  wake_node *node = watch->node;
  wake_link_move_to_back(is_held(watch) ? &node->parked_until_resume : &node->parked,
                         &watch->in_line);
}

/* Called by the poller. Returns whether the watch can run. */
bool wake_watch_fired(wake_watch *watch, int floor) {
  watch->due |= watch->fd < 0;
  bool runs = node_may_run(watch->node, floor) && !is_held(watch);
  if (runs)
    wake_link_move_to_back(&watch->node->ready, &watch->in_line);
  else
    park(watch);
  return runs;
}

static bool unpark_all(wake_node *node, wake_link *parked) {
  bool unparked = false;
  while (!wake_link_is_alone(parked)) {
    wake_watch *watch = first_in_line(parked);
    wake_link_remove(&watch->in_line);
    unparked = true;
    if (!watch->event || watch->due || has_stop_to_tell(watch))
      wake_link_move_to_back(&node->ready, &watch->in_line);
    if (watch->event && !wake_poller_unpark(watch)) fail_to_watch(watch);
  }
  return unparked;
}

/* The body may free the watch, so all else is done first. */
static void run_first(wake_node *node) {
  wake_watch *watch = first_in_line(&node->ready);
  if (is_held(watch)) {
    park(watch);
    return;
  }
  wake_link_remove(&watch->in_line);
  watch->due = false;
  if (node->told_of_stop) watch->events &= ~WAKE_STOP;
  if (!watch->event) wake_link_move_to_back(&node->ready, &watch->in_line);
  if (watch->event && !wake_poller_unpark(watch))
    fail_to_watch(watch);
  else
    wake_node_run(node, watch->body, watch->self);
}

static bool run_ready(wake_node *node, int floor) {
  int count = 0;
  for (wake_link *link = node->ready.next; link != &node->ready; link = link->next) count++;
  for (int i = 0; i < count && !wake_link_is_alone(&node->ready) && node_may_run(node, floor); i++)
    run_first(node);
  return count > 0;
}

bool wake_watches_run(wake_worker *worker, int floor) {
  bool ran = false;
  for (int i = 0; i < worker->watching.count; i++) {
    wake_node *node = worker->watching.items[i];
    if (wake_link_is_alone(&node->watches) || !node_may_run(node, floor)) continue;
    ran |= unpark_all(node, &node->parked);
    if (!node->held) ran |= unpark_all(node, &node->parked_until_resume);
    ran |= run_ready(node, floor);
  }
  return ran;
}
