/* Params, consts and shared state. */
#include "literal.h"
#include "resolver.h"

Binding *add_binding(Resolver *r, BindingKind kind, const Decl *decl, const Type *type,
                     const Value *value) {
  Binding *binding = NEW(Binding);
  *binding = (Binding){.kind = kind,
                       .index = r->graph->bindings.count,
                       .name = decl->name.text,
                       .type = type,
                       .value = value,
                       .help = decl->help.text ? string_contents(decl->help.text) : NULL,
                       .span = decl->span};
  APPEND(r->graph->bindings, binding);
  return binding;
}

/* Consts are worked out first, then params, and then shared state. */
static void require_earlier(const Decl *decl, const ValueSyntax *syntax, const Value *value) {
  bool is_const = decl->kind == DECL_CONST;
  FOR_EACH (used, value->uses) {
    if (used->kind == BINDING_CONST || (used->kind == BINDING_PARAM && !is_const)) continue;
    Diagnostic *error = error_at(
        syntax->span, "the %s '%s' cannot use the %s '%s'", is_const ? "const" : "default of",
        decl->name.text, used->kind == BINDING_PARAM ? "param" : "shared state", used->name);
    add_hint(error, "use a const here, or work the value out in shared state or an argument");
  }
}

static bool awaits_host(const Value *value) {
  if (!value) return true;
  FOR_EACH (used, value->uses)
    if (used->awaits_host) return true;
  return false;
}

/* Returns NULL if the symbol depends on itself, or on too many others. */
Binding *resolve_binding(Resolver *r, Symbol *symbol, Span wanted_at) {
  if (!enter_symbol(r, symbol, wanted_at)) return symbol->binding;
  const Decl *decl = symbol->decl;
  BindingKind kind = decl->kind == DECL_PARAM   ? BINDING_PARAM
                     : decl->kind == DECL_CONST ? BINDING_CONST
                                                : BINDING_SHARED;
  static const TypeUse uses[] = {
      [BINDING_PARAM] = USE_PARAM, [BINDING_CONST] = USE_ARGUMENT, [BINDING_SHARED] = USE_STATE};
  Scope scope = {symbol->module, NULL};
  const Type *type = resolve_type(r, scope, decl->type, uses[kind]);
  const ValueSyntax *syntax = symbol->override ? symbol->override : decl->value;
  const Value *value =
      syntax ? resolve_value(r, scope, syntax, type, format("'%s'", decl->name.text)) : NULL;
  if (value && kind != BINDING_SHARED) require_earlier(decl, syntax, value);
  symbol->binding = add_binding(r, kind, decl, type, value);
  symbol->binding->awaits_host = kind == BINDING_PARAM && awaits_host(value);
  leave_symbol(r, symbol);
  return symbol->binding;
}
