#!/usr/bin/env bash
# wakec --run.
# shellcheck source=tests/lib/helpers.sh
. "$TEST_LIB"
# shellcheck source=tests/cli/lib/graphs.sh
. "$HERE/lib/graphs.sh"

export TMPDIR="my tmp" CFLAGS="$CFLAGS -O0"

left_nothing() { [[ -z $(ls -A "$TMPDIR") ]]; }

test_arguments_headers_defines_and_flags() {
  mkdir "$TMPDIR" "my \$graph"
  echo '#define FROM_HEADER "header"' >"my \$graph/local.h"
  cat >"my \$graph/g.wake" <<'WAKE'
graph g;
include "local.h";
param given: string;
const TEXT: string = "unset";
const WAIT: duration = 1s;
handler Say {
  output: bytes;
  on next(line: bytes) {
    emitf("%.*s %s %s %s %s %d", (int)line.size, line.data, given, FROM_HEADER, FROM_FLAGS, TEXT,
          (int)WAIT);
  }
}
lines = Lines();
say = Say();
print = Print();
lines -> say -> print;
WAKE
  CFLAGS+=" '-DFROM_FLAGS=\"two words\"'" expect 0 \
    "$WAKEC" -D 'TEXT=a "b" \c' -DWAIT=2us --run "my \$graph/g.wake" -- --given='x y' <<<input
  expect_lines stdout 'input x y header two words a "b" \c 2000'
  expect_lines stderr
  left_nothing
}

test_the_maths_library_is_linked() {
  mkdir "$TMPDIR"
  cat >g.wake <<'WAKE'
graph g;
include <math.h>;
handler Root { output: bytes; on next(x: uint64_t) { emitf("%g", cbrt((double)x * 8)); } }
range = Range(2); root = Root(); print = Print();
range -> root -> print;
WAKE
  expect 0 "$WAKEC" --run g.wake
  expect_lines stdout 0 2
}

test_status_is_the_programs() {
  mkdir "$TMPDIR"
  small_graph >g.wake
  expect 2 "$WAKEC" --run g.wake -- --unknown
  expect_match stderr '^small: .*unknown'
}

test_c_error_points_at_the_graph() {
  mkdir "$TMPDIR"
  { small_graph && echo 'c { int broken = undeclared; }'; } >g.wake
  expect 1 "$WAKEC" --run g.wake
  expect_match stderr '^g.wake:5:.*undeclared'
  expect_match stderr '^wakec: error: the program could not be built'
  left_nothing
}

test_signal_while_compiling() {
  mkdir "$TMPDIR"
  small_graph >g.wake
  echo 'touch started; exec sleep 600' >slow-cc
  CC='sh slow-cc' "$WAKEC" --run g.wake &
  eventually test -e started
  kill $!
  wait $! || status=$?
  ((status == 128 + 15))
  left_nothing
}

run_tests
