/* The inputs of a `per` instance: finding an event's key, and making the key at its first event. */
#include "generator.h"

/* The key, as an lvalue within `event`. */
const char *key_of(const Input *input, const char *event) {
  return input->key ? format("%s.%s", event, input->key->name) : event;
}

static void emit_create(Generator *generator, const Node *node) {
  const char *prefix = prefix_of(generator, node);
  const Type *type = node->instance->key_type;
  const char *visitor = type->borrows ? visitor_of(generator, type) : "wake_visit_nothing";
  PUT("\nWAKE_APART struct %s *%s_create(wake_node *wake_owner, %s, uint32_t wake_hash) {\n",
      prefix, prefix, declaration(type, "wake_sought"));
  PUT("  struct %s *self = (void *)wake_key_create(wake_owner, wake_hash, WAKE_EXTENT(%s, "
      "wake_sought));\n"
      "  if (!self) return NULL;\n"
      "  (void)WAKE_MOVE_TO(%s, wake_sought, (char *)(self + 1));\n"
      "  self->wake_key = wake_sought;\n"
      "  return wake_key_start(&self->wake) ? self : NULL;\n}\n",
      prefix, visitor, visitor);
}

/* Bytes lie right after the Self, so they can be fetched without waiting for their address. */
static const char *stored_key(const Type *type) {
  return type->kind == TYPE_BYTES ? "(wake_bytes){(char *)(self + 1), self->wake_key.size}"
                                  : "self->wake_key";
}

static void emit_find(Generator *generator, const Node *node) {
  const char *prefix = prefix_of(generator, node);
  const Type *type = node->instance->key_type;
  PUT("\nWAKE_INLINE struct %s *%s_find(wake_node *wake_owner, %s) {\n", prefix, prefix,
      declaration(type, "wake_sought"));
  PUT("  uint32_t wake_hash = (uint32_t)%s;\n",
      hash_of(generator, type, "wake_sought", "wake_owner->seed"));
  PUT("  const wake_keys *wake_table = &wake_owner->keys;\n"
      "  for (uint32_t wake_i = wake_hash & wake_table->mask; wake_table->tags[wake_i];\n"
      "       wake_i = (wake_i + 1) & wake_table->mask) {\n"
      "    if (WAKE_UNLIKELY(wake_table->tags[wake_i] != wake_key_tag(wake_hash))) continue;\n"
      "    struct %s *self = (void *)wake_table->slots[wake_i];\n"
      "    if (WAKE_LIKELY(%s)) return self;\n  }\n",
      prefix, equality_of(generator, type, stored_key(type), "wake_sought"));
  PUT("  return %s_create(wake_owner, wake_sought, wake_hash);\n}\n", prefix);
}

static void emit_call(Generator *generator, const Node *node, const Input *input) {
  if (node->instance->hooks[HOOK_FLUSH]) PUT("  wake_key_touch(&self->wake);\n");
  PUT("  %s;\n  wake_key_handled(&self->wake);\n", body_call(generator, node, input));
}

static void begin_input(Generator *generator, const Node *node, const Input *input,
                        const char *verb) {
  const Unit *unit = unit_of(generator, node);
  PUT("\n%s bool %s_%s_%s(wake_node *wake_owner, %s) {\n  if (wake_node_refuses(wake_owner)) "
      "return false;\n",
      unit->is_out_of_line ? "WAKE_APART" : "WAKE_FUSED", unit->prefix, verb, input->name,
      event_parameter(input->type));
  if (node->gated_wires.count) PUT("  wake_owner->dirty = true;\n");
}

static void emit_take(Generator *generator, const Node *node, const Input *input) {
  const char *prefix = prefix_of(generator, node);
  begin_input(generator, node, input, "take");
  PUT("  struct %s *self = %s_find(wake_owner, %s);\n", prefix, prefix,
      key_of(input, event_value(input->type)));
  PUT("  if (WAKE_UNLIKELY(!self)) {\n    wake_node_handled(wake_owner);\n    return false;\n  "
      "}\n");
  emit_call(generator, node, input);
  PUT("  wake_node_handled(wake_owner);\n  return true;\n}\n");
}

static void emit_broadcast(Generator *generator, const Node *node, const Input *input) {
  const char *prefix = prefix_of(generator, node);
  PUT("\nstatic void %s_each_%s(void *wake_self, const void *wake_each) {\n"
      "  struct %s *self = wake_self;\n  %s;\n",
      prefix, input->name, prefix,
      event_from(input->type, format("*(%s const *)wake_each", input->type->c_name)));
  emit_call(generator, node, input);
  PUT("}\n");
  begin_input(generator, node, input, "all");
  PUT("  wake_keys_broadcast(wake_owner, %s_each_%s, &%s);\n"
      "  wake_node_handled(wake_owner);\n  return true;\n}\n",
      prefix, input->name, event_value(input->type));
}

static bool has_wire(const Input *input, bool all) {
  FOR_EACH (wire, input->wires)
    if (wire->all == all) return true;
  return false;
}

void emit_keyed_inputs(Generator *generator, const Node *node) {
  emit_create(generator, node);
  emit_find(generator, node);
  FOR_EACH (input, node->instance->inputs) {
    if (has_wire(input, false)) emit_take(generator, node, input);
    if (has_wire(input, true)) emit_broadcast(generator, node, input);
  }
}
