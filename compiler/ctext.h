/* What wakec knows of the C that users write: its tokens, and what it declares at file scope.
 * Nothing is preprocessed, and the C compiler finds the mistakes. */
#ifndef WAKEC_CTEXT_H
#define WAKEC_CTEXT_H

#include "memory.h"
#include "source.h"
#include "table.h"

typedef enum { CTOKEN_NAME, CTOKEN_LITERAL, CTOKEN_PUNCTUATION } CTokenKind;

typedef struct {
  CTokenKind kind;
  const char *text;
  size_t begin, end; /* offsets into the Code's text */
  bool member;       /* a name after . or -> */
  bool called;       /* a name before ( */
  bool directive;    /* on a preprocessor line */
  bool line_start;   /* the first on its line; a backslash does not end a line */
} CToken;

/* A piece of C, without the braces around it. Comments and what #if 0 hides give no tokens. */
typedef struct Code {
  Span span;
  const char *text;
  LIST(CToken) tokens;
  Table mentioned, called; /* its names, but for members */
} Code;

/* One declaration, function or preprocessor line. All from #if to #endif is one item. */
typedef struct {
  Code *code;    /* with the comments and blank lines before it */
  bool function; /* is or holds a function with a body */
  LIST(const char)
  names; /* what it defines: functions, variables, typedefs, tags, enumerators;
            not what it only declares (extern, a prototype that is not static) */
  LIST(const char) macros;
} CItem;

typedef LIST(CItem) CItems;

Code *code_new(Span span, const char *text);

/* Whether `name` appears other than as a member; and whether it does so before a "(". */
bool code_mentions(const Code *code, const char *name);
bool code_calls(const Code *code, const char *name);

/* Whether the token at `at` may be being declared, as in `int x`, `char *x` or `int a, x;`. */
bool code_declares(const Code *code, int at);

/* Whether an expression may call or assign something. */
bool code_has_effects(const Code *code);

/* Where a token stands in its file. It is within the code's span even if the text was changed. */
Span token_span(const Code *code, const CToken *token);

/* Whether there is a token at `index`, and it is `text`. */
bool code_token_is(const Code *code, int index, const char *text);

/* A copy with some tokens replaced. `replacement` returns NULL for those that stay. */
typedef const char *CodeReplacement(const CToken *token, void *context);
Code *code_replace(const Code *code, CodeReplacement *replacement, void *context);

typedef struct {
  size_t end;          /* the offset of the closing bracket, or of what is not closed */
  const char *problem; /* NULL, or what is not closed: "comment", "string", "'{'"... */
} CodeEnd;

/* Finds the bracket that closes the { or [ at text[open]. */
CodeEnd code_find_end(const char *text, size_t open);

/* Splits file-scope C. The items' texts, joined, are the whole text. */
CItems code_items(const Code *code);

#endif
