/* The resolved graph: every name is bound, every type is concrete, and compounds are flattened.
 * resolve.c builds it, check.c enforces the rules, and plan.c and the emitters read it. */
#ifndef WAKEC_GRAPH_H
#define WAKEC_GRAPH_H

#include "ctext.h"

typedef struct Event Event;
typedef struct Binding Binding;
typedef struct Instance Instance;
typedef struct Wire Wire;
typedef struct Stage Stage;

typedef enum { TYPE_BYTES, TYPE_STRING, TYPE_DURATION, TYPE_EVENT, TYPE_C } TypeKind;

/* A pointer to anything is TYPE_C. An array has its element's kind and names, and a length. */
typedef struct {
  TypeKind kind;
  const char *spelling; /* as in Wake, normalised: "bytes", "const char *" */
  const char *c_name;   /* "wake_bytes", "const char *" */
  const Event *event;   /* for TYPE_EVENT */
  const char *length;   /* a C constant expression with Wake's names folded in, or NULL */
  bool pointer;         /* is or holds a visible pointer, other than in bytes and string */
  bool borrows;         /* is or holds bytes or a string */
} Type;

typedef struct {
  const char *name;
  const Type *type;
  Span span;
} Field;

struct Event {
  const char *name;
  LIST(Field) fields;
  Span span;
};

/* A C expression. Literals are spelled for the type that takes them: 250ms is 250000000, `cpus`
 * is wake_cpus(), and a string for bytes is a wake_bytes. Its names may be those of `uses`;
 * type parameters have been replaced. */
typedef struct {
  Code *code;
  LIST(Binding) uses;
  const char *written; /* as the user wrote it, for --help and --explain */
  bool constant;       /* may be evaluated anywhere, any number of times: it calls and assigns
                          nothing, and uses only constant bindings */
  bool known;          /* wakec knows it as the integer `number`; true is 1 */
  long long number;
} Value;

typedef enum { BINDING_PARAM, BINDING_CONST, BINDING_SHARED, BINDING_ARGUMENT } BindingKind;

/* A name for a value: a param, a const, shared state, or an instance's or compound's argument. */
struct Binding {
  BindingKind kind;
  int index; /* in Graph.bindings */
  const char *name;
  const char *owner; /* for an argument, the path of its instance or compound */
  const Type *type;
  const Value *value; /* NULL for a required param, and for shared state that starts as zero */
  const char *help;   /* of a param, or NULL */
  bool awaits_host;   /* a param that is required, or whose default rests on one that is */
  Span span;
};

typedef struct {
  const char *name;
  const Type *type;
  const Value *initial; /* NULL for zero */
  bool local;
  Span span;
} State;

typedef struct {
  const char *name; /* "next" is the unnamed one */
  Instance *instance;
  const Type *type;
  const char *variable; /* the event's name in the body */
  bool is_const;        /* the body may not change it */
  const Code *body;     /* NULL unless the instance is INSTANCE_HANDLER */
  const Field *key;     /* `per FIELD`: that field of this input's event; else NULL */
  LIST(Wire) wires;
  bool marked; /* its events may come from a source that acknowledges them */
  Span span;
} Input;

typedef struct {
  const char *name; /* NULL for the unnamed one */
  Instance *instance;
  const Type *type;
  LIST(Wire) wires; /* in the order written */
  Span span;
} Output;

typedef enum { TRIGGER_ALARM, TRIGGER_EVERY, TRIGGER_WATCH } TriggerKind;

typedef struct {
  TriggerKind kind;
  const char *name;    /* NULL for `every` */
  const Value *period; /* for `every` */
  const Code *body;
  Span span;
} Trigger;

typedef enum { MEASURE_COUNTER, MEASURE_GAUGE, MEASURE_HISTOGRAM } MeasureKind;

typedef struct {
  MeasureKind kind;
  const char *name;
  const char *help; /* or NULL */
} Measure;

typedef enum {
  HOOK_START,
  HOOK_POLL,
  HOOK_FLUSH,
  HOOK_COMPLETED,
  HOOK_ERROR,
  HOOK_CLOSE,
  HOOK_COUNT
} Hook;

typedef struct {
  const char *name;
  const Type *type;
} TypeArgument;

typedef enum {
  INSTANCE_HANDLER,
  INSTANCE_HOST_INPUT,  /* one unnamed output, and no stage */
  INSTANCE_HOST_OUTPUT, /* one input, "next" */
  INSTANCE_RELAY        /* added by the planner: passes input N to output N */
} InstanceKind;

struct Instance {
  InstanceKind kind;
  int index;           /* in Graph.instances */
  const char *path;    /* "parse", or "outer.inner.parse" */
  const char *handler; /* "Parse"; "input" or "output" for a host port */
  bool standard;       /* the handler is installed with Wake */
  Span span;           /* of its name, where declared */
  Span outer_span;     /* the same for the outermost compound around it; else equal to span */
  Span stage_span;     /* where a stage lists it, if one does */
  Span definition;     /* its handler's text; none for a host port or a relay */
  Stage *stage;
  const Instance *marked_by; /* a source upstream that acknowledges its events, or NULL */

  LIST(TypeArgument) type_arguments;
  LIST(Binding)
  scope; /* what bodies see: the handler's parameters, then the consts and params
            of the handler's own file that its bodies mention and nothing hides */
  LIST(State) states;
  LIST(Input) inputs;
  LIST(Output) outputs;
  LIST(Trigger) triggers;
  LIST(Measure) measures;
  LIST(const Code) helpers;      /* its c blocks */
  const Code *hooks[HOOK_COUNT]; /* NULL where it has none */
  const char *error_variable;    /* the e of `on error(e)` */

  const Type *key_type; /* NULL unless declared `per`. Inputs that only `all` wires feed need not
                           carry the key. */
  const char *key_name; /* the field, or NULL for `per value` */
};

typedef enum { FULL_WAIT, FULL_DROP, FULL_DIVERT } FullPolicy;
typedef enum { MERGE_NONE, MERGE_SUM, MERGE_OR, MERGE_LAST, MERGE_FUNCTION } MergePolicy;

struct Wire {
  int index; /* in Graph.wires */
  Output *from;
  Input *to;
  Span span;

  FullPolicy full;
  Wire *divert;         /* for FULL_DIVERT: a plain wire from the same output to the other input */
  Wire *diverted_from;  /* set on that other wire, which carries only what this one refuses */
  const Value *timeout; /* or NULL */
  MergePolicy merge;
  const char *merge_function; /* T f(T older, T newer) */
  LIST(Wire) after;           /* the plain wires from the same output to the instances named */
  bool feedback;
  const Value *feedback_limit; /* NULL for the default */
  bool all;
  const char *handoff; /* the function that frees, or NULL */
};

typedef enum { WAIT_ADAPTIVE, WAIT_SPIN, WAIT_YIELD, WAIT_SLEEP } WaitStrategy;

typedef enum {
  STAGE_THREAD, /* threads: 1 */
  STAGE_POOL,
  STAGE_INLINE /* threads: 0 */
} StageKind;

struct Stage {
  int index; /* in Graph.stages */
  const char *name;
  StageKind kind;
  bool ordered; /* only ever set on a pool */
  WaitStrategy wait;
  const Value *threads, *capacity, *cpu, *priority; /* NULL where not given */
  LIST(Instance) instances;                         /* never empty */
  Span span;
};

typedef struct {
  const char *target; /* with its quotes or angle brackets */
  Span span;
} Include;

/* Imported files' includes, C and events come before those of the file that imports them. */
typedef struct {
  const char *name;
  const SourceFile *file;
  LIST(const SourceFile) files;    /* every file that was read */
  LIST(Include) includes;          /* each once; of the standard files, only those in use */
  LIST(const Code) c_blocks;       /* likewise */
  Table typedefs;                  /* the Code of each one in those blocks, by name */
  LIST(Event) events;              /* likewise; each after those that it holds */
  LIST(Binding) bindings;          /* each after those that its value uses */
  const Code *on_start, *on_close; /* see params and consts, and shared state as self->NAME */
  LIST(Instance) instances;
  LIST(Wire) wires;
  LIST(Stage) stages;
  Span span;    /* of its name */
  bool partial; /* errors left instances or wires out; never set on a graph that is planned */
} Graph;

/* Whether the wire has `full`, `merge` or `feedback`, and so a ring that no other wire reads. */
bool wire_has_own_lane(const Wire *wire);

/* Whether it has one of those or `after`, and so is queued apart from other wires. */
bool wire_has_own_queue(const Wire *wire);

/* Whether an error left the type unknown. Such a type matches every other. */
bool type_is_unknown(const Type *type);
bool types_match(const Type *a, const Type *b);

/* Where to point users: what is inside a standard compound is shown where they use that. */
Span instance_declared_at(const Instance *instance);

/* For messages: "parse", or "parse.malformed" for a named port. */
const char *input_label(const Input *input);
const char *output_label(const Output *output);

#endif
