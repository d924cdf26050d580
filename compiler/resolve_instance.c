/* With types known, gives each unit its arguments, and each instance its members. */
#include "literal.h"
#include "resolver.h"

static const char *quoted(const Decl *decl) { return format("'%s'", decl->name.text); }

static void bind_arguments(Resolver *r, Unit *unit) {
  FOR_EACH (parameter, unit->definition->decl->parameters) {
    const Type *type = resolve_type(r, scope_in(unit), parameter->type, USE_ARGUMENT);
    const ValueSyntax *given = unit->given[parameter->index];
    const Value *value = NULL;
    if (given)
      value = resolve_value(r, scope_in(unit->parent), given, type, quoted(parameter));
    else if (parameter->value)
      value = resolve_value(r, scope_in(unit), parameter->value, type, quoted(parameter));
    else
      value = faulty_value(parameter->span);
    Binding *binding = add_binding(r, BINDING_ARGUMENT, parameter, type, value);
    binding->owner = unit->path;
    unit->arguments[parameter->index] = binding;
  }
}

static void find_mentions(Resolver *r, Definition *definition) {
  Table seen = {0};
  definition->mentions_found = true;
  FOR_EACH (member, definition->decl->members) {
    if (!member->code) continue;
    FOR_EACH (token, member->code->tokens) {
      const char *name = token->text;
      if (token->kind != CTOKEN_NAME || token->member || same(name, member->variable.text) ||
          table_get(&definition->parameters, name))
        continue;
      Symbol *symbol = find_symbol(r, definition->module, SPACE_VALUES, name);
      if (!symbol || symbol->decl->kind == DECL_STATE || table_add(&seen, name, symbol)) continue;
      Binding *binding = resolve_binding(r, symbol, member->span);
      if (binding) APPEND(definition->mentions, binding);
    }
  }
}

static void fill_scope(Resolver *r, const Unit *unit) {
  Definition *definition = unit->definition;
  Instance *instance = unit->instance;
  FOR_EACH (parameter, definition->decl->type_parameters) {
    TypeArgument *argument = NEW(TypeArgument);
    *argument = (TypeArgument){parameter->name.text, type_argument(r, unit, parameter)};
    APPEND(instance->type_arguments, argument);
  }
  FOR_EACH (parameter, definition->decl->parameters)
    APPEND(instance->scope, unit->arguments[parameter->index]);
  if (!definition->mentions_found) find_mentions(r, definition);
  FOR_EACH (binding, definition->mentions) APPEND(instance->scope, binding);
}

static void add_port(Instance *instance, Port *port, const Code *body) {
  const Decl *decl = port->decl;
  if (port->is_input) {
    port->input = NEW(Input);
    *port->input = (Input){.name = port_key(decl),
                           .instance = instance,
                           .type = port->type,
                           .variable = decl->variable.text,
                           .is_const = decl->type->is_const,
                           .body = body,
                           .span = decl->span};
    APPEND(instance->inputs, port->input);
  } else {
    port->output = NEW(Output);
    *port->output = (Output){
        .name = decl->name.text, .instance = instance, .type = port->type, .span = decl->span};
    APPEND(instance->outputs, port->output);
  }
}

static void add_state(Resolver *r, const Unit *unit, const Decl *decl) {
  State *state = NEW(State);
  *state = (State){.name = decl->name.text,
                   .type = resolve_type(r, scope_in(unit), decl->type, USE_STATE),
                   .local = decl->kind == DECL_LOCAL,
                   .span = decl->span};
  if (decl->value)
    state->initial = resolve_value(r, scope_in(unit), decl->value, state->type, quoted(decl));
  APPEND(unit->instance->states, state);
}

static const Value *resolve_period(Resolver *r, const Unit *unit, const Decl *decl) {
  const Value *period =
      resolve_value(r, scope_in(unit), decl->value, builtin_type("duration"), "the period");
  if (period->known && period->number <= 0) {
    Diagnostic *error = error_at(decl->value->span, "the period must be longer than 0");
    if (period->uses.count) add_note(error, unit->decl->span, "it is not, in '%s'", unit->path);
  }
  return period;
}

static void add_trigger(Resolver *r, const Unit *unit, const Decl *decl, TriggerKind kind,
                        const Code *body) {
  Trigger *trigger = NEW(Trigger);
  *trigger = (Trigger){.kind = kind, .name = decl->name.text, .body = body, .span = decl->span};
  if (kind == TRIGGER_EVERY) trigger->period = resolve_period(r, unit, decl);
  APPEND(unit->instance->triggers, trigger);
}

static void add_measure(Instance *instance, const Decl *decl, MeasureKind kind) {
  Measure *measure = NEW(Measure);
  *measure =
      (Measure){kind, decl->name.text, decl->help.text ? string_contents(decl->help.text) : NULL};
  APPEND(instance->measures, measure);
}

static void add_member(Resolver *r, const Unit *unit, const Decl *member) {
  Instance *instance = unit->instance;
  const Code *code = member->code ? adopt_code(r, member->code) : NULL;
  int hook = hook_of(member);
  if (unit->ports[member->index]) add_port(instance, unit->ports[member->index], code);
  if (hook >= 0) instance->hooks[hook] = code;
  if (hook == HOOK_ERROR) instance->error_variable = member->variable.text;
  switch (member->kind) {
  case DECL_C: APPEND(instance->helpers, code); break;
  case DECL_STATE:
  case DECL_LOCAL: add_state(r, unit, member); break;
  case DECL_ALARM: add_trigger(r, unit, member, TRIGGER_ALARM, code); break;
  case DECL_EVERY: add_trigger(r, unit, member, TRIGGER_EVERY, code); break;
  case DECL_WATCH: add_trigger(r, unit, member, TRIGGER_WATCH, code); break;
  case DECL_COUNTER: add_measure(instance, member, MEASURE_COUNTER); break;
  case DECL_GAUGE: add_measure(instance, member, MEASURE_GAUGE); break;
  case DECL_HISTOGRAM: add_measure(instance, member, MEASURE_HISTOGRAM); break;
  default: break;
  }
}

void build_instances(Resolver *r) {
  FOR_EACH (unit, r->units) {
    bind_arguments(r, unit);
    if (unit->instance) fill_scope(r, unit);
    FOR_EACH (member, unit->definition->decl->members) {
      Port *port = unit->ports[member->index];
      if (port) port->type = resolve_type(r, scope_in(unit), member->type, USE_PORT);
      if (unit->instance) add_member(r, unit, member);
    }
  }
}
