/* What the resolve_*.c files share. resolve.c lists their passes in order.
 *
 * A Symbol is a name at file scope, and is resolved when first wanted. A Unit is one use of a
 * handler, a compound or a host port; the units form a tree whose root is the graph. An Edge is an
 * arrow between the Ports of two units. Flattening joins edges through the ports of compounds, and
 * gives the graph's wires. */
#ifndef WAKEC_RESOLVER_H
#define WAKEC_RESOLVER_H

#include "bounds.h"
#include "diag.h"
#include "resolve.h"
#include "table.h"

typedef struct Unit Unit;
typedef struct Edge Edge;
typedef struct Variable Variable;

typedef enum { SPACE_EVENTS, SPACE_KINDS, SPACE_VALUES, SPACE_COUNT } Namespace;
typedef enum { NOT_STARTED, UNDER_WAY, FINISHED } Progress;

/* After flattening. `text` is in bytes, of definitions and of paths. */
typedef struct {
  long instances, members, text;
} Size;

/* A handler, a compound or a host port, with its members indexed by name. */
typedef struct {
  const Decl *decl;
  Module *module;
  Table type_parameters, parameters;
  Table inputs, outputs; /* the unnamed ones are "next" and "" */
  Table triggers, measures;
  bool mentions_found;
  LIST(Binding) mentions; /* the consts and params that its bodies name */
  Progress measured;
  bool unusable; /* it contains itself, or is past a limit */
  Size size;
  int depth;
} Definition;

typedef struct {
  const Decl *decl;
  Module *module;
  Progress progress;
  const ValueSyntax *override; /* from -D */
  Event *event;
  bool pointer, borrows; /* of the event */
  int depth;             /* of the events inside it */
  Binding *binding;
  Definition *definition;
} Symbol;

/* A type without its array length. While `variable` is set, its base is still to be inferred. */
typedef struct {
  Variable *variable;
  TypeKind kind;
  const char *name;  /* of the base; NULL if an error left it unknown */
  Symbol *event;     /* if the base is one */
  const char *marks; /* as in TypeSyntax */
} Term;

typedef struct {
  Term sides[2];
  Span cause;
} Equation;

/* A type parameter of one unit. */
struct Variable {
  bool bound;
  Term term;
  Span cause;             /* what it was inferred from */
  LIST(Equation) waiting; /* to be tried again once it is bound */
};

typedef struct {
  Unit *unit;
  const Decl *decl;
  bool is_input;
  Term term;
  const Type *type;
  Input *input; /* these two are NULL on a compound */
  Output *output;
  LIST(Edge) leaving;
  bool entered, left; /* some arrow ends or starts here, if only a faulty one */
  bool on_path;       /* while flattening */
} Port;

struct Unit {
  const Decl *decl;       /* NULL for the root */
  Definition *definition; /* NULL for the root, and if an error left it unknown */
  Unit *parent;
  Module *module; /* where its members are written */
  const char *path;
  int depth;
  Variable *variables;       /* by type parameter */
  const ValueSyntax **given; /* by parameter */
  Binding **arguments;       /* by parameter */
  Port **ports;              /* by member; NULL for those that are not ports */
  Table children;
  Instance *instance;  /* NULL for a compound */
  int first, last;     /* it holds the graph's instances from `first` up to `last` */
  const Name *per;     /* its own, or that of a compound around it */
  bool excused;        /* a reported error may explain its unwired ports */
  bool has_stray_name; /* the same, for those of any of its children */
  Stage *stage;
  Span stage_span;
};

typedef enum {
  OPTION_FULL,
  OPTION_TIMEOUT,
  OPTION_MERGE,
  OPTION_AFTER,
  OPTION_FEEDBACK,
  OPTION_ALL,
  OPTION_HANDOFF,
  OPTION_COUNT
} WireOption;

struct Edge {
  Port *from, *to;
  Unit *unit; /* in which it is written */
  Span span;
  const Argument *options[OPTION_COUNT];
  Edge *divert;   /* to the input that `full:` names */
  bool is_divert; /* such an edge is in no port's `leaving` */
};

/* Where a name is looked up: among a unit's parameters, if there is a unit, then in a file. */
typedef struct {
  Module *module;
  const Unit *unit;
} Scope;

typedef struct {
  const Program *program;
  Graph *graph;
  Table own[SPACE_COUNT], standard[SPACE_COUNT];
  LIST(Symbol) symbols;
  bool hides_standard_event;
  Table c_words; /* those in users' C, and others taken to be C types; "" once it is filled */
  int depth;     /* of symbols under way */
  Unit *root;
  LIST(Unit) units; /* but for the root; each before those inside it */
  LIST(Edge) edges;
  long wire_cost; /* edges, and steps through the ports of compounds */
} Resolver;

/* resolve_symbol.c */
void declare_symbols(Resolver *r);
void apply_defines(Resolver *r, Texts defines);
Symbol *find_symbol(const Resolver *r, const Module *from, Namespace space, const char *name);
bool explain_missing(const Resolver *r, const Module *from, Namespace space, Guess *guess,
                     Diagnostic *error);
bool enter_symbol(Resolver *r, Symbol *symbol, Span wanted_at);
void leave_symbol(Resolver *r, Symbol *symbol);
const char *event_c_name(const Resolver *r, const Symbol *event);
const Code *adopt_code(const Resolver *r, const Code *code);

/* resolve_definition.c */
bool belongs_in(const Decl *decl, DeclKind place); /* DECL_GRAPH stands for the top level */
Definition *define(const Decl *decl, Module *module);
Definition *define_host_port(const Decl *decl, Module *module);
bool is_input(const Decl *member);
const char *unnamed_key(bool input);
const char *port_key(const Decl *member);
int hook_of(const Decl *member); /* a Hook, or -1 */

/* resolve_type.c */
typedef enum { USE_PORT, USE_FIELD, USE_STATE, USE_ARGUMENT, USE_PARAM } TypeUse;
Term term_of(Resolver *r, Scope scope, const TypeSyntax *syntax);
Term term_named(const char *name);
Term term_now(Term term);
const Type *type_argument(Resolver *r, const Unit *unit, const Decl *parameter);
const Type *resolve_type(Resolver *r, Scope scope, const TypeSyntax *syntax, TypeUse use);
const Type *builtin_type(const char *name);
void resolve_event(Resolver *r, Symbol *symbol, Span wanted_at);

/* resolve_value.c. `what` names the receiver in errors, such as "'threads'". */
const Value *resolve_value(Resolver *r, Scope scope, const ValueSyntax *syntax, const Type *type,
                           const char *what);
const Binding *find_use(const Value *value, const CToken *token);
const char *bare_name(const ValueSyntax *syntax); /* NULL if it is anything else */
const Value *faulty_value(Span span); /* stands in after an error, and suits everything */
bool is_faulty(const Value *value);

/* resolve_fold.c */
const char *resolve_length(Resolver *r, Scope scope, const Code *length);
const char *resolve_function(Resolver *r, Scope scope, const ValueSyntax *syntax, const char *what);

/* resolve_binding.c */
Binding *resolve_binding(Resolver *r, Symbol *symbol, Span wanted_at);
Binding *add_binding(Resolver *r, BindingKind kind, const Decl *decl, const Type *type,
                     const Value *value);

/* resolve_size.c */
bool graph_is_too_large(Resolver *r);

/* resolve_unit.c */
void expand_units(Resolver *r);
Definition *find_kind(Resolver *r, Module *module, const Name *name);
Scope scope_in(const Unit *unit);
Decls members_of(const Unit *unit, const Resolver *r);
bool is_compound(const Unit *unit);
Unit *find_child(Unit *parent, const Name *name);
Unit *find_unit(Unit *parent, const Path *path);
void offer_keys(Guess *guess, const Table *table);

/* resolve_edge.c */
bool connect_edges(Resolver *r);
bool spend_on_wires(Resolver *r, long count, Span span);
const char *port_label(const Port *port);
bool take_option(const Argument *option, const char *what, const char *names,
                 const Argument **taken);
bool option_has_value(const Argument *option, const char *example);

/* resolve_infer.c, resolve_instance.c, resolve_wire.c, resolve_key.c and resolve_stage.c.
 * A pass that returns false has met a limit, and nothing more is to be done. */
void infer_types(Resolver *r);
void build_instances(Resolver *r);
bool flatten_wires(Resolver *r);
void resolve_keys(Resolver *r);
void resolve_stages(Resolver *r);

/* check_edges.c and check_handler.c: the rules that need more than the graph holds. */
void check_edges(Resolver *r);
void check_handler(const Definition *handler);

#endif
