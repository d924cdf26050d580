/* Small questions about the parts of a graph. */
#include "graph.h"

#include "table.h"

bool wire_has_own_lane(const Wire *wire) {
  return wire->full != FULL_WAIT || wire->merge != MERGE_NONE || wire->feedback;
}

bool wire_has_own_queue(const Wire *wire) { return wire_has_own_lane(wire) || wire->after.count; }

bool type_is_unknown(const Type *type) { return same(type->spelling, "?"); }

bool types_match(const Type *a, const Type *b) {
  return type_is_unknown(a) || type_is_unknown(b) || same(a->spelling, b->spelling);
}

const char *input_label(const Input *input) {
  const char *path = input->instance->path;
  return same(input->name, "next") ? path : format("%s.%s", path, input->name);
}

const char *output_label(const Output *output) {
  const char *path = output->instance->path;
  return output->name ? format("%s.%s", path, output->name) : path;
}

Span instance_declared_at(const Instance *instance) {
  return instance->span.file->standard ? instance->outer_span : instance->span;
}
