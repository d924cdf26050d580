/* The top of the generated file: includes, events, the graph's own C, and what events need in
 * order to be copied into a queue or used as keys. */
#include <inttypes.h>
#include <string.h>

#include "diag.h"
#include "generator.h"

const char *declaration(const Type *type, const char *name) {
  const char *gap = type->c_name[strlen(type->c_name) - 1] == '*' ? "" : " ";
  return type->length ? format("%s%s%s[%s]", type->c_name, gap, name, type->length)
                      : format("%s%s%s", type->c_name, gap, name);
}

bool is_bulky(const Type *type) {
  if (!type->event || type->borrows || type->pointer) return false;
  FOR_EACH (field, type->event->fields)
    if (field->type->length) return true;
  return type->event->fields.count > 8;
}

const char *event_parameter(const Type *type) {
  return is_bulky(type) ? format("const %s *wake_event", type->c_name)
                        : declaration(type, "wake_event");
}

const char *event_value(const Type *type) {
  return is_bulky(type) ? "(*wake_event)" : "wake_event";
}

const char *event_from(const Type *type, const char *lvalue) {
  return format("%s WAKE_UNUSED = %s%s", event_parameter(type), is_bulky(type) ? "&" : "", lvalue);
}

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

void emit_includes(Generator *generator) {
  FOR_EACH (include, generator->graph->includes)
    write_at(&generator->writer, include->span, "#include ", include->target, "");
}

/* The guard lets the headers of two graphs that import one event share a source file. It holds a
 * hash of the fields, so that two different events of one name are still an error there. */
static void emit_event(Generator *generator, const Event *event) {
  uint32_t hash = 0;
  FOR_EACH (field, event->fields)
    for (const char *at = declaration(field->type, field->name); *at; at++)
      hash = hash * 33 + (unsigned char)*at;
  const char *guard = format("WAKE_EVENT_%s_%08" PRIx32, event->name, hash);
  PUT("\n#ifndef %s\n#define %s\ntypedef struct %s %s;\nstruct %s {\n", guard, guard, event->name,
      event->name, event->name);
  FOR_EACH (field, event->fields)
    write_at(&generator->writer, field->span, "", declaration(field->type, field->name), ";");
  if (!event->fields.count) PUT("  char wake_empty;\n");
  PUT("};\n#endif\n");
}

/* The first name in the text that a c block defines, and that has not been written yet; or NULL. */
static const char *awaited_in(const Generator *generator, const char *text) {
  const Code *code = code_new((Span){0}, text);
  FOR_EACH (token, code->tokens)
    if (table_get(&generator->item_names, token->text) &&
        !table_get(&generator->written, token->text))
      return token->text;
  return NULL;
}

static const char *awaited_by(const Generator *generator, const Event *event) {
  FOR_EACH (field, event->fields) {
    const Type *type = field->type;
    if (type->event && !table_get(&generator->written, type->event->name)) return type->event->name;
    const char *name = type->event ? NULL : awaited_in(generator, type->c_name);
    if (!name && type->length) name = awaited_in(generator, type->length);
    if (name) return name;
  }
  return NULL;
}

/* A header has no c blocks, so all that a port carries must have been written without them. */
void require_port_types(const Generator *generator) {
  FOR_EACH (port, generator->graph->instances) {
    if (port->kind != INSTANCE_HOST_INPUT && port->kind != INSTANCE_HOST_OUTPUT) continue;
    const Type *type =
        port->inputs.count ? port->inputs.items[0]->type : port->outputs.items[0]->type;
    bool is_opaque = type->pointer && strstr(type->c_name, "struct ");
    if (type->event ? table_get(&generator->written, type->event->name) != NULL
                    : is_opaque || !awaited_in(generator, type->c_name))
      continue;
    add_hint(error_at(port->span,
                      "the header cannot declare '%s': '%s' needs a type from a c block",
                      port->path, type->spelling),
             "move that type to a C header, and include it");
  }
}

typedef LIST(const Event) Events;

static void emit_when_ready(Generator *generator, const Event *event);

static void mark_written(Generator *generator, const char *name) {
  if (table_add(&generator->written, name, name)) return;
  const Events *waiting = table_get(&generator->waiting, name);
  if (!waiting) return;
  FOR_EACH (event, *waiting) emit_when_ready(generator, event);
}

static void emit_when_ready(Generator *generator, const Event *event) {
  const char *awaited = awaited_by(generator, event);
  if (awaited) {
    table_add(&generator->waiting, awaited, NEW(Events));
    Events *waiting = table_get(&generator->waiting, awaited);
    APPEND(*waiting, event);
    return;
  }
  emit_event(generator, event);
  mark_written(generator, event->name);
}

/* An event comes before the c blocks, which may use it, unless its fields need their types. */
void emit_ready_events(Generator *generator) {
  FOR_EACH (event, generator->graph->events) emit_when_ready(generator, event);
}

/* A graph may use only some of what an imported file offers. */
static void emit_c_code(Generator *generator, const Code *code) {
  bool is_imported = code->span.file != generator->graph->file;
  if (is_imported) PUT("WAKE_BEGIN_IMPORTED\n");
  write_at(&generator->writer, code->span, "", code->text, "");
  if (is_imported) PUT("WAKE_END_IMPORTED\n");
}

void emit_c_blocks(Generator *generator) {
  if (!generator->waiting.count) {
    FOR_EACH (block, generator->graph->c_blocks) emit_c_code(generator, block);
    return;
  }
  FOR_EACH (item, generator->items) {
    emit_c_code(generator, item->code);
    FOR_EACH (name, item->names) mark_written(generator, name);
    FOR_EACH (name, item->macros) mark_written(generator, name);
  }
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
