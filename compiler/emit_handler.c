/* One instance's own section: its state, its helpers and its bodies, as the user wrote them. What
 * its emits do is filled in later, by emit_wiring.c. */
#include "generator.h"

const char *hook_name(Hook hook) {
  static const char *const names[HOOK_COUNT] = {"start",     "poll",  "flush",
                                                "completed", "error", "close"};
  return names[hook];
}

const char *emit_function_name(const Generator *generator, const Output *output) {
  const char *prefix = prefix_of(generator, generator->plan->node_of[output->instance->index]);
  const char *verb = is_bulky(output->type) ? "send" : "emit";
  return output->name ? format("%s_%s_%s", prefix, verb, output->name)
                      : format("%s_%s", prefix, verb);
}

/* "alarm_retry", "watch_input" or "every_2". */
const char *trigger_name(const Instance *instance, int index) {
  const Trigger *trigger = instance->triggers.items[index];
  if (trigger->kind == TRIGGER_EVERY) return format("every_%d", index);
  return format("%s_%s", trigger->kind == TRIGGER_ALARM ? "alarm" : "watch", trigger->name);
}

bool has_init(const Instance *instance) {
  FOR_EACH (state, instance->states)
    if (state->initial) return true;
  return false;
}

static void emit_state(Generator *generator, const Node *node) {
  const Unit *unit = unit_of(generator, node);
  const Instance *instance = node->instance;
  PUT("struct %s {\n  %s wake;\n", unit->prefix, instance->key_type ? "wake_key" : "wake_node");
  if (instance->key_type) PUT("  %s;\n", declaration(instance->key_type, "wake_key"));
  if (has_hold(unit, instance)) PUT("  wake_hold wake_hold;\n");
  FOR_EACH (state, instance->states) {
    Type type = *state->type;
    type.c_name = rewrite_text(unit, type.c_name);
    if (type.length) type.length = rewrite_text(unit, type.length);
    write_at(&generator->writer, state->span, "", declaration(&type, state->name), ";");
  }
  FOR_EACH (trigger, instance->triggers)
    PUT("  %s wake_%s;\n", trigger->kind == TRIGGER_WATCH ? "wake_watch" : "wake_alarm",
        trigger_name(instance, trigger_index));
  PUT("};\n");
}

static void define_bulky_emit(Generator *generator, const Node *node, const Output *output) {
  const char *port = output->name ? format("_%s", output->name) : "";
  const char *send = emit_function_name(generator, output);
  PUT("#define %s_emit%s(self, ...) ", prefix_of(generator, node), port);
  if (emits_in_place(generator, node))
    PUT("%s(self, &_Generic(__VA_ARGS__, %s: __VA_ARGS__))\n", send, output->type->c_name);
  else
    PUT("WAKE_SEND_COPY(%s, %s, __VA_ARGS__)\n", send, output->type->c_name);
}

static void emit_prototypes(Generator *generator, const Node *node) {
  const char *prefix = prefix_of(generator, node);
  const Instance *instance = node->instance;
  FOR_EACH (output, instance->outputs) {
    PUT("%s void %s(Self *self, %s);\n", inlining_of(generator, node),
        emit_function_name(generator, output), event_parameter(output->type));
    if (is_bulky(output->type)) define_bulky_emit(generator, node, output);
  }
  int alarms = 0;
  FOR_EACH (trigger, instance->triggers) {
    if (trigger->kind == TRIGGER_WATCH)
      PUT("WAKE_FUSED wake_body %s_%s;\n", prefix, trigger_name(instance, trigger_index));
    else if (trigger->kind == TRIGGER_ALARM)
      PUT("enum { %s_index_%s = %d };\n", prefix, trigger->name, alarms);
    alarms += trigger->kind != TRIGGER_WATCH;
  }
}

static void emit_helpers(Generator *generator, const Node *node, int first, int end) {
  const Unit *unit = unit_of(generator, node);
  if (first == end) return;
  Buffer text = {0};
  for (int i = first; i < end; i++) {
    const CItem *item = unit->helpers.items[i];
    buffer_add_text(&text, rewrite_helper(generator, node, item));
    /* Items that follow each other in the source are written as one piece. */
    if (i + 1 < end && unit->helpers.items[i + 1]->code->span.begin == item->code->span.end)
      continue;
    write_at(&generator->writer, unit->helpers.items[first]->code->span, "", text.text, "");
    text = (Buffer){0};
    first = i + 1;
  }
}

/* The state may use the types of a c block, and the block's functions may use the state. */
static void emit_state_and_helpers(Generator *generator, const Node *node) {
  const Unit *unit = unit_of(generator, node);
  int before_state = 0;
  FOR_EACH (item, unit->helpers)
    if (before_state == item_index && !(item->function && code_mentions(item->code, "Self")))
      before_state++;
  if (unit->helpers.count) PUT("#undef WAKE_LEAVE\n#define WAKE_LEAVE (void)0\nSelf;\n");
  emit_helpers(generator, node, 0, before_state);
  emit_state(generator, node);
  emit_prototypes(generator, node);
  emit_helpers(generator, node, before_state, unit->helpers.count);
  if (unit->helpers.count) PUT("#undef WAKE_LEAVE\n#define WAKE_LEAVE return\n");
}

/* Finishes a function whose head is written. A macro may name what the body itself does not. */
static void emit_body(Generator *generator, const Node *node, const Code *body,
                      const char *variable, bool is_in_place) {
  const Unit *unit = unit_of(generator, node);
  const Instance *instance = node->instance;
  bool hides_key = same(variable, "key");
  FOR_EACH (binding, instance->scope) {
    hides_key |= same(binding->name, "key");
    if (!same(binding->name, variable)) emit_constant(generator, binding, "WAKE_NODE->values");
  }
  if (instance->key_type && !hides_key && unit_mentions(unit, "key"))
    PUT("  __extension__ const __auto_type key WAKE_UNUSED = self->wake_key;\n");
  write_at(&generator->writer, body->span, "{",
           rewrite_body(unit, instance, body, variable, is_in_place), "}");
  PUT("}\n");
}

static void begin_hook(Generator *generator, const Node *node, const char *name, const char *more) {
  PUT("\nWAKE_FUSED void %s_%s(void *wake_self%s) {\n  Self *self WAKE_UNUSED = wake_self;\n",
      prefix_of(generator, node), name, more);
}

static void emit_init(Generator *generator, const Node *node) {
  begin_hook(generator, node, "init", "");
  FOR_EACH (state, node->instance->states) {
    if (!state->initial) continue;
    const char *text = value_text(generator, state->initial, "WAKE_NODE->values");
    emit_assignment(generator, format("self->%s", state->name), state->type, state->initial,
                    rewrite_text(unit_of(generator, node), text));
  }
  PUT("}\n");
}

const char *body_call(const Generator *generator, const Node *node, const Input *input) {
  const Unit *unit = unit_of(generator, node);
  return format("%s_on_%s(self, %s)", unit->prefix, input->name,
                input_reads_in_place(generator, unit, input) ? "wake_event"
                                                             : event_value(input->type));
}

static void emit_input(Generator *generator, const Node *node, const Input *input) {
  const char *variable = input->body ? input->variable : "wake_event";
  bool is_in_place = input_reads_in_place(generator, unit_of(generator, node), input);
  const char *declarator = input->is_const ? format("const %s", variable) : variable;
  PUT("\nWAKE_FUSED void %s_on_%s(Self *self WAKE_UNUSED, %s WAKE_UNUSED) {\n",
      prefix_of(generator, node), input->name,
      is_in_place ? event_parameter(input->type) : declaration(input->type, declarator));
  /* For a header's macro that names it, and for debuggers. Unused, it is optimised away. */
  if (is_in_place) PUT("  %s WAKE_UNUSED = *wake_event;\n", declaration(input->type, declarator));
  if (input->body) {
    emit_body(generator, node, input->body, variable, is_in_place);
    return;
  }
  const char *port = node->instance->path;
  PUT("  const %s_config *wake_c = &((struct %s_values *)WAKE_NODE->values)->wake_config;\n"
      "  if (wake_c->on_%s) wake_c->on_%s(wake_c->user, wake_event);\n}\n",
      generator->name, generator->name, port, port);
}

static void emit_hooks(Generator *generator, const Node *node) {
  const Instance *instance = node->instance;
  for (Hook hook = 0; hook < HOOK_COUNT; hook++) {
    if (!instance->hooks[hook]) continue;
    const char *variable = hook == HOOK_ERROR ? instance->error_variable : NULL;
    const char *more = format(", const wake_error *%s WAKE_UNUSED", variable ? variable : "wake_e");
    begin_hook(generator, node, format("on_%s", hook_name(hook)), hook == HOOK_ERROR ? more : "");
    emit_body(generator, node, instance->hooks[hook], variable, false);
  }
  FOR_EACH (trigger, instance->triggers) {
    const char *name = trigger_name(instance, trigger_index);
    begin_hook(generator, node, name, "");
    emit_body(generator, node, trigger->body, NULL, false);
    if (trigger->period)
      emit_number_function(generator,
                           format("%s_period_%d", prefix_of(generator, node), trigger_index),
                           trigger->period);
  }
}

static void begin_section(Generator *generator, const Node *node) {
  const Instance *instance = node->instance;
  const char *prefix = prefix_of(generator, node);
  PUT("\n/* ---- %s = %s, in %s ---- */\n\n#define Self struct %s\n", instance->path,
      instance->handler, node->place->stage ? node->place->name : "the host's threads", prefix);
  FOR_EACH (argument, instance->type_arguments) {
    const char *alias = format("%s_type_%s", prefix, argument->name);
    PUT("typedef %s;\n", declaration(argument->type, alias));
  }
  FOR_EACH (argument, instance->type_arguments)
    PUT("#define %s %s_type_%s\n", argument->name, prefix, argument->name);
  define_calls(generator, unit_of(generator, node), instance);
}

static void end_section(Generator *generator, const Node *node) {
  const Unit *unit = unit_of(generator, node);
  PUT("\n#undef Self\n");
  FOR_EACH (argument, node->instance->type_arguments) PUT("#undef %s\n", argument->name);
  FOR_EACH (item, unit->helpers)
    FOR_EACH (macro, item->macros) PUT("#undef %s\n", macro);
  undefine_calls(generator, unit);
}

void emit_handler(Generator *generator, const Node *node) {
  begin_section(generator, node);
  emit_measure_names(generator, node);
  emit_state_and_helpers(generator, node);
  if (has_init(node->instance)) emit_init(generator, node);
  FOR_EACH (input, node->instance->inputs) emit_input(generator, node, input);
  emit_hooks(generator, node);
  end_section(generator, node);
}
