/* The syntax tree: what a file says, with no name looked up. Every node keeps its place. */
#ifndef WAKEC_AST_H
#define WAKEC_AST_H

#include "ctext.h"

typedef struct {
  const char *text; /* NULL where an optional name is left out */
  Span span;
} Name;

/* a, a.port or outer.inner */
typedef struct {
  LIST(Name) parts;
  Span span;
} Path;

typedef LIST(Path) Paths;

typedef struct {
  const char *base;   /* "unsigned long", "Hit", "T" */
  const char *marks;  /* a c for each const and a * for each star: "c*" is const T * */
  const Code *length; /* what stands between [ and ], or NULL */
  bool is_const;      /* as a whole; that is not among the marks */
  Span span;
} TypeSyntax;

typedef LIST(TypeSyntax) TypeSyntaxes;

typedef enum {
  VALUE_NUMBER,
  VALUE_CHARACTER,
  VALUE_STRING,
  VALUE_PATH,
  VALUE_CODE,
  VALUE_GROUP /* (x, y), in a wire's options */
} ValueKind;

typedef struct {
  ValueKind kind;
  const char *text; /* as written */
  const Code *code; /* for VALUE_CODE */
  Paths paths;      /* for VALUE_PATH, one, and for VALUE_GROUP */
  Span span;
} ValueSyntax;

/* An instance's argument, which may lack the name; or an option, which may lack the value. */
typedef struct {
  Name name;
  const ValueSyntax *value;
  Span span;
} Argument;

typedef LIST(Argument) Arguments;

/* One step of a chain of wires: its ends, and the options of the arrow before them. */
typedef struct {
  Paths ends;
  Arguments options;
} Link;

typedef enum {
  DECL_GRAPH,     /* name */
  DECL_INCLUDE,   /* name, with its quotes or brackets */
  DECL_IMPORT,    /* name, with its quotes */
  DECL_C,         /* code */
  DECL_PARAM,     /* name, type, value, help */
  DECL_CONST,     /* name, type, value */
  DECL_STATE,     /* name, type, value */
  DECL_LOCAL,     /* name, type, value */
  DECL_EVENT,     /* name, members */
  DECL_HANDLER,   /* name, type_parameters, parameters, members */
  DECL_COMPOUND,  /* the same */
  DECL_INSTANCE,  /* name, kind_name, type_arguments, arguments, per */
  DECL_WIRES,     /* links */
  DECL_INPUT,     /* name, type */
  DECL_OUTPUT,    /* name, type */
  DECL_STAGE,     /* name, arguments, paths */
  DECL_ON,        /* name, variable, type, code */
  DECL_ALARM,     /* name, code */
  DECL_EVERY,     /* value, code */
  DECL_WATCH,     /* name, code */
  DECL_COUNTER,   /* name, help */
  DECL_GAUGE,     /* the same */
  DECL_HISTOGRAM, /* the same */
  DECL_VARIABLE,  /* a field or a parameter: name, type, value; a type parameter: name */
} DeclKind;

typedef struct Decl Decl;
typedef LIST(Decl) Decls;

struct Decl {
  DeclKind kind;
  int index;   /* in the list that holds it */
  Span span;   /* of its name; of its first word, if it has no name */
  Span extent; /* of a handler: all of its text */
  Name name, variable, kind_name, per, help;
  const TypeSyntax *type;
  const ValueSyntax *value;
  const Code *code;
  Decls type_parameters, parameters, members;
  TypeSyntaxes type_arguments;
  Arguments arguments;
  Paths paths;
  LIST(Link) links;
};

/* These report syntax errors, and return what they could read. */
Decls parse_file(const SourceFile *file);
const ValueSyntax *parse_value(const SourceFile *file, size_t offset);

Name name_at(Span span);
Decl *decl_new(DeclKind kind, Span name);
Decl *decl_unnamed(DeclKind kind, Span keyword);
Decl *decl_typed(DeclKind kind, Span name, const TypeSyntax *type, const ValueSyntax *value);
Decl *decl_with_code(Decl *decl, const Code *code);
Decls decls_add(Decls decls, Decl *decl);
Path *path_add(Path *path, Span name);
TypeSyntax *type_add(TypeSyntax *type, Span word_or_star);
TypeSyntax *type_finish(TypeSyntax *type);
ValueSyntax *value_new(ValueKind kind, Span span);
Argument *argument_new(Name name, const ValueSyntax *value, Span span);

#endif
