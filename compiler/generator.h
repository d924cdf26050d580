/* What the parts of the C emitter share. emit_c.c calls them in the order of the generated file. */
#ifndef WAKEC_GENERATOR_H
#define WAKEC_GENERATOR_H

#include "table.h"
#include "traits.h"
#include "writer.h"

/* What the emitter has worked out about one node. */
typedef struct {
  const char *prefix; /* of all its C names; also its struct's tag and its member in its stage */
  LIST(const Code) codes; /* every body and c block */
  Table member_calls;     /* the names that they call after . or -> */
  Table emits;            /* how often they emit, as an int, by output; "" is the unnamed one */
  bool reads_errno;
  LIST(CItem) helpers;
  Table helper_names; /* what those define */
  Table renamed;      /* the names from its c blocks that must change, to their new ones */
  bool can_end;       /* while its inputs are still open */
  bool can_suspend;   /* it, or a node that it calls */
  int depth;          /* of direct calls below it since the last one kept out of line */
  long copies;        /* of bodies, if those calls are inlined */
  bool is_out_of_line;
  bool measures; /* it declares a counter, a gauge or a histogram */
} Unit;

typedef struct {
  Writer writer;
  const Plan *plan;
  const Graph *graph;
  const char *name;     /* the graph's */
  Unit *units;          /* by rank */
  const Traits *traits; /* by Instance.index */
  const char **place_tags;
  LIST(CItem) items; /* of the graph's own c blocks */
  Table item_names;  /* what they define */
  Table macro_words; /* the names that their preprocessor lines mention */
  bool reads_errno;  /* those lines do */
  Table written;     /* the events and the names of c blocks that are in the file by now */
  Table waiting;     /* for each name that was not, the events that needed it */
} Generator;

#define PUT(...) write_text(&generator->writer, __VA_ARGS__)

static inline Unit *unit_of(const Generator *generator, const Node *node) {
  return &generator->units[node->rank];
}

static inline const char *prefix_of(const Generator *generator, const Node *node) {
  return unit_of(generator, node)->prefix;
}

/* generator.c */
Generator *generator_new(FILE *out, const Plan *plan, const EmitOptions *options);
void unit_add_code(Unit *unit, const Code *code);
bool unit_calls(const Unit *unit, const char *name);
bool unit_calls_member(const Unit *unit, const char *name);
bool unit_mentions(const Unit *unit, const char *name);
bool node_reads_errno(const Generator *generator, const Node *node);
bool node_is_flushed(const Node *node);

/* symbols.c */
void choose_symbols(Generator *generator);

/* rewrite.c: a handler's C as it must be written for one instance. */
const char *rewrite_body(const Unit *unit, const Instance *instance, const Code *body,
                         const char *variable, bool is_in_place);
const char *rewrite_helper(const Generator *generator, const Node *node, const CItem *item);
const char *rewrite_text(const Unit *unit, const char *text);

/* bulky.c */
bool is_bulky(const Type *type);
const char *event_parameter(const Type *type); /* declares wake_event */
const char *event_value(const Type *type);
const char *event_from(const Type *type, const char *lvalue); /* initialises wake_event */
/* Whether the node's emits may pass on the address of what they are given. */
bool emits_in_place(const Generator *generator, const Node *node);
/* Whether the input's body takes its event by address, as `wake_event`. */
bool input_reads_in_place(const Generator *generator, const Unit *unit, const Input *input);

/* emit_calls.c */
bool is_wake_call(const char *name);
bool unit_has_call(const Unit *unit, const char *name);
bool has_hold(const Unit *unit, const Instance *instance);
/* For the graph's own bodies, the unit has no prefix and `instance` is NULL. */
void define_calls(Generator *generator, const Unit *unit, const Instance *instance);
void undefine_calls(Generator *generator, const Unit *unit);

/* emit_types.c */
const char *declaration(const Type *type, const char *name);
void emit_includes(Generator *generator);
void emit_ready_events(Generator *generator);
void require_port_types(const Generator *generator);
void emit_c_blocks(Generator *generator);

/* emit_visitors.c */
const char *visitor_of(const Generator *generator, const Type *type);
const char *hash_of(const Generator *generator, const Type *type, const char *value,
                    const char *seed);
const char *equality_of(const Generator *generator, const Type *type, const char *a, const char *b);
void emit_event_functions(Generator *generator);

/* emit_schema.c */
void emit_schemas(Generator *generator);

/* emit_values.c: `values` is a C expression for the graph's values, as a void *. */
const char *value_text(const Generator *generator, const Value *value, const char *values);
bool binding_is_folded(const Binding *binding);
const char *binding_text(const Generator *generator, const Binding *binding, const char *values);
void emit_constant(Generator *generator, const Binding *binding, const char *values);
void emit_assignment(Generator *generator, const char *place, const Type *type, const Value *value,
                     const char *text);
void emit_number_function(Generator *generator, const char *name, const Value *value);
void emit_default(Generator *generator, const Binding *param, Table *declared);
void emit_values(Generator *generator);

/* emit_handler.c */
const char *hook_name(Hook hook);
const char *emit_function_name(const Generator *generator, const Output *output);
const char *trigger_name(const Instance *instance, int index);
bool has_init(const Instance *instance);
/* The call that gives the input's body the event in `wake_event`. */
const char *body_call(const Generator *generator, const Node *node, const Input *input);
void emit_handler(Generator *generator, const Node *node);

/* emit_wiring.c: the code that these write has `wake_stage` and `wake_event` in scope. */
const char *place_tag(const Generator *generator, const Node *node);
const char *node_in_stage(const Generator *generator, const Node *node);
void emit_places(Generator *generator);
void emit_delivery(Generator *generator, const Wire *wire, const char *sender, const char *indent);
void emit_inputs(Generator *generator, const Node *node);
void emit_outputs(Generator *generator, const Node *node);

/* emit_keys.c */
const char *key_of(const Input *input, const char *event);
void emit_keyed_inputs(Generator *generator, const Node *node);

/* emit_lanes.c */
const char *lane_name(const Generator *generator, const Lane *lane);
bool lane_may_be_express(const Lane *lane);
bool lane_needs_discard(const Lane *lane);
const char *channel_fits(const Generator *generator, const Channel *channel, const char *timeout);
void emit_lane(Generator *generator, const Lane *lane);
void emit_send(Generator *generator, const Channel *channel, const char *indent);

/* emit_profile.c: without --profile, the last four add nothing. */
void emit_measure_names(Generator *generator, const Node *node);
void emit_observed_fields(Generator *generator, const Node *node);
void emit_probes(Generator *generator, const Place *place);
/* The statement that delivers on `wire`, with its probe around it. */
const char *probed(const Generator *generator, const Wire *wire, const char *statement);
void emit_probe_return(Generator *generator, const Node *node);
/* The macro that starts the declaration of its emit functions. */
const char *inlining_of(const Generator *generator, const Node *node);
void emit_profile_table(Generator *generator);

/* emit_tables.c */
void emit_tables(Generator *generator);

/* emit_host.c */
bool input_is_simple(const Node *input);
bool input_can_wait_inside(const Node *input);
bool input_feeds_inline(const Node *input);
bool input_has_private_senders(const Node *input);
void emit_put(Generator *generator, const Node *input);

/* emit_api.c */
void emit_api_declarations(Generator *generator);
void emit_api_definitions(Generator *generator);

/* emit_main.c */
void emit_main(Generator *generator);

#endif
