/* Constructors for the syntax tree. */
#include "ast.h"

#include <string.h>

#include "bounds.h"
#include "cnames.h"
#include "diag.h"
#include "table.h"

Name name_at(Span span) { return (Name){span_text(span), span}; }

Decl *decl_unnamed(DeclKind kind, Span keyword) {
  Decl *decl = NEW(Decl);
  decl->kind = kind;
  decl->span = keyword;
  return decl;
}

Decl *decl_new(DeclKind kind, Span name) {
  Decl *decl = decl_unnamed(kind, name);
  decl->name = name_at(name);
  return decl;
}

Decl *decl_typed(DeclKind kind, Span name, const TypeSyntax *type, const ValueSyntax *value) {
  Decl *decl = decl_new(kind, name);
  decl->type = type;
  decl->value = value;
  return decl;
}

Decl *decl_with_code(Decl *decl, const Code *code) {
  decl->code = code;
  return decl;
}

Decls decls_add(Decls decls, Decl *decl) {
  decl->index = decls.count;
  APPEND(decls, decl);
  return decls;
}

Path *path_add(Path *path, Span name) {
  if (!path) {
    path = NEW(Path);
    path->span = name;
  }
  Name *part = NEW(Name);
  *part = name_at(name);
  APPEND(path->parts, part);
  path->span.end = name.end;
  return path;
}

/* C has types of several words, but two names in a row mean that a semicolon is missing. */
static bool continues_type(const TypeSyntax *type, const char *word) {
  if (strchr(type->marks, '*')) return false;
  const char *space = strrchr(type->base, ' ');
  const char *last = space ? space + 1 : type->base;
  return !*last || is_one_of(last, "struct union enum volatile _Atomic") ||
         (is_c_type_word(last) && (is_c_type_word(word) || same(word, "complex")));
}

/* Returns NULL if the word cannot be part of the type. */
TypeSyntax *type_add(TypeSyntax *type, Span word_or_star) {
  if (!type) {
    type = NEW(TypeSyntax);
    *type = (TypeSyntax){.base = "", .marks = "", .span = word_or_star};
  }
  const char *word = span_text(word_or_star);
  size_t marks = strlen(type->marks);
  if (marks > MAX_NESTING || strlen(type->base) > MAX_NAME) return NULL;
  if (same(word, "*")) {
    type->marks = format("%s*", type->marks);
  } else if (same(word, "const")) {
    if (!marks || type->marks[marks - 1] != 'c') type->marks = format("%sc", type->marks);
  } else if (continues_type(type, word)) {
    type->base = *type->base ? format("%s %s", type->base, word) : word;
  } else {
    return NULL;
  }
  type->span.end = word_or_star.end;
  return type;
}

/* Events and state are assigned to, so a const on the whole type is no part of it. */
TypeSyntax *type_finish(TypeSyntax *type) {
  size_t marks = strlen(type->marks);
  type->is_const = marks && type->marks[marks - 1] == 'c';
  if (type->is_const) type->marks = copy_text(type->marks, marks - 1);
  if (!*type->base || is_one_of(type->base, "struct union enum"))
    error_at(type->span, "this type has no name");
  if (!c_type_words_agree(type->base)) error_at(type->span, "C has no type '%s'", type->base);
  return type;
}

ValueSyntax *value_new(ValueKind kind, Span span) {
  ValueSyntax *value = NEW(ValueSyntax);
  *value = (ValueSyntax){.kind = kind, .text = span_text(span), .span = span};
  return value;
}

Argument *argument_new(Name name, const ValueSyntax *value, Span span) {
  Argument *argument = NEW(Argument);
  *argument = (Argument){name, value, span};
  return argument;
}
