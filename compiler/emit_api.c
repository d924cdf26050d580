/* What a host program calls: the declarations that the source and the header share, and their
 * definitions. */
#include <string.h>

#include "generator.h"

/* In a template, @ is the graph's name, $ is a host input's name and ^ is its type. */
static void emit_template(Generator *generator, const char *text, const Node *input) {
  const char *port = input ? input->instance->path : "";
  const char *type = input ? input->instance->outputs.items[0]->type->c_name : "";
  while (*text) {
    int size = (int)strcspn(text, "@$^");
    PUT("%.*s", size, text);
    text += size;
    if (*text == '@')
      PUT("%s", generator->name);
    else if (*text == '$')
      PUT("%s", port);
    else if (*text == '^')
      PUT("%s", type);
    text += *text != '\0';
  }
}

static void emit_config(Generator *generator) {
  PUT("typedef struct %s_config {\n", generator->name);
  FOR_EACH (binding, generator->graph->bindings) {
    if (binding->kind != BINDING_PARAM) continue;
    if (binding->help) PUT("  /* %s */\n", c_comment(binding->help));
    write_at(&generator->writer, binding->span, "", declaration(binding->type, binding->name), ";");
  }
  FOR_EACH (instance, generator->graph->instances)
    if (instance->kind == INSTANCE_HOST_OUTPUT)
      PUT("  void (*on_%s)(void *user, %s);\n", instance->path,
          instance->inputs.items[0]->type->c_name);
  PUT("  void *user;\n  bool simulate;\n  uint64_t simulate_seed;\n} %s_config;\n",
      generator->name);
}

static const char graph_declarations[] = "\n@_config @_defaults(void);\n"
                                         "@ *@_open(const @_config *, wake_error *);\n"
                                         "void @_stop(@ *);\n"
                                         "int @_wait(@ *);\n"
                                         "int @_advance(@ *, int64_t);\n"
                                         "int @_close(@ *, wake_error *);\n"
                                         "wake_counts @_counts(@ *);\n"
                                         "wake_graph *@_graph(@ *);\n";

static const char graph_definitions[] =
    "\n@ *@_open(const @_config *wake_given, wake_error *wake_e) {\n"
    "  @_config wake_c = wake_given ? *wake_given : @_defaults();\n"
    "  wake_options wake_o = {.simulate = wake_c.simulate, .seed = wake_c.simulate_seed};\n"
    "  return (@ *)wake_open(&@_table, &wake_c, &wake_o, wake_e);\n}\n"
    "wake_graph *@_graph(@ *wake_g) { return (wake_graph *)wake_g; }\n"
    "void @_stop(@ *wake_g) { wake_stop(@_graph(wake_g)); }\n"
    "int @_wait(@ *wake_g) { return wake_wait(@_graph(wake_g)); }\n"
    "int @_advance(@ *wake_g, int64_t wake_time) { return wake_advance(@_graph(wake_g), "
    "wake_time); }\n"
    "int @_close(@ *wake_g, wake_error *wake_e) { return wake_close(@_graph(wake_g), wake_e); }\n"
    "wake_counts @_counts(@ *wake_g) { return wake_graph_counts(@_graph(wake_g)); }\n";

static const char input_declarations[] =
    "\nint @_$_send(@ *, ^);\n"
    "int @_$_try_send(@ *, ^);\n"
    "int @_$_send_within(@ *, ^, int64_t);\n"
    "size_t @_$_send_many(@ *, ^ const *, size_t);\n"
    "typedef struct @_$_sender @_$_sender;\n"
    "@_$_sender *@_$_sender_open(@ *);\n"
    "void @_$_sender_close(@_$_sender *);\n"
    "WAKE_INLINE int @_$_sender_send(@_$_sender *wake_s, ^ wake_event) {\n";

static const char input_definitions[] =
    "int @_$_send(@ *wake_g, ^ wake_event) {\n"
    "  return @_$_send_within(wake_g, wake_event, WAKE_FOREVER);\n}\n"
    "int @_$_try_send(@ *wake_g, ^ wake_event) { return @_$_send_within(wake_g, wake_event, 0); }\n"
    "size_t @_$_send_many(@ *wake_g, ^ const *wake_events, size_t wake_count) {\n"
    "  wake_port_send(WAKE_PORT, wake_events, wake_count, WAKE_FOREVER, &wake_count);\n"
    "  return wake_count;\n}\n"
    "@_$_sender *@_$_sender_open(@ *wake_g) { return (@_$_sender *)wake_sender_open(WAKE_PORT); }\n"
    "void @_$_sender_close(@_$_sender *wake_s) { wake_sender_close((wake_port *)wake_s); }\n"
    "int @_$_send_within(@ *wake_g, ^ wake_event, int64_t wake_timeout) {\n";

/* The event is copied only on the slow path, so that on the fast one it stays in registers. */
static void emit_send_body(Generator *generator, const Node *input, const char *port,
                           const char *timeout, bool is_private) {
  const char *slow = format("wake_port_send(%s, &wake_copy_of_event, 1, %s, NULL)", port, timeout);
  if (input_is_simple(input) && is_private) {
    PUT("  if (wake_sender_has_room(%s))\n"
        "    return wake_sender_push(%s, &wake_event, sizeof wake_event);\n",
        port, port);
    slow = format("wake_sender_result(%s,\n      %s)", port, slow);
  } else if (input_is_simple(input)) {
    PUT("  if (wake_port_push(%s, &wake_event, sizeof wake_event)) return WAKE_OK;\n", port);
  }
  emit_template(generator, "  ^ wake_copy_of_event = wake_event;\n", input);
  PUT("  return %s;\n}\n", slow);
}

void emit_api_declarations(Generator *generator) {
  emit_template(generator,
                "\n#ifndef WAKE_GRAPH_@\n#define WAKE_GRAPH_@\n#ifdef __cplusplus\nextern \"C\" {\n"
                "#endif\n\ntypedef struct @ @;\n\n",
                NULL);
  emit_config(generator);
  emit_template(generator, graph_declarations, NULL);
  FOR_EACH (node, generator->plan->nodes) {
    if (node->place->stage) continue;
    emit_template(generator, input_declarations, node);
    emit_send_body(generator, node, "(wake_port *)wake_s", "WAKE_FOREVER",
                   input_has_private_senders(node));
  }
  PUT("\n#ifdef __cplusplus\n}\n#endif\n#endif\n");
}

void emit_api_definitions(Generator *generator) {
  PUT("\n/* ---- The host's calls ---- */\n");
  emit_template(generator, graph_definitions, NULL);
  FOR_EACH (node, generator->plan->nodes) {
    if (node->place->stage) continue;
    PUT("\n#define WAKE_PORT wake_graph_port((wake_graph *)wake_g, %d)\n", node->place->index);
    emit_template(generator, input_definitions, node);
    emit_send_body(generator, node, "WAKE_PORT", "wake_timeout", false);
    PUT("#undef WAKE_PORT\n");
  }
}
