/* Finds the types that handlers want to encode, and refuses those that cannot be. */
#include "schema.h"

#include <string.h>

#include "check.h"
#include "diag.h"
#include "table.h"

static SchemaUse *new_use(const Graph *graph, const Instance *instance, const char *name) {
  SchemaUse *use = NEW(SchemaUse);
  use->name = name;
  FOR_EACH (argument, instance->type_arguments) {
    if (!same(argument->name, name)) continue;
    use->type = argument->type;
    use->is_parameter = true;
    return use;
  }
  FOR_EACH (event, graph->events) {
    if (!same(event->name, name)) continue;
    Type *type = NEW(Type);
    *type = (Type){.kind = TYPE_EVENT, .spelling = name, .c_name = name, .event = event};
    use->type = type;
  }
  return use;
}

SchemaUses schema_uses(const Graph *graph, const Instance *instance) {
  SchemaUses uses = {0};
  Table seen = {0};
  Codes codes = codes_of(instance);
  FOR_EACH (code, codes)
    FOR_EACH (token, code->tokens) {
      if (!token->called || !same(token->text, "WAKE_SCHEMA") ||
          token_index + 2 >= code->tokens.count)
        continue;
      const CToken *name = code->tokens.items[token_index + 2];
      if (table_add(&seen, name->text, name)) continue;
      SchemaUse *use = new_use(graph, instance, name->text);
      use->span = token_span(code, name);
      APPEND(uses, use);
    }
  return uses;
}

/* The words of a typedef without its own name, and without what stands in braces. */
static const char *typedef_target(const Code *code, const char *name) {
  const char *target = NULL;
  int depth = 0;
  FOR_EACH (token, code->tokens) {
    depth += same(token->text, "{");
    if (!depth && !same(token->text, name) && !is_one_of(token->text, "typedef volatile ;"))
      target = target ? format("%s %s", target, token->text) : token->text;
    depth -= same(token->text, "}");
  }
  return target && !strchr(target, ',') ? target : NULL;
}

Scalar study_scalar(const Graph *graph, const Type *type) {
  enum { MOST_TYPEDEFS = 16 };
  const char *spelling = type->spelling;
  for (int i = 0; i < MOST_TYPEDEFS && c_arithmetic(spelling).kind == ARITHMETIC_NONE; i++) {
    const Code *code = table_get(&graph->typedefs, spelling);
    const char *target = code ? typedef_target(code, spelling) : NULL;
    if (!target) break;
    spelling = target;
  }
  const char *first = first_word(spelling);
  bool is_double = same(spelling, "double");
  Scalar scalar = {.arithmetic = c_arithmetic(same(first, "enum") ? "int" : spelling),
                   .is_double = is_double};
  scalar.refused =
      strpbrk(spelling, "*[") || is_one_of(first, "struct union") || strstr(spelling, "__int128") ||
      (scalar.arithmetic.kind == ARITHMETIC_FLOAT && !is_double && !same(spelling, "float"));
  return scalar;
}

static bool is_refused(const Graph *graph, const Type *type) {
  return type->kind == TYPE_C && study_scalar(graph, type).refused;
}

static void hint_at_types(Diagnostic *error) {
  add_hint(error, "use integers, float, double, bool, duration, bytes, string, and events and "
                  "arrays of those");
}

static void check_fields(const Graph *graph, const Instance *user, const Event *event,
                         Table *checked) {
  if (table_add(checked, event->name, event)) return;
  FOR_EACH (field, event->fields) {
    if (field->type->event) check_fields(graph, user, field->type->event, checked);
    if (!is_refused(graph, field->type)) continue;
    Diagnostic *error =
        error_at(field->span, "the field '%s' of '%s' cannot be encoded: it is '%s'", field->name,
                 event->name, field->type->spelling);
    add_note(error, user->outer_span, "'%s' needs an encoding of it", user->path);
    hint_at_types(error);
  }
}

void check_schemas(const Graph *graph) {
  Table checked = {0};
  FOR_EACH (instance, graph->instances) {
    SchemaUses uses = schema_uses(graph, instance);
    FOR_EACH (use, uses) {
      if (!use->type)
        add_hint(error_at(use->span, "'%s' is neither an event nor a type parameter", use->name),
                 "declare it as an event, so that wakec knows its fields");
      else if (use->type->event)
        check_fields(graph, instance, use->type->event, &checked);
      else if (is_refused(graph, use->type))
        hint_at_types(error_at(instance->outer_span,
                               "'%s' needs an encoding of '%s', which has none", instance->path,
                               use->type->spelling));
    }
  }
}
