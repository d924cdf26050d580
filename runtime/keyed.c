/* The life of each key of a `per` instance. key_table.c stores them. */
#include "engine.h"

void wake_key_mark_dirty(wake_key *key) {
  wake_node *node = key->node;
  node->dirty = true;
  key->dirty = wake_key_list_append(&node->keys.dirty, key);
  if (key->dirty) return;
  errno = ENOMEM;
  wake_fail(node, NULL, 0, "out of memory");
}

/* A key that the dirty list still points at is freed by the next flush. */
static void remove_key(wake_key *key) {
  wake_keys *keys = &key->node->keys;
  wake_key_list *dirty = &keys->dirty;
  wake_cancel_all(key->node, key);
  key->status = WAKE_ENDED;
  keys->order.items[key->position] = NULL;
  keys->live--;
  if (key->dirty && dirty->count && dirty->items[dirty->count - 1] == key) {
    dirty->count--;
    key->dirty = false;
  }
  if (!key->dirty) wake_key_free(key);
  wake_keys_shrink(keys);
}

static bool has_pending(wake_key *key) {
  const wake_node *node = key->node;
  for (int i = 0; i < node->def->alarm_count; i++)
    if (wake_alarm_at(node, key, i)->position) return true;
  for (int i = 0; i < node->def->watch_count; i++)
    if (wake_watch_at(node, key, i)->node) return true;
  return false;
}

static void flush_key(wake_key *key) {
  if (key->node->def->flush && !key->node->failed_itself) key->node->def->flush(key);
}

/* Once the node has ended, nothing is looked up and the table is left as it is. */
static void stop_taking_events(wake_key *key) {
  if (key->status != WAKE_RUNNING) return;
  if (!key->node->keys.ended) wake_keys_unlink(&key->node->keys, key);
  key->status = WAKE_ENDING;
}

static void end_key(wake_key *key) {
  wake_node *node = key->node;
  key->status = WAKE_LINGERING;
  if (key->dirty) flush_key(key);
  wake_cancel_periods(node, key);
  if (node->failed) wake_cancel_all(node, key);
  wake_run_ending(node, key);
}

void wake_key_settle(wake_key *key) {
  if (key->status == WAKE_ENDING) end_key(key);
  if (key->status != WAKE_LINGERING || has_pending(key)) return;
  if (key->node->def->close) key->node->def->close(key);
  remove_key(key);
}

void wake_key_after_trigger(wake_key *key) {
  if (key->status == WAKE_LINGERING && !has_pending(key)) flush_key(key);
  wake_key_handled(key);
}

/* The dirty list has the key settled even if this is not called from one of its own bodies. */
void wake_key_complete(wake_key *key) {
  int saved = errno;
  if (key->status != WAKE_ENDED) wake_cancel_all(key->node, key);
  stop_taking_events(key);
  wake_key_touch(key);
  errno = saved;
}

bool wake_key_start(wake_key *key) {
  wake_node *node = key->node;
  if (node->def->init) node->def->init(key);
  wake_start_periods(node, key);
  if (node->def->start && !node->failed_itself) node->def->start(key);
  if (key->status == WAKE_RUNNING && !node->failed_itself) return true;
  WAKE_COUNT(node->refused, 1);
  stop_taking_events(key);
  if (wake_node_left_its_body(node))
    remove_key(key);
  else
    wake_key_settle(key);
  return false;
}

void wake_keys_flush(wake_node *node) {
  wake_key_list *dirty = &node->keys.dirty;
  for (uint32_t i = 0; i < dirty->count; i++) {
    wake_key *key = dirty->items[i];
    dirty->items[i] = NULL;
    if (key->status == WAKE_ENDED) {
      wake_key_free(key);
      continue;
    }
    flush_key(key);
    key->dirty = false;
    wake_key_handled(key);
  }
  dirty->count = 0;
}

void wake_keys_broadcast(wake_node *node, void (*deliver)(void *self, const void *event),
                         const void *event) {
  wake_keys *keys = &node->keys;
  keys->iterating = true;
  for (uint32_t i = 0; i < keys->order.count && node->status == WAKE_RUNNING; i++) {
    wake_key *key = keys->order.items[i];
    if (key && key->status == WAKE_RUNNING) deliver(key, event);
  }
  keys->iterating = false;
  wake_keys_shrink(keys);
}

static void end_each_key(wake_node *node) {
  wake_keys *keys = &node->keys;
  keys->iterating = true;
  for (uint32_t i = 0; i < keys->order.count; i++) {
    wake_key *key = keys->order.items[i];
    if (!key) continue;
    stop_taking_events(key);
    if (node->failed) wake_cancel_all(node, key);
    wake_key_settle(key);
  }
}

/* Ends every key when the node has ended, and again those that linger if it then fails. */
void wake_keys_end(wake_node *node) {
  wake_keys *keys = &node->keys;
  if (!keys->ended) {
    keys->ended = true;
    keys->ended_in_error = node->failed;
    end_each_key(node);
  }
  if (node->failed && !keys->ended_in_error) {
    keys->ended_in_error = true;
    end_each_key(node);
  }
}
