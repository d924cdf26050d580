/* Reads the users' C for what it can do, so that fused paths test only what they must. */
#include "generator.h"

#include <string.h>

/* C compilers take more than linear time to inline a very long chain, and every fork in a chain
 * doubles the copies of what follows it. */
enum { DEEPEST_INLINING = 64, MOST_COPIES = 256 };

bool unit_calls(const Unit *unit, const char *name) {
  FOR_EACH (code, unit->codes)
    if (code_calls(code, name)) return true;
  return false;
}

bool unit_calls_member(const Unit *unit, const char *name) {
  return table_get(&unit->member_calls, name);
}

bool unit_mentions(const Unit *unit, const char *name) {
  FOR_EACH (code, unit->codes)
    if (code_mentions(code, name)) return true;
  return false;
}

bool node_is_flushed(const Node *node) {
  return node->instance->hooks[HOOK_FLUSH] || node->gated_wires.count;
}

static bool names_errno(const CToken *token) {
  return token->kind == CTOKEN_LITERAL ? strstr(token->text, "%m") != NULL
                                       : is_one_of(token->text, "errno perror warn err");
}

static bool is_foreign_call(const CToken *token) {
  return token->called && !is_wake_call(token->text) &&
         !is_one_of(token->text, "if for while switch return sizeof else");
}

/* errno matters if the code names it, or goes on after an emit to a function that might. */
static bool code_reads_errno(const Code *code) {
  bool has_emitted = false;
  bool is_emitting = false;
  FOR_EACH (token, code->tokens) {
    if (names_errno(token) || (has_emitted && is_foreign_call(token))) return true;
    is_emitting |= token->called && is_one_of(token->text, "emit emit_to emitf emitf_to");
    has_emitted |= is_emitting && same(token->text, ";");
  }
  return false;
}

bool node_reads_errno(const Generator *generator, const Node *node) {
  const Unit *unit = unit_of(generator, node);
  return generator->reads_errno || unit->reads_errno || unit->helpers.count;
}

static void count_emit(Unit *unit, const char *output) {
  if (!table_get(&unit->emits, output)) table_add(&unit->emits, output, NEW(int));
  ++*(int *)table_get(&unit->emits, output);
}

void unit_add_code(Unit *unit, const Code *code) {
  APPEND(unit->codes, code);
  unit->reads_errno |= code_reads_errno(code);
  FOR_EACH (token, code->tokens) {
    if (!token->called) continue;
    if (token->member) table_add(&unit->member_calls, token->text, token);
    if (is_one_of(token->text, "emit emitf")) count_emit(unit, "");
    if (is_one_of(token->text, "emit_to emitf_to") && token_index + 2 < code->tokens.count)
      count_emit(unit, code->tokens.items[token_index + 2]->text);
  }
}

static void add_item_names(Table *names, const CItem *item) {
  FOR_EACH (name, item->names) table_add(names, name, item);
  FOR_EACH (name, item->macros) table_add(names, name, item);
}

static void gather_codes(Unit *unit, const Instance *instance) {
  FOR_EACH (block, instance->helpers) {
    unit_add_code(unit, block);
    CItems items = code_items(block);
    FOR_EACH (item, items) {
      APPEND(unit->helpers, item);
      add_item_names(&unit->helper_names, item);
    }
  }
  FOR_EACH (input, instance->inputs)
    if (input->body) unit_add_code(unit, input->body);
  FOR_EACH (trigger, instance->triggers) unit_add_code(unit, trigger->body);
  for (int hook = 0; hook < HOOK_COUNT; hook++)
    if (instance->hooks[hook]) unit_add_code(unit, instance->hooks[hook]);
}

/* A macro in the graph's own C may make the call for it. WAKE_NODE lets a library do anything. */
static bool may_call(const Generator *generator, const Unit *unit, const char *name) {
  return unit_calls(unit, name) || table_get(&generator->macro_words, name) ||
         unit_mentions(unit, "WAKE_NODE");
}

static int count_emits(const Unit *unit, const Output *output) {
  const int *count = table_get(&unit->emits, output->name ? output->name : "");
  return count ? *count : 1;
}

/* How many bodies it would take to inline all that the node calls. Stops counting past the limit.
 */
static long count_copies(const Generator *generator, const Node *node) {
  long copies = 1;
  FOR_EACH (output, node->instance->outputs) {
    long emits = count_emits(unit_of(generator, node), output);
    FOR_EACH (wire, output->wires)
      if (copies <= MOST_COPIES && !generator->plan->channel_of[wire->index])
        copies += emits * unit_of(generator, plan_receiver(generator->plan, wire))->copies;
  }
  return copies;
}

static void study_node(Generator *generator, const Node *node) {
  Unit *unit = unit_of(generator, node);
  const Instance *instance = node->instance;
  gather_codes(unit, instance);
  unit->measures = instance->measures.count;
  unit->can_end = instance->key_type || instance->triggers.count ||
                  may_call(generator, unit, "complete") || may_call(generator, unit, "fail");
  unit->can_suspend = may_call(generator, unit, "suspend");
  FOR_EACH (callee, node->fused) {
    const Unit *other = unit_of(generator, callee);
    unit->can_suspend |= other->can_suspend;
    if (other->depth >= unit->depth) unit->depth = other->depth + 1;
  }
  unit->copies = count_copies(generator, node);
  unit->is_out_of_line = unit->depth == DEEPEST_INLINING || unit->copies > MOST_COPIES;
  if (!unit->is_out_of_line) return;
  unit->depth = 0;
  unit->copies = 1;
}

static void study_c_block(Generator *generator, const Code *block) {
  FOR_EACH (token, block->tokens) {
    if (!token->directive) continue;
    table_add(&generator->macro_words, token->text, token);
    generator->reads_errno |= names_errno(token);
  }
  CItems items = code_items(block);
  FOR_EACH (item, items) {
    APPEND(generator->items, item);
    add_item_names(&generator->item_names, item);
  }
}

Generator *generator_new(FILE *out, const Plan *plan, const EmitOptions *options) {
  Generator *generator = NEW(Generator);
  generator->writer = (Writer){out, options, 0};
  generator->plan = plan;
  generator->graph = plan->graph;
  generator->name = plan->graph->name;
  generator->traits = study_traits(plan->graph);
  generator->units = NEW_ARRAY(Unit, plan->nodes.count);
  FOR_EACH (block, plan->graph->c_blocks) study_c_block(generator, block);
  for (int rank = plan->nodes.count - 1; rank >= 0; rank--)
    study_node(generator, plan->nodes.items[rank]);
  choose_symbols(generator);
  return generator;
}
