/* Measures compounds before any is expanded, so that one which contains itself, or doubles at each
 * level, is refused at once. */
#include <string.h>

#include "resolver.h"

/* The name becomes part of the path of each instance inside. */
static void add_size(Size *sum, Size part, const Name *name) {
  sum->instances += part.instances;
  sum->members += part.members;
  sum->text += part.text + part.instances * (long)strlen(name->text);
}

static bool reports_size(Size size, Span span) {
  if (size.instances > MAX_INSTANCES)
    error_at(span, "this makes more instances than the limit of %d", MAX_INSTANCES);
  else if (size.members > MAX_MEMBERS)
    error_at(span, "this gives all instances together more members than the limit of %d",
             MAX_MEMBERS);
  else if (size.text > (long)MAX_TEXT_MIB << 20)
    add_hint(error_at(span, "this gives all instances together more text than the limit of %d MiB",
                      MAX_TEXT_MIB),
             "each instance has a copy of its handler: move long C to a function outside it");
  else
    return false;
  return true;
}

static void measure(Resolver *r, Definition *definition, int depth);

static void measure_member(Resolver *r, Definition *outer, const Decl *member, int depth) {
  Definition *inner = find_kind(r, outer->module, &member->kind_name);
  if (!inner) return;
  Span span = member->kind_name.span;
  if (inner->measured == UNDER_WAY) {
    Diagnostic *error = error_at(span, "the compound '%s' contains itself", inner->decl->name.text);
    add_note(error, inner->decl->span, "it is declared here");
    add_hint(error, "to send events round again, use a wire with [feedback]");
    outer->unusable = true;
    return;
  }
  if (depth < MAX_NESTING) measure(r, inner, depth + 1);
  if (inner->unusable) {
    outer->unusable = true;
  } else if (depth >= MAX_NESTING || inner->depth >= MAX_NESTING) {
    error_at(span, "compounds are nested deeper than the limit of %d", MAX_NESTING);
    outer->unusable = true;
  } else {
    if (inner->depth >= outer->depth) outer->depth = inner->depth + 1;
    add_size(&outer->size, inner->size, &member->name);
    outer->unusable = reports_size(outer->size, span);
  }
}

/* Works out what one use of a definition would cost, before anything is expanded. */
static void measure(Resolver *r, Definition *definition, int depth) {
  if (definition->measured != NOT_STARTED) return;
  const Decl *decl = definition->decl;
  definition->measured = UNDER_WAY;
  definition->size =
      (Size){.instances = 1,
             .members = decl->members.count + decl->parameters.count + decl->type_parameters.count,
             .text = (long)(decl->extent.end - decl->extent.begin)};
  FOR_EACH (member, decl->members)
    if (member->kind == DECL_INSTANCE && !definition->unusable)
      measure_member(r, definition, member, depth);
  definition->measured = FINISHED;
}

bool graph_is_too_large(Resolver *r) {
  FOR_EACH (symbol, r->symbols)
    if (symbol->definition) measure(r, symbol->definition, 0);
  Size size = {0};
  FOR_EACH (decl, r->program->root->decls) {
    const Definition *definition =
        decl->kind == DECL_INSTANCE ? find_kind(r, r->program->root, &decl->kind_name) : NULL;
    size.instances += decl->kind == DECL_INPUT || decl->kind == DECL_OUTPUT;
    if (definition && !definition->unusable) add_size(&size, definition->size, &decl->name);
    if (reports_size(size, decl->span)) return true;
  }
  return false;
}
