/* The small calls of a handler's body: time, arguments, keep and forget. */
#include <stdlib.h>

#include "engine.h"

int64_t wake_now(const wake_node *node) { return wake_graph_now(node->worker->graph); }

void wake_end_batch(wake_node *node) {
  int saved = errno;
  wake_flush_above(node->worker, node->rank);
  errno = saved;
}

bool wake_can_watch(const wake_node *node) {
  return node->worker->stage->def->kind != WAKE_STAGE_INLINE;
}

bool wake_simulated(const wake_node *node) { return node->worker->graph->simulation != NULL; }

char *const *wake_arguments(const wake_node *node, int *count) {
  *count = node->worker->graph->options.argument_count;
  return node->worker->graph->options.arguments;
}

static const char no_copy[1];

wake_bytes wake_duplicate(const char *data, size_t size) {
  int saved = errno;
  char *copy = malloc(size + 1);
  errno = saved;
  if (!copy) return (wake_bytes){no_copy, 0};
  if (size) memcpy(copy, data, size);
  copy[size] = '\0';
  return (wake_bytes){copy, size};
}

void wake_fail_to_keep(wake_node *node) {
  int saved = errno;
  bool knew_of_failure = wake_node_left_its_body(node);
  errno = ENOMEM;
  wake_fail(node, NULL, 0, "out of memory for a copy of an event");
  node->failed_unawares = !knew_of_failure;
  errno = saved;
}

void wake_release(const char *data) {
  if (data != no_copy) free((char *)data);
}

void wake_own_bytes(wake_node *node, wake_bytes *bytes) {
  char *copy = ALLOCATE(node->worker->graph, bytes->size + 1, char);
  if (!copy)
    wake_node_fault(node, ENOMEM, "out of memory");
  else
    bytes->data = bytes->size ? memcpy(copy, bytes->data, bytes->size) : copy;
}

void wake_own_string(wake_node *node, const char **string) {
  if (!*string) return;
  wake_bytes bytes = wake_str(*string);
  wake_own_bytes(node, &bytes);
  *string = bytes.data;
}
