/* A generated main(): a table of the params, for wake_main() in the runtime. */
#include "bounds.h"
#include "generator.h"

static bool is_just(const Value *value, const Binding *param) {
  return value && value->code->tokens.count == 1 && value->uses.count == 1 &&
         value->uses.items[0] == param;
}

/* The members that bound a param which is a stage's option. */
static const char *range_of(const Graph *graph, const Binding *param) {
  FOR_EACH (stage, graph->stages)
    if (is_just(stage->threads, param))
      return format(", .positive = true, .most = %d", MAX_THREADS);
  FOR_EACH (stage, graph->stages)
    if (is_just(stage->capacity, param)) return ", .positive = true";
  return "";
}

static const char *kind_of(const Type *type) {
  if (type->kind == TYPE_BYTES) return "WAKE_PARAM_BYTES";
  if (type->kind == TYPE_STRING) return "WAKE_PARAM_STRING";
  if (type->kind == TYPE_DURATION) return "WAKE_PARAM_DURATION";
  return format("WAKE_PARAM_KIND(%s)", type->c_name);
}

static bool follows_others(const Binding *param) {
  if (param->kind != BINDING_PARAM || !param->value) return false;
  FOR_EACH (used, param->value->uses)
    if (used->kind == BINDING_PARAM) return true;
  return false;
}

static const char *derivation_name(const Generator *generator, const Binding *param) {
  return format("%s_value_%d_%s", generator->name, param->index, param->name);
}

static void emit_derivation(Generator *generator, const Binding *param) {
  PUT("\nstatic void %s(void *wake_config) {\n  %s_config *wake_c = wake_config;\n",
      derivation_name(generator, param), generator->name);
  emit_default(generator, param, &(Table){0});
  PUT("}\n");
}

static void emit_param(Generator *generator, const Binding *param) {
  PUT("  {.name = %s, .type = %s, .fallback = %s,\n   .help = %s,\n", c_string(param->name),
      c_string(param->type->spelling), c_string(param->value ? param->value->written : NULL),
      c_string(param->help));
  write_at(&generator->writer, param->span, "   .kind = ", kind_of(param->type), ",");
  if (follows_others(param)) PUT("   .derive = %s,\n", derivation_name(generator, param));
  PUT("   .offset = offsetof(%s_config, %s), .size = sizeof(%s)%s},\n", generator->name,
      param->name, param->type->c_name, range_of(generator->graph, param));
}

static bool takes_arguments(const Generator *generator) {
  FOR_EACH (node, generator->plan->nodes)
    if (unit_calls(unit_of(generator, node), "arguments")) return true;
  return generator->graph->on_start && code_calls(generator->graph->on_start, "arguments");
}

void emit_main(Generator *generator) {
  const char *name = generator->name;
  int count = 0;
  FOR_EACH (binding, generator->graph->bindings)
    if (follows_others(binding)) emit_derivation(generator, binding);
  FOR_EACH (binding, generator->graph->bindings) {
    if (binding->kind != BINDING_PARAM) continue;
    if (!count++) PUT("\nstatic const wake_param_def %s_table_params[] = {\n", name);
    emit_param(generator, binding);
  }
  if (count) PUT("};\n");
  PUT("\nint main(int wake_argc, char **wake_argv) {\n"
      "  static const wake_program_def wake_program = {\n    .name = %s, .graph = &%s_table,\n",
      c_string(name), name);
  if (count) PUT("    .params = %s_table_params, .param_count = %d,\n", name, count);
  if (takes_arguments(generator)) PUT("    .takes_arguments = true,\n");
  PUT("  };\n  %s_config wake_config = %s_defaults();\n"
      "  return wake_main(&wake_program, &wake_config, wake_argc, wake_argv);\n}\n",
      name, name);
}
