# wakec. All of it but main() is a library, so that unit tests can link it.

bin_PROGRAMS += wakec
wakec_SOURCES = compiler/main.c
wakec_CPPFLAGS = $(compiler_libcompiler_a_CPPFLAGS)
wakec_LDADD = compiler/libcompiler.a $(JSON_C_LIBS) -lm

noinst_LIBRARIES += compiler/libcompiler.a
compiler_libcompiler_a_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/compiler $(JSON_C_CFLAGS)

compiler/folders.h: compiler/folders.h.in Makefile
	$(fill_template)

$(compiler_libcompiler_a_OBJECTS): | compiler/folders.h

BUILT_SOURCES += compiler/folders.h
CLEANFILES += compiler/folders.h
EXTRA_DIST += compiler/folders.h.in

# From text to a checked graph, and the command line.
compiler_libcompiler_a_SOURCES = \
  $(grammar_sources) \
  compiler/ast.c \
  compiler/ast.h \
  compiler/bounds.h \
  compiler/cguess.c \
  compiler/check.c \
  compiler/check.h \
  compiler/check_edges.c \
  compiler/check_handler.c \
  compiler/check_loops.c \
  compiler/check_markers.c \
  compiler/check_names.c \
  compiler/check_stages.c \
  compiler/check_wires.c \
  compiler/citems.c \
  compiler/cnames.c \
  compiler/cnames.h \
  compiler/ctext.c \
  compiler/ctext.h \
  compiler/depfile.c \
  compiler/diag.c \
  compiler/diag.h \
  compiler/diag_print.c \
  compiler/diag_print.h \
  compiler/graph.c \
  compiler/graph.h \
  compiler/home.c \
  compiler/home.h \
  compiler/import.c \
  compiler/import.h \
  compiler/literal.c \
  compiler/literal.h \
  compiler/memory.c \
  compiler/memory.h \
  compiler/options.c \
  compiler/options.h \
  compiler/output.c \
  compiler/output.h \
  compiler/resolve.c \
  compiler/resolve.h \
  compiler/resolve_binding.c \
  compiler/resolve_definition.c \
  compiler/resolve_edge.c \
  compiler/resolve_fold.c \
  compiler/resolve_infer.c \
  compiler/resolve_instance.c \
  compiler/resolve_key.c \
  compiler/resolve_size.c \
  compiler/resolve_stage.c \
  compiler/resolve_symbol.c \
  compiler/resolve_type.c \
  compiler/resolve_unit.c \
  compiler/resolve_value.c \
  compiler/resolve_wire.c \
  compiler/resolver.h \
  compiler/run.c \
  compiler/run.h \
  compiler/schema.c \
  compiler/schema.h \
  compiler/source.c \
  compiler/source.h \
  compiler/table.c \
  compiler/table.h

# From the graph to its outputs.
compiler_libcompiler_a_SOURCES += \
  compiler/bulky.c \
  compiler/emit.h \
  compiler/emit_api.c \
  compiler/emit_c.c \
  compiler/emit_calls.c \
  compiler/emit_handler.c \
  compiler/emit_host.c \
  compiler/emit_keys.c \
  compiler/emit_lanes.c \
  compiler/emit_main.c \
  compiler/emit_proto.c \
  compiler/emit_schema.c \
  compiler/emit_tables.c \
  compiler/emit_types.c \
  compiler/emit_values.c \
  compiler/emit_visitors.c \
  compiler/emit_wiring.c \
  compiler/explain.c \
  compiler/generator.c \
  compiler/generator.h \
  compiler/plan.c \
  compiler/plan.h \
  compiler/plan_lane.c \
  compiler/plan_rank.c \
  compiler/plan_relay.c \
  compiler/rewrite.c \
  compiler/symbols.c \
  compiler/writer.c \
  compiler/writer.h

# The plan for tools and as a picture; profiles, and their reports.
compiler_libcompiler_a_SOURCES += \
  compiler/emit_dot.c \
  compiler/emit_json.c \
  compiler/emit_json.h \
  compiler/emit_profile.c \
  compiler/json_out.c \
  compiler/json_out.h \
  compiler/report/advice.c \
  compiler/report/constraints.c \
  compiler/report/draw.h \
  compiler/report/graphviz.c \
  compiler/report/model.c \
  compiler/report/model.h \
  compiler/report/page.c \
  compiler/report/profile.c \
  compiler/report/report.c \
  compiler/report/report.h \
  compiler/report/search.c \
  compiler/report/sketch.c \
  compiler/report/sketch.h \
  compiler/report/summary.c \
  compiler/traits.c \
  compiler/traits.h

# The report's page is built into wakec, as lists of bytes.
page_parts = compiler/report/page.html compiler/report/page.css compiler/report/page.js
page_bytes = $(page_parts:=.bytes)

$(page_bytes): %.bytes: %
	$(AM_V_GEN)$(MKDIR_P) $(@D) && od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@

$(compiler_libcompiler_a_OBJECTS): | $(page_bytes)

BUILT_SOURCES += $(page_bytes)
CLEANFILES += $(page_bytes)
EXTRA_DIST += $(page_parts)
