/* The rules for single wires: repeats, pointers and their owners, and options. */
#include <string.h>

#include "check.h"
#include "cnames.h"
#include "diag.h"
#include "table.h"

static void check_repeat(const Wire *wire, Table *seen) {
  if (wire->diverted_from) return;
  const Wire *first = table_add(seen, format("%p %p", (void *)wire->from, (void *)wire->to), wire);
  if (!first) return;
  Diagnostic *error = error_at(wire->span, "'%s' is wired to '%s' twice", output_label(wire->from),
                               input_label(wire->to));
  add_note(error, first->span, "it is first wired here");
  add_hint(error, "remove one of the wires");
}

/* Why the wire has a queue, as the end of a sentence; NULL if it is a direct call. */
static const char *queue_reason(const Wire *wire) {
  const Instance *from = wire->from->instance;
  const Instance *to = wire->to->instance;
  if (wire_has_own_queue(wire)) return "its options give it a queue";
  if (from->kind == INSTANCE_HOST_INPUT)
    return to->stage->kind == STAGE_INLINE ? NULL : "it comes from the host's threads";
  if (from->stage != to->stage)
    return format("it crosses from the stage '%s' to '%s'", from->stage->name, to->stage->name);
  if (to->key_type && to->stage->kind == STAGE_POOL)
    return "it goes by a queue to the thread that owns its key";
  return NULL;
}

static void note_pointer_field(Diagnostic *error, const Type *type) {
  const Field *holder = NULL;
  while (type->event) {
    FOR_EACH (field, type->event->fields) {
      holder = field;
      if (field->type->pointer) break;
    }
    if (!holder) return;
    type = holder->type;
  }
  if (holder) add_note(error, holder->span, "the pointer is declared here");
}

static void check_pointer(const Wire *wire) {
  const Type *type = wire->from->type;
  if (!type->pointer || wire->handoff || !types_match(type, wire->to->type)) return;
  const char *reason = queue_reason(wire);
  if (!reason) return;
  Diagnostic *error = error_at(wire->span, "this wire cannot carry the pointer %s'%s': %s",
                               type->event ? "in " : "", type->spelling, reason);
  note_pointer_field(error, type);
  add_hint(
      error, "%s",
      wire->merge != MERGE_NONE
          ? "send the data by value, or as bytes, which are copied"
          : "send the data as bytes, which are copied, or pass its ownership: [handoff: free]");
}

static void check_handoff(const Wire *wire) {
  const Type *type = wire->from->type;
  if (!wire->handoff || wire->diverted_from) return;
  if (type->kind != TYPE_C && type->kind != TYPE_EVENT) {
    add_hint(error_at(wire->span, "'handoff' passes on a pointer, but this wire carries '%s'",
                      type->spelling),
             "remove 'handoff': a queue copies %s by itself", type->spelling);
    return;
  }
  FOR_EACH (other, wire->from->wires) {
    if (other->to == wire->to || other->diverted_from) continue;
    Diagnostic *error = error_at(wire->span, "'handoff' needs one receiver, but '%s' has several",
                                 output_label(wire->from));
    add_note(error, other->span, "it is also wired here");
    add_hint(error, "give the sender an output for each receiver, or send bytes, which are copied");
    return;
  }
}

static void check_merge(const Wire *wire) {
  if (wire->merge != MERGE_SUM && wire->merge != MERGE_OR) return;
  const Type *type = wire->from->type;
  bool is_number = (type->kind == TYPE_C || type->kind == TYPE_DURATION) && !type->pointer &&
                   !is_one_of(first_word(type->spelling), "struct union");
  bool is_float = c_arithmetic(type->spelling).kind == ARITHMETIC_FLOAT;
  if (is_number && (wire->merge == MERGE_SUM || !is_float)) return;
  add_hint(error_at(wire->span, "'merge: %s' needs %s, but this wire carries '%s'",
                    wire->merge == MERGE_SUM ? "sum" : "or",
                    wire->merge == MERGE_SUM ? "numbers" : "integers", type->spelling),
           "use merge: last, or name a C function: T f(T older, T newer)");
}

static void check_all(const Wire *wire) {
  const Instance *to = wire->to->instance;
  if (!wire->all || to->key_type) return;
  Diagnostic *error =
      error_at(wire->span, "'all' sends to every key, but '%s' has no keys", to->path);
  add_note(error, to->span, "it is declared here, without 'per'");
  add_hint(error, "remove 'all', or declare the instance 'per FIELD'");
}

static void check_after(const Wire *wire) {
  FOR_EACH (awaited, wire->after) {
    const Instance *instance = awaited->to->instance;
    if (wire_has_own_queue(awaited) || awaited->all || awaited->diverted_from) {
      Diagnostic *error =
          error_at(wire->span, "'after' needs '%s' to be wired without options", instance->path);
      add_note(error, awaited->span, "it is wired here");
      add_hint(error, "remove that wire's options; to wait for several instances, name them all: "
                      "after: (x, y)");
    } else if (instance->stage->kind == STAGE_POOL) {
      Diagnostic *error = error_at(wire->span,
                                   "'after' cannot wait for '%s', which is in the pool "
                                   "'%s'",
                                   instance->path, instance->stage->name);
      add_note(error, instance->stage_span, "it is placed here");
      add_hint(error, "move '%s' to a stage with one thread", instance->path);
    }
  }
}

void check_wires(const Graph *graph) {
  Table seen = {0};
  FOR_EACH (wire, graph->wires) {
    check_repeat(wire, &seen);
    check_pointer(wire);
    check_handoff(wire);
    check_merge(wire);
    check_all(wire);
    check_after(wire);
  }
}
