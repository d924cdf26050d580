/* When a feedback loop is done.
 *
 * A worker says that it is quiet, under the loop's lock, when its part of the loop has no input
 * from outside, no alarm and no flush left. It takes that back, under the lock, before it runs any
 * body of the loop. So whoever holds the lock and finds all quiet knows that no queue inside the
 * loop can change; if they are all empty, the loop is done.
 *
 * An `every` stirs its worker again and again, so several workers might never be quiet at once. A
 * quiet worker therefore leaves its ticks out while only the ticks of others keep the loop open. */
#include "engine.h"

static wake_member *find_member(const wake_worker *worker, const wake_loop *loop) {
  wake_member *member = worker->members;
  while (member && member->loop != loop) member = member->next;
  return member;
}

bool wake_loop_join(wake_node *node) {
  wake_worker *worker = node->worker;
  wake_loop *loop = &worker->graph->loops[node->def->loop - 1];
  node->member = find_member(worker, loop);
  if (node->member) return true;
  node->member = ALLOCATE(worker->graph, 1, wake_member);
  if (!node->member) return false;
  *node->member = (wake_member){.loop = loop, .next = worker->members};
  worker->members = node->member;
  loop->restless++;
  return true;
}

/* Does nothing unless the reader's queue lies inside a loop. */
void wake_loop_add_reader(wake_reader *reader) {
  int loop = reader->queue->sender->def->loop;
  for (int i = 0; loop && i < reader->def->receivers.count; i++) {
    const wake_node *receiver = wake_node_at(reader->worker, reader->def->receivers.items[i]);
    if (receiver->def->loop == loop) reader->member = receiver->member;
  }
  if (!reader->member) return;
  reader->next_in_loop = reader->member->loop->readers;
  reader->member->loop->readers = reader;
}

void wake_loop_stir(wake_member *member) {
  if (!member->quiet) return;
  pthread_mutex_lock(&member->loop->lock);
  member->quiet = false;
  member->loop->restless++;
  pthread_mutex_unlock(&member->loop->lock);
}

static bool is_quiet(const wake_node *node) {
  if (node->status == WAKE_ENDED) return true;
  return node->status == WAKE_RUNNING && !node->open_outer_inputs && !node->pending && !node->dirty;
}

static bool queues_are_empty(const wake_loop *loop) {
  for (wake_reader *reader = loop->readers; reader; reader = reader->next_in_loop) {
    wake_seq head = wake_reader_head(reader);
    if (head != LOAD(reader->queue->lane->tail)) return false;
  }
  return true;
}

bool wake_loop_admits_tick(wake_member *member) {
  if (!member->quiet) return true;
  wake_loop *loop = member->loop;
  pthread_mutex_lock(&loop->lock);
  bool admits = !loop->ticking || loop->restless > loop->ticking || !queues_are_empty(loop);
  member->quiet = !admits;
  member->ticking = admits;
  loop->restless += admits;
  loop->ticking += admits;
  pthread_mutex_unlock(&loop->lock);
  return admits;
}

static void tell_others(wake_member *member) {
  wake_loop *loop = member->loop;
  pthread_mutex_lock(&loop->lock);
  loop->ticking -= member->ticking;
  member->ticking = false;
  member->quiet = !member->busy;
  if (member->quiet && --loop->restless == 0 && !LOAD(loop->done) && queues_are_empty(loop)) {
    STORE(loop->done, true);
    for (wake_reader *reader = loop->readers; reader; reader = reader->next_in_loop)
      wake_worker_notify(reader->worker);
  }
  pthread_mutex_unlock(&loop->lock);
}

/* No body may be on the worker's stack. */
void wake_loops_report(wake_worker *worker) {
  if (!worker->members || worker->due_count) return;
  for (wake_member *member = worker->members; member; member = member->next) member->busy = false;
  for (int i = 0; i < worker->nodes.count; i++) {
    wake_node *node = worker->nodes.items[i];
    if (node->member && !is_quiet(node)) node->member->busy = true;
  }
  for (wake_member *member = worker->members; member; member = member->next)
    if (!member->quiet && (!member->busy || member->ticking)) tell_others(member);
}
