/* A bulky event travels between generated functions by address, since C compilers keep every copy
 * of a large struct that is passed by value. It is copied at an emit, and again for a body, unless
 * the tokens show that nobody could tell. In doubt it is copied. */
#include <string.h>

#include "generator.h"

bool is_bulky(const Type *type) {
  if (!type->event || type->borrows || type->pointer) return false;
  FOR_EACH (field, type->event->fields)
    if (field->type->length) return true;
  return type->event->fields.count > 8;
}

const char *event_parameter(const Type *type) {
  return is_bulky(type) ? format("const %s *wake_event", type->c_name)
                        : declaration(type, "wake_event");
}

const char *event_value(const Type *type) {
  return is_bulky(type) ? "(*wake_event)" : "wake_event";
}

const char *event_from(const Type *type, const char *lvalue) {
  return format("%s WAKE_UNUSED = %s%s", event_parameter(type), is_bulky(type) ? "&" : "", lvalue);
}

/* What defines `name` at file scope for this unit, or NULL. */
static const CItem *item_named(const Generator *generator, const Unit *unit, const char *name) {
  const CItem *helper = table_get(&unit->helper_names, name);
  return helper ? helper : table_get(&generator->item_names, name);
}

/* The variables of `code`, which no receiver can name, and so none can change. */
static Table own_variables(const Generator *generator, const Node *node, const Code *code) {
  Table own = {0};
  FOR_EACH (input, node->instance->inputs)
    if (input->body == code) table_add(&own, input->variable, input);
  FOR_EACH (token, code->tokens)
    if (token->kind == CTOKEN_NAME && code_declares(code, token_index) &&
        !item_named(generator, unit_of(generator, node), token->text))
      table_add(&own, token->text, token);
  return own;
}

bool emits_in_place(const Generator *generator, const Node *node) {
  if (table_get(&generator->macro_words, "emit") || table_get(&generator->macro_words, "emit_to"))
    return false;
  FOR_EACH (code, unit_of(generator, node)->codes) {
    Table own = own_variables(generator, node, code);
    FOR_EACH (token, code->tokens) {
      if (!token->called || token->member || !is_one_of(token->text, "emit emit_to")) continue;
      int event = token_index + (same(token->text, "emit") ? 2 : 4);
      if (token->directive || !code_token_is(code, event + 1, ")") ||
          !table_get(&own, code->tokens.items[event]->text))
        return false;
    }
  }
  return true;
}

/* A macro may quote its argument, or take it for the name of a member. */
static bool looks_like_macro(const Generator *generator, const Unit *unit, const char *name) {
  const CItem *item = item_named(generator, unit, name);
  return (item && item->macros.count) || !strpbrk(name, "abcdefghijklmnopqrstuvwxyz") ||
         is_one_of(name, "assert offsetof __builtin_offsetof container_of");
}

/* Whether the argument at `index`, a name and no more, is sure to be taken for its value. */
static bool is_value_argument(const Generator *generator, const Unit *unit, const Code *code,
                              int index, const char *callee) {
  if (same(callee, "emit_to")) return code_token_is(code, index - 1, ",");
  const CItem *item = item_named(generator, unit, callee);
  return is_one_of(callee, "emit sizeof") || (item && item->function);
}

/* No declaration, label or member looks like one of these. */
static bool is_plain_use(const Generator *generator, const Unit *unit, const Code *code, int index,
                         const char *callee) {
  const char *before = index ? code->tokens.items[index - 1]->text : "{";
  return code_token_is(code, index + 1, ".") || is_one_of(before, "& sizeof =") ||
         (callee && is_one_of(before, "( ,") &&
          (code_token_is(code, index + 1, ")") || code_token_is(code, index + 1, ",")) &&
          is_value_argument(generator, unit, code, index, callee));
}

typedef struct {
  const char *callee; /* the name before it, if any */
  bool in_macro;
} Parenthesis;

static bool has_only_plain_uses(const Generator *generator, const Unit *unit, const Input *input) {
  const Code *body = input->body;
  Parenthesis *open = NEW_ARRAY(Parenthesis, body->tokens.count + 1);
  int depth = 0;
  FOR_EACH (token, body->tokens) {
    if (same(token->text, "(")) {
      const CToken *before = token_index ? body->tokens.items[token_index - 1] : token;
      const char *callee = before->called ? before->text : NULL;
      bool in_macro = open[depth].in_macro || (callee && looks_like_macro(generator, unit, callee));
      open[++depth] = (Parenthesis){callee, in_macro};
    } else if (same(token->text, ")")) {
      depth -= depth > 0;
    } else if (!token->member && same(token->text, input->variable) &&
               (open[depth].in_macro ||
                !is_plain_use(generator, unit, body, token_index, open[depth].callee))) {
      return false;
    }
  }
  return true;
}

bool input_reads_in_place(const Generator *generator, const Unit *unit, const Input *input) {
  if (!input->is_const || !input->body || !is_bulky(input->type) || is_wake_call(input->variable) ||
      table_get(&generator->macro_words, input->variable))
    return false;
  FOR_EACH (code, unit->codes)
    FOR_EACH (token, code->tokens)
      if (token->directive && (code == input->body || same(token->text, input->variable)))
        return false;
  return has_only_plain_uses(generator, unit, input);
}
