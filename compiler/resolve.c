/* The order of the resolver's passes, and the parts of a graph that stand at file scope. */
#include "resolver.h"

static void name_graph(Resolver *r) {
  const Decl *named = NULL;
  const Decl *first_part = NULL;
  FOR_EACH (decl, r->program->root->decls) {
    if (!first_part && (decl->kind == DECL_INSTANCE || decl->kind == DECL_WIRES)) first_part = decl;
    if (decl->kind != DECL_GRAPH) continue;
    if (!named) {
      named = decl;
      continue;
    }
    Diagnostic *error = error_at(decl->span, "this file already has a graph");
    add_note(error, named->span, "'%s' is declared here", named->name.text);
    add_hint(error, "give each graph a file of its own");
  }
  if (named) {
    r->graph->name = named->name.text;
    r->graph->span = named->span;
  } else if (first_part) {
    add_hint(error_at(first_part->span, "this file has instances, but its graph has no name"),
             "start the file with: graph NAME;");
  }
}

static void resolve_graph_hooks(Resolver *r) {
  const Decl *seen[HOOK_COUNT] = {0};
  FOR_EACH (decl, r->program->root->decls) {
    int hook = hook_of(decl);
    if (hook != HOOK_START && hook != HOOK_CLOSE) continue;
    if (seen[hook])
      error_repeated("the body", format("on %s", decl->name.text), decl->span, seen[hook]->span);
    seen[hook] = decl;
    *(hook == HOOK_START ? &r->graph->on_start : &r->graph->on_close) = decl->code;
  }
}

/* All that users declare is in the graph, wanted or not; params in the order written. */
static void resolve_own_symbols(Resolver *r, DeclKind kind) {
  FOR_EACH (symbol, r->symbols) {
    if (symbol->decl->kind != kind || !symbol->module->used) continue;
    if (symbol->module->file->standard && symbol->module != r->program->root) continue;
    if (kind == DECL_EVENT)
      resolve_event(r, symbol, symbol->decl->span);
    else
      resolve_binding(r, symbol, symbol->decl->span);
  }
}

static bool defines_handlers(const Module *module) {
  FOR_EACH (decl, module->decls)
    if (decl->kind == DECL_HANDLER || decl->kind == DECL_COMPOUND) return true;
  return false;
}

/* A standard file in use brings its events, and the files of plain C that it imports. */
static void close_over_standard_files(Resolver *r) {
  bool *closed = NEW_ARRAY(bool, r->program->modules.count);
  for (bool changed = true; changed;) {
    changed = false;
    FOR_EACH (module, r->program->modules) {
      if (!module->used || !module->file->standard || closed[module->index]) continue;
      closed[module->index] = changed = true;
      FOR_EACH (imported, module->imports) imported->used |= !defines_handlers(imported);
      FOR_EACH (symbol, r->symbols)
        if (symbol->module == module && symbol->decl->kind == DECL_EVENT)
          resolve_event(r, symbol, symbol->decl->span);
    }
  }
}

static void add_c_block(Graph *graph, const Code *block) {
  APPEND(graph->c_blocks, block);
  if (!code_mentions(block, "typedef")) return;
  CItems items = code_items(block);
  FOR_EACH (item, items)
    if (code_token_is(item->code, 0, "typedef"))
      FOR_EACH (name, item->names) table_add(&graph->typedefs, name, item->code);
}

static void gather_c(Resolver *r) {
  Table included = {0};
  FOR_EACH (module, r->program->modules) {
    APPEND(r->graph->files, module->file);
    if (!module->used) continue;
    FOR_EACH (decl, module->decls) {
      if (decl->kind == DECL_C) add_c_block(r->graph, adopt_code(r, decl->code));
      if (decl->kind != DECL_INCLUDE || table_add(&included, decl->name.text, decl)) continue;
      Include *include = NEW(Include);
      *include = (Include){decl->name.text, decl->span};
      APPEND(r->graph->includes, include);
    }
  }
}

Graph *resolve_program(const Program *program, Texts defines) {
  Resolver resolver = {.program = program, .graph = NEW(Graph)};
  Resolver *r = &resolver;
  r->graph->file = program->root->file;

  name_graph(r);
  declare_symbols(r);
  apply_defines(r, defines);
  resolve_own_symbols(r, DECL_EVENT);
  resolve_own_symbols(r, DECL_CONST);
  resolve_own_symbols(r, DECL_PARAM);
  resolve_own_symbols(r, DECL_STATE);
  resolve_graph_hooks(r);

  if (graph_is_too_large(r)) return NULL;
  expand_units(r);
  if (!connect_edges(r)) return NULL;
  infer_types(r);
  build_instances(r);
  check_edges(r);
  if (!flatten_wires(r)) return NULL;
  resolve_keys(r);
  resolve_stages(r);

  close_over_standard_files(r);
  gather_c(r);
  return r->graph;
}
