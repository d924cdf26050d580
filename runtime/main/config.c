/* --config: reads params from a JSON object.
 *
 * Given a whole file, json-c would clamp numbers, drop repeated names and cut names at a NUL, all
 * without a sign. So it is given one name or value at a time, and numbers are read from their text.
 */
#include <ctype.h>
#include <errno.h>
#include <json.h>
#include <stdio.h>
#include <stdlib.h>

#include "../codec/json_text.h"

#include "command.h"

enum { LARGEST_FILE = 16 << 20, LONGEST_QUOTE = 60 };

typedef struct {
  wake_command *command;
  const char *path;
  const char *start, *at, *end;
  json_tokener *tokener;
  bool *seen; /* one for each param */
} Reader;

/* One JSON value, and its text in the file. */
typedef struct {
  json_object *json; /* NULL for `null`; owned by the command */
  wake_bytes source;
} Token;

static int line_of(const Reader *reader, const char *place) {
  int line = 1;
  for (const char *at = reader->start; at < place; at++) line += *at == '\n';
  return line;
}

static bool syntax_error(const Reader *reader, const char *problem) {
  return wake_complain(reader->command, "%s:%d: invalid JSON: %s", reader->path,
                       line_of(reader, reader->at), problem);
}

static int quote_size(Token token) {
  size_t size = strcspn(token.source.data, "\r\n");
  if (size > token.source.size) size = token.source.size;
  return size < LONGEST_QUOTE ? (int)size : LONGEST_QUOTE;
}

static bool value_error(const Reader *reader, const wake_param_def *param, Token token,
                        const char *expected) {
  return wake_complain(reader->command, "%s:%d: %s: expected %s, not %.*s", reader->path,
                       line_of(reader, token.source.data), param->name, expected, quote_size(token),
                       token.source.data);
}

static char peek(Reader *reader) {
  reader->at += strspn(reader->at, " \t\r\n");
  return *reader->at;
}

static bool take(Reader *reader, char mark) {
  if (peek(reader) != mark) return false;
  reader->at++;
  return true;
}

/* Returns what is wrong with the value that comes next, or NULL. */
static const char *read_token(Reader *reader, Token *token) {
  peek(reader);
  json_tokener_reset(reader->tokener);
  /* The NUL after the file tells json-c that no more is coming. */
  token->json =
      json_tokener_parse_ex(reader->tokener, reader->at, (int)(reader->end - reader->at) + 1);
  token->source = (wake_bytes){reader->at, (size_t)(reader->end - reader->at)};
  enum json_tokener_error error = json_tokener_get_error(reader->tokener);
  if (error != json_tokener_success) return json_tokener_error_desc(error);
  if (json_object_array_add(reader->command->texts, token->json) != 0) {
    json_object_put(token->json);
    reader->command->starved = true;
    return strerror(ENOMEM);
  }
  size_t size = json_tokener_get_parse_end(reader->tokener);
  while (size && isspace((unsigned char)reader->at[size - 1])) size--;
  token->source.size = size;
  reader->at += size;
  return NULL;
}

static wake_bytes text_of(Token token) {
  return (wake_bytes){json_object_get_string(token.json),
                      (size_t)json_object_get_string_len(token.json)};
}

/* Gives the string its text afresh, since json-c turns lone surrogates, and some valid pairs, into
 * U+FFFD. False if it has none, or memory has run out. */
static bool decode_exactly(const Reader *reader, Token token) {
  const char *end = token.source.data + token.source.size;
  char *space = malloc(token.source.size);
  wake_bytes text;
  bool is_valid = !space || wake_json_take_text(token.source.data + 1, end, space, &text);
  bool is_set =
      space && is_valid && json_object_set_string_len(token.json, text.data, (int)text.size);
  reader->command->starved |= is_valid && !is_set;
  free(space);
  return is_set;
}

static bool parse_token(const Reader *reader, const wake_param_def *param, Token token,
                        wake_bytes text, wake_value *value) {
  wake_phrase expected;
  return wake_value_parse(param, text, value, &expected) ||
         value_error(reader, param, token, expected.text);
}

static bool parse_quoted(const Reader *reader, const wake_param_def *param, Token token,
                         wake_value *value) {
  if (!decode_exactly(reader, token))
    return reader->command->starved
               ? wake_complain(reader->command, "%s: %s", reader->path, strerror(ENOMEM))
               : value_error(reader, param, token, "valid UTF-8, with control characters escaped");
  if (!parse_token(reader, param, token, text_of(token), value)) return false;
  return !wake_value_is_bare(param, text_of(token)) ||
         value_error(reader, param, token, "a value without quotes");
}

static bool parse_bare(const Reader *reader, const wake_param_def *param, Token token,
                       wake_value *value) {
  if (param->kind == WAKE_PARAM_DURATION)
    return value_error(reader, param, token, "a string such as \"250ms\"");
  /* What --print-config gives for a string that is NULL by default reads back. */
  bool may_be_null = param->kind == WAKE_PARAM_STRING && param->fallback &&
                     !wake_param_get(reader->command, param).string;
  value->string = NULL;
  if (wake_value_is_text(param))
    return (may_be_null && !token.json) || value_error(reader, param, token, "a string");

  char *text = strndup(token.source.data, token.source.size);
  bool parsed = text ? parse_token(reader, param, token, wake_str(text), value)
                     : wake_complain_of(reader->command, reader->path, ENOMEM);
  free(text);
  return parsed;
}

static bool read_value(Reader *reader, const wake_param_def *param) {
  Token token;
  const char *problem =
      peek(reader) == '\'' ? "strings need double quotes" : read_token(reader, &token);
  if (problem)
    return wake_complain(reader->command, "%s:%d: %s: invalid JSON: %s", reader->path,
                         line_of(reader, reader->at), param->name, problem);
  wake_value value;
  bool quoted = *token.source.data == '"';
  if (!(quoted ? parse_quoted : parse_bare)(reader, param, token, &value)) return false;
  wake_param_set(reader->command, param, &value, WAKE_FROM_FILE);
  return true;
}

static bool read_member(Reader *reader) {
  Token name;
  if (peek(reader) != '"') return syntax_error(reader, "expected a name in double quotes");
  const char *problem = read_token(reader, &name);
  if (problem) return syntax_error(reader, problem);
  const wake_param_def *param = wake_param_find(reader->command, text_of(name));
  bool *seen = param ? &reader->seen[param - reader->command->program->params] : NULL;
  if (!param || *seen)
    return wake_complain(reader->command, "%s:%d: %s param %.*s", reader->path,
                         line_of(reader, reader->at), param ? "repeated" : "unknown",
                         quote_size(name), name.source.data);
  *seen = true;
  return take(reader, ':') ? read_value(reader, param) : syntax_error(reader, "expected ':'");
}

static bool read_object(Reader *reader) {
  static const char byte_order_mark[] = "\xEF\xBB\xBF";
  if (strncmp(reader->at, byte_order_mark, strlen(byte_order_mark)) == 0)
    reader->at += strlen(byte_order_mark);
  if (!take(reader, '{')) return syntax_error(reader, "expected an object of params, in UTF-8");
  if (!take(reader, '}')) {
    do {
      if (!read_member(reader)) return false;
    } while (take(reader, ','));
    if (!take(reader, '}')) return syntax_error(reader, "expected ',' or '}'");
  }
  peek(reader);
  return reader->at == reader->end || syntax_error(reader, "text after the object");
}

/* Fills `text`, which has room for the largest file and a NUL. */
static bool load(Reader *reader, char *text) {
  FILE *file = fopen(reader->path, "re");
  if (!file) return wake_complain_of(reader->command, reader->path, errno);
  size_t size = fread(text, 1, LARGEST_FILE + 1, file);
  int error = ferror(file) ? errno : 0;
  fclose(file);
  if (error) return wake_complain_of(reader->command, reader->path, error);
  if (size > LARGEST_FILE)
    return wake_complain(reader->command, "%s: larger than %d MiB", reader->path,
                         LARGEST_FILE >> 20);
  text[size] = '\0';
  reader->end = text + size;
  return true;
}

bool wake_config_read(wake_command *command, const char *path) {
  if (!command->texts) command->texts = json_object_new_array();
  char *text = malloc(LARGEST_FILE + 1); /* only the pages that the file fills are ever touched */
  Reader reader = {.command = command,
                   .path = path,
                   .start = text,
                   .at = text,
                   .tokener = json_tokener_new(),
                   .seen = calloc((size_t)command->program->param_count + 1, sizeof(bool))};
  bool done = false;
  if (command->texts && text && reader.tokener && reader.seen) {
    json_tokener_set_flags(reader.tokener, JSON_TOKENER_STRICT | JSON_TOKENER_ALLOW_TRAILING_CHARS);
    done = load(&reader, text) && read_object(&reader);
  } else {
    wake_complain_of(command, path, ENOMEM);
  }
  if (reader.tokener) json_tokener_free(reader.tokener);
  free(reader.seen);
  free(text);
  return done;
}
