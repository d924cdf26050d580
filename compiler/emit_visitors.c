/* What a type needs in order to be copied into a queue or used as a key: a visitor for what it
 * borrows, a hash and an equality. */
#include "generator.h"

/* The runtime's function for bytes or a string, or the generated one for an event. */
static const char *function_for(const Generator *generator, const Type *type, const char *verb) {
  if (type->kind == TYPE_EVENT)
    return format("%s_event_%s_%s", generator->name, verb, type->event->name);
  return format("wake_%s_%s", verb, type->kind == TYPE_BYTES ? "bytes" : "string");
}

static bool is_plain(const Type *type) {
  return type->kind == TYPE_C || type->kind == TYPE_DURATION;
}

const char *visitor_of(const Generator *generator, const Type *type) {
  return function_for(generator, type, "visit");
}

const char *hash_of(const Generator *generator, const Type *type, const char *value,
                    const char *seed) {
  if (is_plain(type)) return format("WAKE_HASH_PLAIN(%s, %s)", value, seed);
  return format("%s(&%s, %s)", function_for(generator, type, "hash"), value, seed);
}

const char *equality_of(const Generator *generator, const Type *type, const char *a,
                        const char *b) {
  if (is_plain(type)) return format("WAKE_EQUAL_PLAIN(%s, %s)", a, b);
  return format("%s(&%s, &%s)", function_for(generator, type, "equal"), a, b);
}

/* Starts a statement about each element of the field, and returns how that names the element. */
static const char *begin_field(Generator *generator, const Field *field) {
  PUT("  ");
  if (!field->type->length) return field->name;
  PUT("for (size_t wake_i = 0; wake_i < (%s); wake_i++) ", field->type->length);
  return format("%s[wake_i]", field->name);
}

static bool event_borrows(const Event *event) {
  FOR_EACH (field, event->fields)
    if (field->type->borrows) return true;
  return false;
}

static void emit_visitor(Generator *generator, const Event *event) {
  PUT("\nWAKE_INLINE void %s_event_visit_%s(%s *wake_event, wake_visit *wake_v) {\n",
      generator->name, event->name, event->name);
  FOR_EACH (field, event->fields) {
    if (!field->type->borrows) continue;
    const char *element = begin_field(generator, field);
    PUT("%s(&wake_event->%s, wake_v);\n", visitor_of(generator, field->type), element);
  }
  PUT("}\n");
}

static void emit_key_functions(Generator *generator, const Event *event) {
  PUT("\nWAKE_FUSED uint64_t %s_event_hash_%s(const %s *wake_a WAKE_UNUSED, uint64_t wake_hash) "
      "{\n",
      generator->name, event->name, event->name);
  FOR_EACH (field, event->fields) {
    const char *element = begin_field(generator, field);
    PUT("wake_hash = %s;\n",
        hash_of(generator, field->type, format("wake_a->%s", element), "wake_hash"));
  }
  PUT("  return wake_hash;\n}\n");
  PUT("\nWAKE_FUSED bool %s_event_equal_%s(const %s *wake_a WAKE_UNUSED, const %s *wake_b "
      "WAKE_UNUSED) {\n",
      generator->name, event->name, event->name, event->name);
  FOR_EACH (field, event->fields) {
    const char *element = begin_field(generator, field);
    PUT("if (!%s) return false;\n",
        equality_of(generator, field->type, format("wake_a->%s", element),
                    format("wake_b->%s", element)));
  }
  PUT("  return true;\n}\n");
}

/* The events that are keys, or parts of keys. An event comes after those that it holds. */
static Table find_key_events(const Graph *graph) {
  Table keys = {0};
  FOR_EACH (instance, graph->instances)
    if (instance->key_type && instance->key_type->event)
      table_add(&keys, instance->key_type->event->name, instance);
  for (int i = graph->events.count - 1; i >= 0; i--)
    if (table_get(&keys, graph->events.items[i]->name))
      FOR_EACH (field, graph->events.items[i]->fields)
        if (field->type->event) table_add(&keys, field->type->event->name, field);
  return keys;
}

void emit_event_functions(Generator *generator) {
  Table keys = find_key_events(generator->graph);
  Buffer visitors = {0};
  FOR_EACH (event, generator->graph->events) {
    if (table_get(&keys, event->name)) emit_key_functions(generator, event);
    if (!event_borrows(event)) continue;
    emit_visitor(generator, event);
    buffer_add_text(&visitors, format(" \\\n  %s: %s_event_visit_%s,", event->name, generator->name,
                                      event->name));
  }
  PUT("\n#define WAKE_EVENT_VISITORS%s\n", visitors.text ? visitors.text : "");
}
