/* Values: each becomes a C expression, once it is known to suit the type that takes it. */
#include <ctype.h>
#include <limits.h>
#include <string.h>

#include "cnames.h"
#include "literal.h"
#include "resolver.h"

/* One value on its way to one receiver. */
typedef struct {
  Resolver *r;
  Scope scope;
  const ValueSyntax *syntax;
  const Type *type;
  const char *what;
} Request;

/* What a type takes, as far as its name tells. */
typedef enum { TAKES_ANY, TAKES_NUMBER, TAKES_DURATION, TAKES_TEXT, TAKES_FUNCTION, TAKES_C } Takes;

static Takes takes(const Type *type) {
  if (type->length) return same(type->spelling, "char") ? TAKES_TEXT : TAKES_C;
  if (type->kind == TYPE_DURATION) return TAKES_DURATION;
  if (type->kind == TYPE_EVENT) return TAKES_C;
  if (type->borrows || same(type->spelling, "const char *")) return TAKES_TEXT;
  if (same(type->spelling, "function")) return TAKES_FUNCTION;
  if (type->pointer) return TAKES_C;
  return c_arithmetic(type->spelling).kind == ARITHMETIC_NONE ? TAKES_ANY : TAKES_NUMBER;
}

const char *bare_name(const ValueSyntax *syntax) {
  if (syntax->kind != VALUE_PATH || syntax->paths.items[0]->parts.count != 1) return NULL;
  return syntax->text;
}

static Value *new_value(const Request *request, const char *text) {
  Value *value = NEW(Value);
  value->code = code_new(request->syntax->span, text);
  value->written = request->syntax->text;
  value->constant = true;
  return value;
}

const Value *faulty_value(Span span) {
  Value *value = NEW(Value);
  *value = (Value){.code = code_new(span, ""), .written = "", .constant = true};
  return value;
}

static const Value *faulty(const Request *request) { return faulty_value(request->syntax->span); }

bool is_faulty(const Value *value) { return !value->code->tokens.count; }

static const Value *mismatch(const Request *request, const char *found) {
  static const char *const hints[] = {
      [TAKES_ANY] = "write a C expression in braces: { ... }",
      [TAKES_NUMBER] = "write a number, or a C expression in braces",
      [TAKES_DURATION] = "write a number with a unit, such as 250ms, or use a duration",
      [TAKES_TEXT] = "write a string in double quotes",
      [TAKES_FUNCTION] = "write the name of a C function",
      [TAKES_C] = "write a C expression in braces: { ... }"};
  Diagnostic *error =
      error_at(request->syntax->span, "%s has the type '%s%s', but this is %s", request->what,
               request->type->spelling, request->type->length ? "[]" : "", found);
  add_hint(error, "%s", hints[takes(request->type)]);
  return faulty(request);
}

static bool fits(Number number, CArithmetic type) {
  if (type.kind == ARITHMETIC_BOOL) return !number.negative && number.magnitude <= 1;
  if (type.kind != ARITHMETIC_INTEGER) return true;
  unsigned long long half = 1ULL << (type.bits - 1);
  if (number.negative) return !type.is_unsigned && number.magnitude <= half;
  return number.magnitude <= half - 1 + (type.is_signed ? 0 : half);
}

static bool reports_overflow(const Request *request, Number number) {
  if (fits(number, c_arithmetic(request->type->spelling))) return false;
  error_at(request->syntax->span, "%s%llu does not fit in %s, which has the type '%s'",
           number.negative ? "-" : "", number.magnitude, request->what, request->type->spelling);
  return true;
}

static const Value *integer_value(const Request *request, Number number, const char *text) {
  if (reports_overflow(request, number)) return faulty(request);
  Value *value = new_value(request, text);
  value->known = number.magnitude - number.negative <= LLONG_MAX &&
                 c_arithmetic(request->type->spelling).kind != ARITHMETIC_FLOAT;
  if (value->known)
    value->number =
        number.negative ? -(long long)(number.magnitude - 1) - 1 : (long long)number.magnitude;
  return value;
}

static bool takes_count(const Type *type) {
  return takes(type) == TAKES_NUMBER || takes(type) == TAKES_ANY;
}

static bool takes_duration(const Type *type) {
  return takes(type) == TAKES_DURATION || takes(type) == TAKES_ANY ||
         same(type->spelling, "int64_t");
}

static const Value *number_value(const Request *request) {
  const char *text = request->syntax->text;
  const Type *type = request->type;
  Number number = read_number(text);
  if (number.problem) {
    error_at(request->syntax->span, "'%s' %s", text, number.problem)->hint = number.hint;
    return faulty(request);
  }
  if (number.kind == NUMBER_FLOAT) {
    if (takes(type) != TAKES_ANY && c_arithmetic(type->spelling).kind != ARITHMETIC_FLOAT)
      return mismatch(request, "a fraction");
    return new_value(request, number.negative ? format("(%s)", text) : text);
  }
  if (number.kind == NUMBER_DURATION) {
    if (!takes_duration(type)) return mismatch(request, "a duration");
  } else if (!takes_count(type) && (takes(type) != TAKES_DURATION || number.magnitude)) {
    return mismatch(request,
                    takes(type) == TAKES_DURATION ? "a number without a unit" : "a number");
  }
  return integer_value(request, number, spell_integer(number));
}

static const Value *string_value(const Request *request) {
  const char *text = request->syntax->text;
  if (takes(request->type) != TAKES_TEXT && takes(request->type) != TAKES_ANY)
    return mismatch(request, "a string");
  if (request->type->kind != TYPE_BYTES) return new_value(request, text);
  return new_value(request, format("((wake_bytes){%s, sizeof %s - 1})", text, text));
}

/* `failed` is set if there is such a binding, but it cannot be had. */
static Binding *find_binding(Resolver *r, Scope scope, const char *name, Span span, bool *failed) {
  const Unit *unit = scope.unit;
  const Decl *parameter =
      unit && unit->definition ? table_get(&unit->definition->parameters, name) : NULL;
  if (parameter && unit->arguments[parameter->index]) return unit->arguments[parameter->index];
  Symbol *symbol = find_symbol(r, scope.module, SPACE_VALUES, name);
  Binding *binding = symbol ? resolve_binding(r, symbol, span) : NULL;
  if (!symbol && parameter)
    add_hint(error_at(span, "the parameter '%s' has no value yet", name),
             "a default may use only the parameters before it");
  *failed |= !binding && (symbol || parameter);
  return binding;
}

static bool is_constant(const Binding *binding) {
  return (binding->kind == BINDING_CONST || binding->kind == BINDING_ARGUMENT) && binding->value &&
         binding->value->constant;
}

static bool converts(const Type *from, const Type *to) {
  if (types_match(from, to) || from->length) return true;
  if (takes(from) == TAKES_FUNCTION || takes(to) == TAKES_FUNCTION) return takes(to) == TAKES_ANY;
  if (takes(from) == TAKES_ANY || takes(to) == TAKES_ANY) return true;
  if (takes(from) == TAKES_DURATION) return takes_duration(to);
  if (takes(to) == TAKES_DURATION) return same(from->spelling, "int64_t");
  if (from->kind == TYPE_BYTES || from->kind == TYPE_EVENT || to->kind == TYPE_EVENT) return false;
  if (takes(from) == TAKES_NUMBER || takes(to) == TAKES_NUMBER) return takes(from) == takes(to);
  return true; /* pointers, which C checks */
}

static const Value *binding_value(const Request *request, Binding *binding) {
  if (binding->value && is_faulty(binding->value)) return faulty(request);
  if (!converts(binding->type, request->type))
    return mismatch(request, format("of the type '%s'", binding->type->spelling));
  bool to_bytes = request->type->kind == TYPE_BYTES && binding->type->kind != TYPE_BYTES;
  Value *value = new_value(request, format(to_bytes ? "wake_str(%s)" : "%s", binding->name));
  APPEND(value->uses, binding);
  value->constant = is_constant(binding) && !to_bytes;
  if (value->constant && binding->value->known) {
    long long known = binding->value->number;
    Number number = {.negative = known < 0, .magnitude = (unsigned long long)known};
    if (number.negative) number.magnitude = -number.magnitude;
    if (reports_overflow(request, number)) return faulty(request);
    value->known = c_arithmetic(request->type->spelling).kind != ARITHMETIC_FLOAT;
    value->number = known;
  }
  return value;
}

static void report_unknown_name(const Request *request, const char *name) {
  Diagnostic *error =
      error_at(request->syntax->span, "there is no param, const or shared state named '%s'", name);
  Guess guess = {.wanted = name};
  const Unit *unit = request->scope.unit;
  if (unit && unit->definition) offer_keys(&guess, &unit->definition->parameters);
  guess_offer_words(&guess, "true false cpus");
  if (explain_missing(request->r, request->scope.module, SPACE_VALUES, &guess, error)) return;
  if (takes(request->type) == TAKES_TEXT)
    add_hint(error, "for a string, write \"%s\"", name);
  else
    add_hint(error, "if it is a name from C, write it in braces: { %s }", name);
}

static const Value *name_value(const Request *request) {
  const char *name = bare_name(request->syntax);
  if (!name) {
    add_hint(error_at(request->syntax->span, "a member can be taken only in C"),
             "write it in braces: { %s }", request->syntax->text);
    return faulty(request);
  }
  bool failed = false;
  Binding *binding = find_binding(request->r, request->scope, name, request->syntax->span, &failed);
  if (failed) return faulty(request);
  if (binding) return binding_value(request, binding);
  if (is_one_of(name, "true false cpus")) {
    if (!takes_count(request->type)) return mismatch(request, *name == 'c' ? "a number" : "a bool");
    if (*name != 'c') return integer_value(request, (Number){.magnitude = *name == 't'}, name);
    Value *value = new_value(request, "wake_cpus()");
    value->constant = false;
    return value;
  }
  if (takes(request->type) == TAKES_FUNCTION) return new_value(request, name);
  if (!type_is_unknown(request->type)) report_unknown_name(request, name);
  return faulty(request);
}

const Binding *find_use(const Value *value, const CToken *token) {
  if (token->member) return NULL;
  FOR_EACH (binding, value->uses)
    if (same(binding->name, token->text)) return binding;
  return NULL;
}

static const char *put_known_number(const CToken *token, void *value) {
  const Binding *binding = find_use(value, token);
  return binding && binding->value->known ? format("%lld", binding->value->number) : NULL;
}

static const char *put_cpus(const CToken *token, void *value) {
  bool is_builtin = same(token->text, "cpus") && !token->member && !find_use(value, token);
  return is_builtin ? "wake_cpus()" : NULL;
}

static const char *put_type_argument(const CToken *token, void *context) {
  const Request *request = context;
  const Unit *unit = request->scope.unit;
  if (token->member || !unit || !unit->definition) return NULL;
  const Decl *parameter = table_get(&unit->definition->type_parameters, token->text);
  if (!parameter) return NULL;
  const char *name = type_argument(request->r, unit, parameter)->c_name;
  return strchr(name, '*') ? format("__typeof__(%s)", name) : name;
}

static const Value *code_value(const Request *request, const Code *code) {
  Value *value = new_value(request, "");
  Table seen = {0};
  bool failed = !code->tokens.count;
  if (failed) error_at(request->syntax->span, "there is no C expression in these brackets");
  FOR_EACH (token, code->tokens) {
    if (token->kind != CTOKEN_NAME || token->member || table_add(&seen, token->text, token) ||
        put_type_argument(token, (void *)request))
      continue;
    Span span = token_span(code, token);
    Binding *binding = find_binding(request->r, request->scope, token->text, span, &failed);
    if (!binding) continue;
    APPEND(value->uses, binding);
    value->constant &= is_constant(binding);
    failed |= binding->value && is_faulty(binding->value);
  }
  if (failed) return faulty(request);
  value->code = code_replace(adopt_code(request->r, code), put_cpus, value);
  value->constant &= !code_has_effects(value->code);
  value->code = code_replace(value->code, put_type_argument, (void *)request);
  if (value->constant && code->tokens.count < MAX_FOLDED &&
      (c_arithmetic(request->type->spelling).kind == ARITHMETIC_INTEGER ||
       takes(request->type) == TAKES_DURATION))
    value->known =
        evaluate_integer(code_replace(value->code, put_known_number, value), &value->number);
  if (value->known && reports_overflow(request, (Number){.magnitude = (unsigned)value->number}))
    return faulty(request);
  return value;
}

/* A value's braces are Wake's own, so {0} and {1, 2} are not the initialisers that they look like.
 */
static bool reports_initializer(const Request *request) {
  const Code *code = request->syntax->code;
  const Type *type = request->type;
  if (!type->length && type->kind != TYPE_EVENT && type->kind != TYPE_BYTES) return false;
  bool starts_with_number =
      code->tokens.count && isdigit((unsigned char)*code->tokens.items[0]->text);
  bool is_list = starts_with_number && (code->tokens.count == 1 || code_token_is(code, 1, ","));
  if (!is_list && !code_token_is(code, 0, ".")) return false;
  add_hint(error_at(request->syntax->span, "these braces hold a C expression, not an initializer"),
           "write { %s{...} }", type->length ? "" : format("(%s)", type->c_name));
  return true;
}

static const Value *any_value(const Request *request) {
  switch (request->syntax->kind) {
  case VALUE_NUMBER: return number_value(request);
  case VALUE_STRING: return string_value(request);
  case VALUE_PATH: return name_value(request);
  case VALUE_CODE:
    return reports_initializer(request) ? faulty(request)
                                        : code_value(request, request->syntax->code);
  case VALUE_CHARACTER:
    return takes_count(request->type) ? new_value(request, request->syntax->text)
                                      : mismatch(request, "a character");
  default: return mismatch(request, "a list");
  }
}

const Value *resolve_value(Resolver *r, Scope scope, const ValueSyntax *syntax, const Type *type,
                           const char *what) {
  Request request = {r, scope, syntax, type, what};
  const Value *value = any_value(&request);
  if (value->constant || takes(type) != TAKES_FUNCTION) return value;
  add_hint(error_at(syntax->span, "%s is a function, so its value must be constant", what),
           "write the name of a C function");
  return faulty(&request);
}
