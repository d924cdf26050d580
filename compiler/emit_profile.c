/* What generated code holds for its observers: the measures that handlers declare, and with
 * --profile the probes of wake/probe.h. */
#include <string.h>

#include "emit_json.h"
#include "generator.h"

enum { PLAN_PIECE = 96 };

void emit_measure_names(Generator *generator, const Node *node) {
  FOR_EACH (measure, node->instance->measures)
    PUT("enum { %s_%s_%s = %d };\n", prefix_of(generator, node),
        measure->kind == MEASURE_HISTOGRAM ? "histogram" : "counter", measure->name, measure_index);
}

void emit_observed_fields(Generator *generator, const Node *node) {
  static const char *const kinds[] = {"WAKE_COUNTER", "WAKE_GAUGE", "WAKE_HISTOGRAM"};
  const Instance *instance = node->instance;
  Stalls stalls = generator->traits[instance->index].stalls;
  if (stalls) PUT(", .stalls = %d", (int)stalls);
  if (!instance->measures.count) return;
  PUT(",\n   .measure_count = %d, .measures = (const wake_measure_def[]){",
      instance->measures.count);
  FOR_EACH (measure, instance->measures)
    PUT("\n     {%s, %s, %s},", c_string(measure->name), c_string(measure->help),
        kinds[measure->kind]);
  PUT("}");
}

static bool is_profiled(const Generator *generator) { return generator->writer.options->profile; }

void emit_probes(Generator *generator, const Place *place) {
  if (!is_profiled(generator) || !place->stage) return;
  PUT("  wake_probe wake_probe;\n");
  FOR_EACH (node, place->nodes)
    FOR_EACH (input, node->instance->inputs)
      FOR_EACH (wire, input->wires) PUT("  wake_meter wake_meter%d;\n", wire->index);
}

static bool is_emit(const Code *code, int at) {
  return at < code->tokens.count &&
         is_one_of(code->tokens.items[at]->text, "emit emit_to emitf emitf_to");
}

/* Whether nothing is left to do after the emit at this token. */
static bool ends_body(const Code *body, int at) {
  while (at < body->tokens.count && !code_token_is(body, at, ";")) at++;
  while (code_token_is(body, at, ";") || code_token_is(body, at, "}")) at++;
  return at == body->tokens.count || code_token_is(body, at, "return") ||
         (code_token_is(body, at, "else") && is_emit(body, at + 1));
}

static bool is_input_body(const Instance *instance, const Code *code) {
  FOR_EACH (input, instance->inputs)
    if (input->body == code) return true;
  return false;
}

/* Whether the body's last statement is its only emit, and nothing can skip that. */
static bool always_emits_once(const Code *body) {
  int emits = 0;
  int depth = 0;
  bool is_last = false;
  FOR_EACH (token, body->tokens) {
    if (token->directive || is_one_of(token->text, "return goto")) return false;
    depth += same(token->text, "{") - same(token->text, "}");
    if (!is_emit(body, token_index)) continue;
    emits++;
    is_last = same(token->text, "emit") && !depth && ends_body(body, token_index) &&
              (!token_index || is_one_of(body->tokens.items[token_index - 1]->text, "; }"));
  }
  return emits == 1 && is_last;
}

static bool works_after_emitting(const Generator *generator, const Node *node) {
  FOR_EACH (code, unit_of(generator, node)->codes) {
    bool may_go_on = !is_input_body(node->instance, code);
    if (!may_go_on && always_emits_once(code)) continue;
    FOR_EACH (token, code->tokens) {
      may_go_on |= is_one_of(token->text, "for while do goto");
      if (is_emit(code, token_index) && (may_go_on || !ends_body(code, token_index))) return true;
    }
  }
  return false;
}

/* A macro of the graph's own might emit or return for the sender. */
static bool follows_sender(const Generator *generator, const Wire *wire) {
  const Node *sender = plan_sender(generator->plan, wire);
  const Unit *unit = unit_of(generator, sender);
  const Instance *instance = sender->instance;
  if (generator->plan->channel_of[wire->index] || wire->diverted_from || unit->can_end ||
      unit->helpers.count || instance->inputs.count != 1 || instance->outputs.count != 1 ||
      table_get(&generator->macro_words, "emit") || table_get(&generator->macro_words, "return"))
    return false;
  FOR_EACH (code, unit->codes)
    FOR_EACH (token, code->tokens)
      if (is_emit(code, token_index) && !is_input_body(instance, code)) return false;
  return always_emits_once(instance->inputs.items[0]->body);
}

const char *probed(const Generator *generator, const Wire *wire, const char *statement) {
  if (!is_profiled(generator)) return statement;
  const Type *type = wire->from->type;
  return format(
      "%s(%d, %d, %s, %s)", follows_sender(generator, wire) ? "WAKE_FOLLOWED" : "WAKE_PROBED",
      wire->index, plan_receiver(generator->plan, wire)->rank,
      type->borrows ? format("WAKE_EXTENT(%s, wake_event)", visitor_of(generator, type)) : "0",
      statement);
}

/* A handler that is done once it has emitted is spared the store. */
void emit_probe_return(Generator *generator, const Node *node) {
  if (is_profiled(generator) && node->fused.count && works_after_emitting(generator, node))
    PUT("  wake_probe_mark(&wake_stage->wake_probe, %d);\n", node->rank);
}

/* Probes make a chain look too long to inline, and a source's loop would then pay for a call. */
const char *inlining_of(const Generator *generator, const Node *node) {
  return is_profiled(generator) && !node->instance->inputs.count ? "WAKE_INLINE" : "WAKE_FUSED";
}

/* Pieces end between characters. */
static void emit_plan_text(Generator *generator) {
  const char *text = json_finish(plan_json(generator->plan, true), false);
  PUT("  .plan = (const char *const[]){\n");
  for (size_t size; *text; text += size) {
    size = strnlen(text, PLAN_PIECE);
    while ((text[size] & 0xC0) == 0x80) size++;
    PUT("    %s,\n", c_string(copy_text(text, size)));
  }
  PUT("    NULL},\n");
}

void emit_profile_table(Generator *generator) {
  const Plan *plan = generator->plan;
  if (!is_profiled(generator)) return;
  PUT("\nstatic const wake_profile_def %s_table_profile = {\n", generator->name);
  emit_plan_text(generator);
  if (plan->graph->wires.count)
    PUT("  .wire_count = %d, .wires = (const wake_wire_def[]){\n", plan->graph->wires.count);
  FOR_EACH (wire, plan->graph->wires) {
    const Node *receiver = plan_receiver(plan, wire);
    PUT("    {%d, %d, %s, %s, offsetof(struct %s, wake_meter%d), sizeof(%s)},\n",
        plan_sender(plan, wire)->rank, receiver->rank,
        plan->channel_of[wire->index] ? "false" : "true",
        follows_sender(generator, wire) ? "true" : "false", place_tag(generator, receiver),
        wire->index, wire->from->type->c_name);
  }
  if (plan->graph->wires.count) PUT("  },\n");
  PUT("  .probes = (const size_t[]){\n");
  FOR_EACH (place, plan->places)
    if (place->stage)
      PUT("    [%d] = offsetof(struct %s, wake_probe),\n", place->index,
          generator->place_tags[place->index]);
  PUT("    0},\n};\n");
}
