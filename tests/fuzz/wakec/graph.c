/* Takes a .wake file through every pass and emitter, or to its diagnostics in both formats. The
 * SVG is left out: Graphviz makes it from the DOT. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/check.h"
#include "compiler/diag.h"
#include "compiler/memory.c" /* NOLINT(bugprone-suspicious-include): see keep_standard_files */
#include "compiler/output.h"
#include "compiler/resolve.h"
#include "compiler/table.h"
#include "rewire.h"

#define INPUT "input.wake"

static wake_bytes input;
static const char *stdlib;
static Table standard_modules; /* by path */
static Block *volatile kept;

/* Reading the standard files for each input would take most of the time. So they are read once,
 * into memory that memory_release() does not know of, and the linker leads import.c here. */
static void keep_standard_files(void) {
  const char *folder = real_path("stdlib");
  const char *net = format("%s/wake/net.wake", folder);
  const Program *program = load_program(net, (Texts){0}, folder);
  if (!program) abort();
  FOR_EACH (module, program->modules) table_add(&standard_modules, module->file->path, module);
  stdlib = folder;
  kept = newest;
  newest = NULL;
}

SourceFile *__real_source_read(const char *path, const char **problem);
Decls __real_parse_file(const SourceFile *file);

/* It gives out only the input and the standard files, whatever a mutation imports. */
SourceFile *__wrap_source_read(const char *path, const char **problem) {
  if (!stdlib) return __real_source_read(path, problem);
  if (same(path, INPUT)) return source_new(path, input.data, input.size);
  const Module *module = table_get(&standard_modules, path);
  *problem = "it is not part of the input";
  return module ? memcpy(NEW(SourceFile), module->file, sizeof(SourceFile)) : NULL;
}

Decls __wrap_parse_file(const SourceFile *file) {
  const Module *module = table_get(&standard_modules, file->path);
  return module ? module->decls : __real_parse_file(file);
}

static void emit_all(const Plan *plan) {
  static const char *const kinds[] = {"c", "h", "explain", "json", "dot", "proto"};
  EmitOptions options = {.output_name = "output.c", .with_main = true, .profile = true};
  render(find_output_kind("c"), plan, &options);
  options = (EmitOptions){.output_name = "output.c", .no_line = true};
  for (size_t i = 0; i < sizeof kinds / sizeof *kinds && !error_count(); i++)
    render(find_output_kind(kinds[i]), plan, &options);
  render_depfile(plan->graph, "output.c");
}

static void compile(void) {
  const Program *program = load_program(INPUT, (Texts){0}, stdlib);
  Graph *graph = program ? resolve_program(program, (Texts){0}) : NULL;
  if (!graph) {
    if (!error_count()) abort();
    return;
  }
  check_graph(graph);
  if (!error_count() && graph->name) emit_all(plan_graph(graph));
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
  wake_bytes text = wake_str(rewire(copy_text((char *)data, size), &seed));
  bool is_rewired = text.size <= room && rand_r(&seed) % 4;
  if (is_rewired) memcpy(data, text.data, text.size);
  memory_release();
  return is_rewired ? text.size : LLVMFuzzerMutate(data, size, room);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static FILE *nowhere;
  if (!nowhere) {
    nowhere = fopen("/dev/null", "we");
    keep_standard_files();
  }
  if (memchr(data, '\0', size)) return -1;
  input = (wake_bytes){(const char *)data, size};
  compile();
  diagnostics_flush(nowhere, size % 2 ? DIAGNOSTICS_JSON : DIAGNOSTICS_TEXT);
  memory_release();
  return 0;
}
