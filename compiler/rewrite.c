/* The few changes that a handler's C may need for one instance. Most code needs none:
 *  - a name from a c block is renamed if other code defines it too;
 *  - a call such as cancel() gets a longer name if a struct member is also called by that name,
 *    since a macro would replace both;
 *  - a constant's number is written out in a case label and in an array's length;
 *  - a bulky `const` event is read where it lies;
 *  - in a helper, `key` and the values that bodies see are read from where they are kept. */
#include "generator.h"

typedef struct {
  const Unit *unit;
  const Code *code;
  Table hidden;          /* names that something nearer declares */
  Table values;          /* C for each name that a helper may read */
  Table numbers;         /* the same, for where C wants a constant expression */
  bool *declares_member; /* by token */
  int next;              /* the token being asked about */
} Rewrite;

static bool opens_record(const Code *code, int brace) {
  for (int i = brace - 1; i >= 0 && i >= brace - 2; i--)
    if (is_one_of(code->tokens.items[i]->text, "struct union")) return true;
  return false;
}

static bool ends_declarator(const Code *code, int index) {
  return index < code->tokens.count &&
         (is_one_of(code->tokens.items[index]->text, "; , [ :") ||
          (code_token_is(code, index, ")") && code_token_is(code, index + 1, "(")));
}

/* A struct's members keep their names, as the uses after . and -> do. */
static bool *find_member_declarations(const Code *code) {
  bool *found = NEW_ARRAY(bool, code->tokens.count + 1);
  int depth = 0; /* of braces, inside a struct */
  FOR_EACH (token, code->tokens) {
    if (same(token->text, "{") && (depth || opens_record(code, token_index)))
      depth++;
    else if (same(token->text, "}") && depth)
      depth--;
    found[token_index] = depth && ends_declarator(code, token_index + 1);
  }
  return found;
}

/* Whether the name at `index` follows a type, as in `int key` or `T *key`. */
static bool follows_type(const Code *code, int index) {
  int before = index - 1;
  while (code_token_is(code, before, "*")) before--;
  if (before < 0 || code->tokens.items[before]->kind != CTOKEN_NAME ||
      is_one_of(code->tokens.items[before]->text, "return sizeof case else do"))
    return false;
  if (before == index - 1 || code_token_is(code, index + 1, "=")) return true;
  /* `a * key` multiplies, unless it stands among the parameters. */
  for (int i = 0; i < index; i++)
    if (code_token_is(code, i, "{")) return false;
  return true;
}

/* As in `key = 1`, `int a, key;` and `void (*key)(void)`. */
static bool stands_like_variable(const Code *code, int index) {
  return code_token_is(code, index + 1, "=") ||
         (code_token_is(code, index - 1, ",") && code_token_is(code, index + 1, ";")) ||
         (code_token_is(code, index - 2, "(") && code_token_is(code, index - 1, "*"));
}

static bool declares(const Code *code, const char *name) {
  FOR_EACH (token, code->tokens)
    if (same(token->text, name) && !token->member &&
        (follows_type(code, token_index) || stands_like_variable(code, token_index)))
      return true;
  return false;
}

/* As in `int a, size, b;`, or in an initialiser, which looks the same. */
static bool is_listed(const Code *code, const char *name) {
  int depth = 0;
  FOR_EACH (token, code->tokens) {
    depth += same(token->text, "(") - same(token->text, ")");
    if (!depth && same(token->text, name) && code_token_is(code, token_index - 1, ",")) return true;
  }
  return false;
}

/* Whether the token is in a case label, or in the length of an array that is being declared. */
static bool needs_constant(const Code *code, int index) {
  bool in_length = false;
  for (int i = index - 1; i >= 0 && !is_one_of(code->tokens.items[i]->text, "; : { }"); i--) {
    if (code_token_is(code, i, "case")) return true;
    if (code_token_is(code, i, "]")) {
      if (!in_length) return false;
      while (i > 0 && !code_token_is(code, i, "[")) i--; /* an earlier dimension */
    }
    in_length |= code_token_is(code, i, "[");
    if (code_token_is(code, i, "[") && !code_token_is(code, i - 1, "]"))
      return follows_type(code, i - 1);
  }
  return false;
}

/* A const variable is not a constant expression in C, so a known number is written out. */
static void offer_number(Rewrite *rewrite, const Binding *binding) {
  if (binding_is_folded(binding) && binding->value->known &&
      !declares(rewrite->code, binding->name) && !is_listed(rewrite->code, binding->name))
    table_add(&rewrite->numbers, binding->name,
              format("((%s)%lld)", binding->type->c_name, binding->value->number));
}

static const char *replacement(const CToken *token, void *context) {
  Rewrite *rewrite = context;
  while (rewrite->code->tokens.items[rewrite->next] != token) rewrite->next++;
  if (token->kind != CTOKEN_NAME || token->member) return NULL;
  const char *number = table_get(&rewrite->numbers, token->text);
  if (number && needs_constant(rewrite->code, rewrite->next)) return number;
  if (rewrite->declares_member[rewrite->next] || table_get(&rewrite->hidden, token->text))
    return NULL;
  if (token->called && unit_has_call(rewrite->unit, token->text) &&
      unit_calls_member(rewrite->unit, token->text))
    return format("wake_call_%s", token->text);
  const char *value = table_get(&rewrite->values, token->text);
  return value ? value : table_get(&rewrite->unit->renamed, token->text);
}

static const char *apply(Rewrite *rewrite) {
  rewrite->declares_member = find_member_declarations(rewrite->code);
  return code_replace(rewrite->code, replacement, rewrite)->text;
}

const char *rewrite_body(const Unit *unit, const Instance *instance, const Code *body,
                         const char *variable, bool is_in_place) {
  Rewrite rewrite = {.unit = unit, .code = body};
  FOR_EACH (binding, instance->scope) {
    if (same(binding->name, variable)) continue;
    if (!is_wake_call(binding->name)) table_add(&rewrite.hidden, binding->name, binding);
    offer_number(&rewrite, binding);
  }
  if (is_in_place)
    table_add(&rewrite.values, variable, "(*wake_event)");
  else if (variable && !is_wake_call(variable))
    table_add(&rewrite.hidden, variable, variable);
  return apply(&rewrite);
}

/* A name that the graph's own C defines keeps that meaning, and so does a library's function. */
static bool means_other(const Generator *generator, const Unit *unit, const Code *code,
                        const Binding *binding) {
  return table_get(&unit->helper_names, binding->name) ||
         table_get(&generator->item_names, binding->name) || declares(code, binding->name) ||
         (code_calls(code, binding->name) && !same(binding->type->spelling, "function"));
}

const char *rewrite_helper(const Generator *generator, const Node *node, const CItem *item) {
  Rewrite rewrite = {.unit = unit_of(generator, node), .code = item->code};
  FOR_EACH (binding, node->instance->scope)
    if (!means_other(generator, rewrite.unit, item->code, binding)) offer_number(&rewrite, binding);
  if (!item->function) return apply(&rewrite);
  bool has_self = code_mentions(item->code, "self");
  FOR_EACH (binding, node->instance->scope) {
    bool is_at_hand = binding_is_folded(binding) || (has_self && code_mentions(item->code, "Self"));
    if (is_at_hand && !means_other(generator, rewrite.unit, item->code, binding))
      table_add(&rewrite.values, binding->name,
                binding_text(generator, binding, "WAKE_NODE->values"));
  }
  if (node->instance->key_type && has_self && !declares(item->code, "key"))
    table_add(&rewrite.values, "key", "self->wake_key");
  return apply(&rewrite);
}

const char *rewrite_text(const Unit *unit, const char *text) {
  if (!unit->renamed.count) return text;
  return apply(&(Rewrite){.unit = unit, .code = code_new((Span){0}, text)});
}
