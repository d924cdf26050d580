/* Cuts C into tokens, and finds where a block of it ends. */
#include "ctext.h"

#include <ctype.h>
#include <string.h>

#include "bounds.h"

typedef struct {
  const char *text;
  size_t at;
  bool line_start, directive;
  bool hides;           /* the line being read is an #if 0 */
  const char *unclosed; /* set when the last token, or a comment before it, has no end */
  size_t unclosed_at;
} Lexer;

static bool in_name(char c) {
  return isalnum((unsigned char)c) || c == '_' || c == '$' || (unsigned char)c >= 0x80;
}

static void skip_comment(Lexer *lexer) {
  const char *start = lexer->text + lexer->at;
  const char *end = start + 2;
  if (start[1] == '/') {
    while (*end && (*end != '\n' || end[-1] == '\\')) end++;
  } else {
    while (*end && (end[0] != '*' || end[1] != '/')) end++;
    if (*end) {
      end += 2;
    } else {
      lexer->unclosed = "comment";
      lexer->unclosed_at = lexer->at;
    }
  }
  lexer->at += (size_t)(end - start);
}

static void skip_blanks(Lexer *lexer) {
  for (;;) {
    const char *next = lexer->text + lexer->at;
    if (next[0] == '\\' && next[1] == '\n') {
      lexer->at += 2;
    } else if (next[0] == '/' && (next[1] == '/' || next[1] == '*')) {
      skip_comment(lexer);
    } else if (isspace((unsigned char)*next)) {
      lexer->at++;
      if (*next != '\n') continue;
      lexer->line_start = true;
      lexer->directive = false;
    } else {
      return;
    }
  }
}

static size_t quoted_size(Lexer *lexer, const char *start) {
  size_t size = 1;
  while (start[size] && start[size] != '\n' && start[size] != *start)
    size += start[size] == '\\' && start[size + 1] ? 2 : 1;
  if (start[size] == *start) return size + 1;
  lexer->unclosed = *start == '"' ? "string" : "character constant";
  lexer->unclosed_at = lexer->at;
  return size;
}

static size_t number_size(const char *start) {
  size_t size = 1;
  while (in_name(start[size]) || start[size] == '.' ||
         (start[size] == '\'' && isxdigit((unsigned char)start[size + 1])) ||
         ((start[size] == '+' || start[size] == '-') && strchr("eEpP", start[size - 1])))
    size++;
  return size;
}

static size_t punctuation_size(const char *start) {
  if (!start[1] || !strchr("<>=+-&|#.", start[1])) return 1;
  char text[4] = {start[0], start[1], start[2], '\0'};
  if (start[2] && is_one_of(text, "<<= >>= ...")) return 3;
  text[2] = '\0';
  return is_one_of(text, "-> ++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^= ##") ? 2 : 1;
}

/* Fills in all but the token's text and its relation to its neighbours. */
static bool scan_token(Lexer *lexer, CToken *token) {
  lexer->unclosed = NULL;
  skip_blanks(lexer);
  const char *start = lexer->text + lexer->at;
  if (!*start) return false;
  if (*start == '#' && lexer->line_start) lexer->directive = true;
  *token = (CToken){.kind = CTOKEN_LITERAL,
                    .begin = lexer->at,
                    .directive = lexer->directive,
                    .line_start = lexer->line_start};
  lexer->line_start = false;
  if (*start == '"' || *start == '\'') {
    lexer->at += quoted_size(lexer, start);
  } else if (isdigit((unsigned char)start[*start == '.'])) {
    lexer->at += number_size(start);
  } else if (in_name(*start)) {
    token->kind = CTOKEN_NAME;
    while (in_name(lexer->text[lexer->at])) lexer->at++;
  } else {
    token->kind = CTOKEN_PUNCTUATION;
    lexer->at += punctuation_size(start);
  }
  token->end = lexer->at;
  return true;
}

static bool next_is_one_of(Lexer *lexer, const char *words) {
  CToken token;
  return scan_token(lexer, &token) && !token.line_start &&
         is_one_of(copy_text(lexer->text + token.begin, token.end - token.begin), words);
}

/* These look ahead from a '#', on a copy of the lexer. */
static bool directive_is(Lexer lexer, const char *names) { return next_is_one_of(&lexer, names); }

static bool is_if_zero(Lexer lexer) {
  CToken token;
  return next_is_one_of(&lexer, "if elif") && next_is_one_of(&lexer, "0") &&
         (!scan_token(&lexer, &token) || token.line_start);
}

static bool starts_directive(const CToken *token) { return token->directive && token->line_start; }

/* Moves on to the '#' of the #else, #elif or #endif that ends what is hidden. */
static bool skip_hidden(Lexer *lexer, CToken *token) {
  int depth = 0;
  do {
    if (!starts_directive(token)) continue;
    if (!depth && directive_is(*lexer, "else elif elifdef elifndef endif")) return true;
    depth += directive_is(*lexer, "if ifdef ifndef") - directive_is(*lexer, "endif");
  } while (scan_token(lexer, token));
  return false;
}

/* What #if 0 hides is like a comment: it may be prose, or half a function. */
static bool next_token(Lexer *lexer, CToken *token) {
  if (!scan_token(lexer, token)) return false;
  if (!token->line_start) return true;
  if (lexer->hides && !skip_hidden(lexer, token)) return false;
  lexer->hides = starts_directive(token) && is_if_zero(*lexer);
  return true;
}

Code *code_new(Span span, const char *text) {
  Code *code = NEW(Code);
  *code = (Code){.span = span, .text = text};
  Lexer lexer = {.text = text, .line_start = true};
  CToken *previous = NULL;
  for (CToken next; next_token(&lexer, &next);) {
    CToken *token = NEW(CToken);
    *token = next;
    token->text = copy_text(text + next.begin, next.end - next.begin);
    if (previous) {
      token->member =
          token->kind == CTOKEN_NAME && (same(previous->text, ".") || same(previous->text, "->"));
      previous->called = previous->kind == CTOKEN_NAME && same(token->text, "(");
    }
    APPEND(code->tokens, token);
    previous = token;
  }
  FOR_EACH (token, code->tokens) {
    if (token->kind != CTOKEN_NAME || token->member) continue;
    table_add(&code->mentioned, token->text, token);
    if (token->called) table_add(&code->called, token->text, token);
  }
  return code;
}

bool code_mentions(const Code *code, const char *name) {
  return code && table_get(&code->mentioned, name);
}
bool code_calls(const Code *code, const char *name) {
  return code && table_get(&code->called, name);
}

Span token_span(const Code *code, const CToken *token) {
  Span span = code->span;
  if (span.begin + token->end > span.end) return span;
  return (Span){span.file, span.begin + token->begin, span.begin + token->end};
}

bool code_token_is(const Code *code, int index, const char *text) {
  return index >= 0 && index < code->tokens.count && same(code->tokens.items[index]->text, text);
}

Code *code_replace(const Code *code, CodeReplacement *replacement, void *context) {
  Buffer result = {0};
  size_t copied = 0;
  FOR_EACH (token, code->tokens) {
    const char *text = replacement(token, context);
    if (!text) continue;
    buffer_add(&result, code->text + copied, token->begin - copied);
    buffer_add_text(&result, text);
    copied = token->end;
  }
  buffer_add_text(&result, code->text + copied);
  return code_new(code->span, result.text);
}

/* Each branch of an #if starts at the same depth, since only one of them is compiled. */
typedef struct {
  int depth, conditionals;
  int depth_at_if[MAX_NESTING];
} Nesting;

static void follow_directive(Nesting *nesting, const char *name) {
  if (is_one_of(name, "if ifdef ifndef")) {
    if (nesting->conditionals < MAX_NESTING)
      nesting->depth_at_if[nesting->conditionals] = nesting->depth;
    nesting->conditionals++;
  } else if (nesting->conditionals > 0) {
    if (same(name, "endif"))
      nesting->conditionals--;
    else if (strncmp(name, "el", 2) == 0 && nesting->conditionals <= MAX_NESTING)
      nesting->depth = nesting->depth_at_if[nesting->conditionals - 1];
  }
}

CodeEnd code_find_end(const char *text, size_t open) {
  char close = text[open] == '{' ? '}' : ']';
  Lexer lexer = {.text = text, .at = open + 1};
  Nesting nesting = {.depth = 1};
  bool after_hash = false;
  for (CToken token; next_token(&lexer, &token);) {
    if (after_hash && token.directive)
      follow_directive(&nesting, copy_text(text + token.begin, token.end - token.begin));
    after_hash = starts_directive(&token);
    if (token.directive) continue;
    /* What an #if hides may be prose, with apostrophes. */
    if (lexer.unclosed && !nesting.conditionals) break;
    if (text[token.begin] == text[open]) nesting.depth++;
    if (text[token.begin] == close && --nesting.depth == 0) return (CodeEnd){token.begin, NULL};
  }
  if (lexer.unclosed) return (CodeEnd){lexer.unclosed_at, lexer.unclosed};
  return (CodeEnd){open, close == '}' ? "'{'" : "'['"};
}
