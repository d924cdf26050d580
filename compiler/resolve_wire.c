/* Flattening. A route follows edges from a handler's output, through the ports of any compounds,
 * to a handler's input. Each route is a wire, with the options of all its edges. */
#include "resolver.h"

typedef struct Route {
  struct Route *before; /* the same route, one edge shorter */
  Port *end;
  const Edge *shown;                 /* the edge that messages point at */
  const Edge *options[OPTION_COUNT]; /* the edge that has each */
  int next;                          /* of the edges that leave `end` */
} Route;

typedef LIST(Route) Routes;

/* A wire whose `after` waits until all wires are made. */
typedef struct {
  Wire *wire;
  const Edge *edge;
} Gate;

typedef LIST(Gate) Gates;

static const Argument *option_of(const Route *route, WireOption option) {
  return route->options[option] ? route->options[option]->options[option] : NULL;
}

static Route *extend(Route *before, const Edge *edge) {
  Route *route = NEW(Route);
  if (before) *route = *before;
  route->before = before;
  route->end = edge->to;
  route->next = 0;
  if (!route->shown || edge->unit->depth < route->shown->unit->depth) route->shown = edge;
  for (int i = 0; i < OPTION_COUNT; i++) {
    const Argument *option = edge->options[i];
    if (!option) continue;
    if (route->options[i]) {
      Diagnostic *error = error_at(option->span,
                                   "'%s' is given twice for one wire, which passes "
                                   "through the port of a compound",
                                   option->name.text);
      add_note(error, option_of(route, (WireOption)i)->span, "it is also given here");
      add_hint(error, "remove one of them");
    }
    route->options[i] = edge;
  }
  return route;
}

/* A search in depth, without recursion since a chain of compounds may be long. */
static Routes find_routes(Resolver *r, const Edge *start) {
  Routes found = {0};
  for (Route *route = extend(NULL, start); route;) {
    Port *port = route->end;
    if (!port->input && route->next < port->leaving.count && r->wire_cost <= MAX_WIRES) {
      const Edge *edge = port->leaving.items[route->next++];
      port->on_path = true;
      if (edge->to->on_path)
        error_at(edge->span, "this wire closes a loop that has no handler in it");
      else if (spend_on_wires(r, 1, start->span))
        route = extend(route, edge);
      continue;
    }
    if (port->input) APPEND(found, route);
    port->on_path = false;
    route = route->before;
  }
  return found;
}

static Wire *add_wire(Resolver *r, Output *from, const Route *route) {
  Wire *wire = NEW(Wire);
  *wire = (Wire){.index = r->graph->wires.count,
                 .from = from,
                 .to = route->end->input,
                 .span = route->shown->span};
  APPEND(r->graph->wires, wire);
  APPEND(from->wires, wire);
  APPEND(wire->to->wires, wire);
  return wire;
}

static const struct {
  WireOption option, other;
  const char *reason;
} conflicts[] = {
    {OPTION_MERGE, OPTION_FULL, "a wire that merges is never full"},
    {OPTION_MERGE, OPTION_TIMEOUT, "the sender on a wire that merges never waits"},
    {OPTION_MERGE, OPTION_HANDOFF, "a merged event has no single owner"},
    {OPTION_MERGE, OPTION_FEEDBACK, "a loop must see each of its events to know when it ends"},
    {OPTION_FEEDBACK, OPTION_FULL, "a feedback queue grows instead of filling"},
    {OPTION_FEEDBACK, OPTION_AFTER, "a feedback wire cannot wait for other instances"},
    {OPTION_ALL, OPTION_HANDOFF, "every key would own the same pointer"},
};

static void check_combination(const Route *route) {
  for (size_t i = 0; i < sizeof conflicts / sizeof *conflicts; i++) {
    const Argument *one = option_of(route, conflicts[i].option);
    const Argument *other = option_of(route, conflicts[i].other);
    if (!one || !other) continue;
    Diagnostic *error = error_at(other->span, "'%s' cannot go with '%s': %s", other->name.text,
                                 one->name.text, conflicts[i].reason);
    if (route->options[conflicts[i].option] != route->options[conflicts[i].other])
      add_note(error, one->span, "'%s' is given here", one->name.text);
    add_hint(error, "remove one of them");
    return;
  }
  const Argument *timeout = option_of(route, OPTION_TIMEOUT);
  if (timeout && !option_of(route, OPTION_FULL))
    add_hint(error_at(timeout->span, "'timeout' needs 'full', to say what happens after it"),
             "write [full: drop, %s]", span_text(timeout->span));
}

static const Value *option_value(Resolver *r, const Route *route, WireOption which,
                                 const char *type, long long least) {
  const Argument *option = option_of(route, which);
  if (!option || !option->value) return NULL;
  const Value *value = resolve_value(r, scope_in(route->options[which]->unit), option->value,
                                     builtin_type(type), format("'%s'", option->name.text));
  if (value->known && value->number < least)
    error_at(option->value->span, "'%s' must be at least %lld", option->name.text, least);
  return value;
}

static const char *option_function(Resolver *r, const Route *route, WireOption which) {
  const Argument *option = option_of(route, which);
  if (!option) return NULL;
  return resolve_function(r, scope_in(route->options[which]->unit), option->value,
                          format("'%s'", option->name.text));
}

static void apply_merge(Resolver *r, Wire *wire, const Route *route) {
  const Argument *option = option_of(route, OPTION_MERGE);
  if (!option) return;
  int builtin = word_index(option->value->text, "sum or last");
  wire->merge = builtin < 0 ? MERGE_FUNCTION : (MergePolicy)(MERGE_SUM + builtin);
  if (builtin < 0) wire->merge_function = option_function(r, route, OPTION_MERGE);
}

static bool has_options(const Route *route) {
  for (int i = 0; i < OPTION_COUNT; i++)
    if (route->options[i]) return true;
  return false;
}

/* The diverted events keep their owner, so that wire frees them too if it must. */
static void apply_full(Resolver *r, Wire *wire, const Route *route) {
  if (!route->options[OPTION_FULL]) return;
  wire->full = FULL_DROP;
  const Edge *divert = route->options[OPTION_FULL]->divert;
  Routes routes = divert ? find_routes(r, divert) : (Routes){0};
  if (!routes.count) return;
  if (routes.count > 1 || has_options(routes.items[0])) {
    add_hint(error_at(divert->span, "'full' must lead to one input, by wires without options"),
             "name a handler here, and wire that on to '%s'", span_text(divert->span));
  } else if (routes.items[0]->end->input == wire->to) {
    add_hint(error_at(divert->span, "'full' names the input that is full"),
             "name another input, or write full: drop");
  } else {
    wire->full = FULL_DIVERT;
    wire->divert = add_wire(r, wire->from, routes.items[0]);
    wire->divert->diverted_from = wire;
    wire->divert->handoff = wire->handoff;
  }
}

static void apply_options(Resolver *r, Wire *wire, const Route *route, Gates *gates) {
  check_combination(route);
  wire->timeout = option_value(r, route, OPTION_TIMEOUT, "duration", 0);
  wire->feedback = route->options[OPTION_FEEDBACK] != NULL;
  wire->feedback_limit = option_value(r, route, OPTION_FEEDBACK, "long long", 1);
  wire->handoff = option_function(r, route, OPTION_HANDOFF);
  const Argument *all = option_of(route, OPTION_ALL);
  wire->all = all != NULL;
  if (all && all->value) add_hint(error_at(all->span, "'all' takes no value"), "write [all]");
  apply_merge(r, wire, route);
  apply_full(r, wire, route);
  if (!route->options[OPTION_AFTER]) return;
  Gate *gate = NEW(Gate);
  *gate = (Gate){wire, route->options[OPTION_AFTER]};
  APPEND(*gates, gate);
}

static void await_wire(Wire *gated, Wire *wire, const Unit *unit, const Path *path) {
  bool repeated = false;
  FOR_EACH (known, gated->after) repeated |= known == wire;
  if (wire->to->instance == gated->to->instance)
    error_at(path->span, "'%s' cannot come after itself", unit->path);
  else if (repeated)
    error_at(path->span, "'%s' is named twice", unit->path);
  else
    APPEND(gated->after, wire);
}

/* Returns whether the gate's output has any wire into the unit. */
static bool wait_for(const Graph *graph, Wire *gated, const Unit *unit, const Path *path) {
  bool found = false;
  for (int i = unit->first; i < unit->last; i++)
    FOR_EACH (input, graph->instances.items[i]->inputs)
      FOR_EACH (wire, input->wires) {
        if (wire->from != gated->from) continue;
        found = true;
        await_wire(gated, wire, unit, path);
      }
  return found;
}

static void resolve_gate(const Resolver *r, const Gate *gate) {
  const ValueSyntax *value = gate->edge->options[OPTION_AFTER]->value;
  if (!value->paths.count)
    add_hint(error_at(value->span, "'after' takes instances"), "write after: (x, y)");
  FOR_EACH (path, value->paths) {
    const Unit *unit = find_unit(gate->edge->unit, path);
    if (!unit || wait_for(r->graph, gate->wire, unit, path) || r->graph->partial) continue;
    const char *sender = output_label(gate->wire->from);
    add_hint(error_at(path->span, "'%s' is not wired to '%s', so it never handles these events",
                      unit->path, sender),
             "wire it: %s -> %s;", port_label(gate->edge->from), span_text(path->span));
  }
}

bool flatten_wires(Resolver *r) {
  Gates gates = {0};
  FOR_EACH (edge, r->edges) {
    if (!edge->from->output || edge->is_divert) continue;
    Routes routes = find_routes(r, edge);
    FOR_EACH (route, routes)
      apply_options(r, add_wire(r, edge->from->output, route), route, &gates);
  }
  if (r->wire_cost > MAX_WIRES) return false;
  FOR_EACH (gate, gates) resolve_gate(r, gate);
  return true;
}
