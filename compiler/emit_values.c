/* Params, consts, shared state and arguments, and the graph's own `on start` and `on close`.
 *
 * Each const and argument gets a function that computes it. A constant one is called wherever it is
 * used, and folds away. Any other is called once, as the graph opens, and stored in the values. */
#include <stdlib.h>
#include <string.h>

#include "generator.h"

typedef struct {
  const Generator *generator;
  const Value *value;
  const char *values;
} Substitution;

static bool is_computed(const Binding *binding) {
  return binding->kind == BINDING_CONST || binding->kind == BINDING_ARGUMENT;
}

static bool is_stored(const Binding *binding) {
  return is_computed(binding) && !binding->value->constant;
}

bool binding_is_folded(const Binding *binding) {
  return is_computed(binding) && !is_stored(binding);
}

static const char *function_name(const Generator *generator, const Binding *binding) {
  return format("%s_value_%d_%s", generator->name, binding->index, binding->name);
}

static const char *member_name(const Binding *binding) {
  if (binding->kind == BINDING_PARAM) return format("wake_config.%s", binding->name);
  if (binding->kind == BINDING_SHARED) return binding->name;
  return format("wake_%d_%s", binding->index, binding->name);
}

/* `values` is NULL where defaults are worked out, before the graph has any. */
const char *binding_text(const Generator *generator, const Binding *binding, const char *values) {
  if (binding_is_folded(binding)) return format("%s(NULL)", function_name(generator, binding));
  if (!values)
    return binding->kind == BINDING_PARAM ? format("wake_c->%s", binding->name)
                                          : member_name(binding);
  return format("((struct %s_values *)%s)->%s", generator->name, values, member_name(binding));
}

static const char *substitute(const CToken *token, void *context) {
  const Substitution *substitution = context;
  if (token->kind != CTOKEN_NAME || token->member) return NULL;
  FOR_EACH (binding, substitution->value->uses)
    if (same(binding->name, token->text))
      return binding_text(substitution->generator, binding, substitution->values);
  return NULL;
}

const char *value_text(const Generator *generator, const Value *value, const char *values) {
  const Code *code = value->code;
  if (value->uses.count)
    code = code_replace(code, substitute, &(Substitution){generator, value, values});
  /* The line break ends a // comment. */
  return strstr(code->text, "//") ? format("%s\n", code->text) : code->text;
}

static bool is_function(const Type *type) { return same(type->spelling, "function"); }

/* Declares the binding's name in a body. */
void emit_constant(Generator *generator, const Binding *binding, const char *values) {
  const char *text = binding_text(generator, binding, values);
  PUT("  __extension__ const __auto_type %s WAKE_UNUSED = %s;\n", binding->name, text);
}

/* Initialises a variable first, so that an array can take a string. */
void emit_assignment(Generator *generator, const char *place, const Type *type, const Value *value,
                     const char *text) {
  if (!type->length) {
    write_at(&generator->writer, value->code->span, format("  %s = (", place), text, ");");
    return;
  }
  write_at(&generator->writer, value->code->span,
           format("  { __typeof__(%s) wake_initial = ", place), text,
           format("; memcpy(%s, wake_initial, sizeof wake_initial); }", place));
}

void emit_number_function(Generator *generator, const char *name, const Value *value) {
  PUT("static int64_t %s(void *wake_values WAKE_UNUSED) {\n", name);
  write_at(&generator->writer, value->code->span, "  return (int64_t)(",
           value_text(generator, value, "wake_values"), ");");
  PUT("}\n");
}

static void emit_function(Generator *generator, const Binding *binding) {
  const char *text = value_text(generator, binding->value, "wake_values");
  Span span = binding->value->code->span;
  const char *result = binding->type->c_name;
  if (is_function(binding->type)) result = format("&*(%s)", text);
  const char *head = format("WAKE_INLINE WAKE_%s(%s) %s(void *wake_values WAKE_UNUSED) { return (",
                            is_function(binding->type) ? "TYPE_OF" : "UNQUALIFIED", result,
                            function_name(generator, binding));
  write_at(&generator->writer, span, head, text, "); }");
}

static void emit_struct(Generator *generator) {
  PUT("\nstruct %s_values {\n  wake_node wake;\n  %s_config wake_config;\n", generator->name,
      generator->name);
  FOR_EACH (binding, generator->graph->bindings) {
    if (binding->kind == BINDING_SHARED)
      write_at(&generator->writer, binding->span, "", declaration(binding->type, binding->name),
               ";");
    else if (is_stored(binding))
      PUT("  WAKE_UNQUALIFIED(%s) %s;\n", binding->type->c_name, member_name(binding));
  }
  PUT("};\n\n");
}

static void begin_hook(Generator *generator, const char *name) {
  PUT("\nstatic void %s_values_%s(void *wake_values) {\n"
      "  struct %s_values *self WAKE_UNUSED = wake_values;\n",
      generator->name, name, generator->name);
}

static void emit_store(Generator *generator, const Binding *binding) {
  if (is_stored(binding))
    PUT("  self->%s = %s(self);\n", member_name(binding), function_name(generator, binding));
}

static void emit_param_copy(Generator *generator, const Binding *param) {
  const char *member = member_name(param);
  if (param->type->kind == TYPE_BYTES) PUT("  wake_own_bytes(&self->wake, &self->%s);\n", member);
  if (param->type->kind != TYPE_STRING) return;
  PUT("  wake_own_string(&self->wake, &self->%s);\n", member);
  if (!param->awaits_host) return;
  PUT("  if (!self->%s) {\n    wake_fail(&self->wake, %s, %d, \"the param '%s' is required\");\n"
      "    return;\n  }\n",
      member, c_string(param->span.file->name), span_line(param->span), param->name);
}

static void emit_init(Generator *generator) {
  begin_hook(generator, "init");
  FOR_EACH (binding, generator->graph->bindings) {
    if (binding->kind == BINDING_PARAM) emit_param_copy(generator, binding);
    if (binding->kind == BINDING_CONST) emit_store(generator, binding);
    if (binding->kind == BINDING_SHARED && binding->value)
      emit_assignment(generator, format("self->%s", binding->name), binding->type, binding->value,
                      value_text(generator, binding->value, "self"));
  }
  PUT("}\n");
  begin_hook(generator, "bind");
  FOR_EACH (binding, generator->graph->bindings)
    if (binding->kind == BINDING_ARGUMENT) emit_store(generator, binding);
  PUT("}\n");
}

static void emit_hook(Generator *generator, const char *name, const Code *body) {
  if (!body) return;
  Unit unit = {0};
  unit_add_code(&unit, body);
  begin_hook(generator, name);
  define_calls(generator, &unit, NULL);
  Table declared = {0};
  FOR_EACH (binding, generator->graph->bindings)
    if ((binding->kind == BINDING_PARAM || binding->kind == BINDING_CONST) &&
        code_mentions(body, binding->name) && !table_add(&declared, binding->name, binding))
      emit_constant(generator, binding, "self");
  write_at(&generator->writer, body->span, "{",
           rewrite_body(&unit, &(Instance){0}, body, NULL, false), "}");
  undefine_calls(generator, &unit);
  PUT("}\n");
}

static int compare_indexes(const void *left, const void *right) {
  return (*(Binding *const *)left)->index - (*(Binding *const *)right)->index;
}

/* Declares the stored consts that the param rests on, but for those in `declared`. */
static void emit_local_consts(Generator *generator, const Binding *param, Table *declared) {
  LIST(const Binding) needed = {0};
  APPEND(needed, param);
  FOR_EACH (user, needed)
    FOR_EACH (used, user->value->uses)
      if (is_stored(used) && !table_add(declared, member_name(used), used)) APPEND(needed, used);
  qsort((void *)needed.items, (size_t)needed.count, sizeof(Binding *), compare_indexes);
  FOR_EACH (used, needed)
    if (used != param)
      write_at(&generator->writer, used->value->code->span,
               format("  WAKE_UNQUALIFIED(%s) %s = (", used->type->c_name, member_name(used)),
               value_text(generator, used->value, NULL), ");");
}

void emit_default(Generator *generator, const Binding *param, Table *declared) {
  emit_local_consts(generator, param, declared);
  emit_assignment(generator, format("wake_c->%s", param->name), param->type, param->value,
                  value_text(generator, param->value, NULL));
}

static void emit_defaults(Generator *generator) {
  const char *name = generator->name;
  PUT("\n%s_config %s_defaults(void) {\n  %s_config wake_c[1] = {{.user = NULL}};\n", name, name,
      name);
  Table declared = {0};
  FOR_EACH (binding, generator->graph->bindings)
    if (binding->kind == BINDING_PARAM && !binding->awaits_host)
      emit_default(generator, binding, &declared);
  PUT("  return *wake_c;\n}\n");
}

void emit_values(Generator *generator) {
  emit_struct(generator);
  FOR_EACH (binding, generator->graph->bindings)
    if (is_computed(binding)) emit_function(generator, binding);
  emit_defaults(generator);
  emit_init(generator);
  emit_hook(generator, "start", generator->graph->on_start);
  emit_hook(generator, "close", generator->graph->on_close);
}
