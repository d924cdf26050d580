/* The top of the generated file: includes, events and the graph's own C. */
#include <inttypes.h>
#include <string.h>

#include "diag.h"
#include "generator.h"

const char *declaration(const Type *type, const char *name) {
  const char *gap = type->c_name[strlen(type->c_name) - 1] == '*' ? "" : " ";
  return type->length ? format("%s%s%s[%s]", type->c_name, gap, name, type->length)
                      : format("%s%s%s", type->c_name, gap, name);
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
