#!/usr/bin/env bash
# Large graphs work with a small stack, and those past a limit are refused, with little CPU time
# and memory.
# shellcheck source=tests/lib/helpers.sh
. "$TEST_LIB"

ulimit -s 1024
sanitized || ulimit -v 1000000 -t 10

refused() {
  expect 1 "$WAKEC" --check "${2:-g.wake}"
  expect_match stderr "$1"
}

# repeat COUNT TEXT: a line for each number from 1, with @ as that number and % as the one before.
repeat() {
  local text=${2//%/\\1}
  paste <(seq 0 $(($1 - 1))) <(seq "$1") | sed -E "s|(.*)\t(.*)|${text//@/\\2}|"
}

# The type is known only at the far end, so inference must travel the whole way back.
chain() {
  echo "graph g; $1 handler Any<T> { output: T; } x0 = Any(); output end: int;"
  repeat 10000 'x@ = Pass(); x% -> x@;'
  echo 'x10000 -> end;'
}

test_long_chain() {
  chain 'handler Pass<T> { output: T; on next(x: T) { emit(x); } }' >g.wake
  expect 0 "$WAKEC" --check g.wake
  echo 'x10000 -> x1;' >>g.wake
  refused 'closes a loop: x1 -> \.\.\. -> x9993 .* x10000 -> x1$'
}

test_long_chain_of_empty_compounds() {
  chain 'compound Pass<T> { input: T; output: T; input -> output; }' >g.wake
  expect 0 "$WAKEC" --check g.wake
}

# doubled COUNT: `top` holds 2 to that power of the kind C0.
doubled() {
  echo "graph g; top = C$1();"
  repeat "$1" 'compound C@ { a = C%(); b = C%(); }'
}

test_compounds_that_double() {
  { doubled 60 && echo 'handler C0 { }'; } >g.wake
  refused 'more instances than the limit of 100000'
}

test_members_that_double() {
  { doubled 13 && echo 'handler C0 {' && repeat 500 'state s@: int;' && echo '}'; } >g.wake
  refused 'more members than the limit of 4000000'
}

test_text_that_doubles() {
  { doubled 15 && echo 'handler C0 { on start {' && repeat 1000 'f(@);' && echo '} }'; } >g.wake
  refused 'more text than the limit of 64 MiB'
}

test_paths_that_double() {
  { doubled 15 | sed 's/top = C15/top = D80/' && echo 'handler C0 { } compound D0 { a = C15(); }' &&
    repeat 80 "compound D@ { n$(printf '%0100d' 0) = D%(); }"; } >g.wake
  refused 'more text than the limit of 64 MiB'
}

test_wires_that_double() {
  echo 'graph g; input x0: int; output end: int; x60 -> end;
    compound Pass { input: int; output: int; input -> output; }' >g.wake
  repeat 60 'a@ = Pass(); b@ = Pass(); x@ = Pass(); x% -> (a@, b@) -> x@;' >>g.wake
  refused 'more wires than the limit of 500000'
}

test_all_to_all() {
  echo 'graph g;' >g.wake
  repeat 1000 'input a@: int; output b@: int;' >>g.wake
  echo "($(repeat 1000 'a@,')) -> ($(repeat 1000 'b@,'));" >>g.wake
  refused 'more wires than the limit of 500000'
}

# nested FIRST EACH MESSAGE: a long chain of declarations is refused in either order.
nested() {
  { echo "$1" && repeat 5000 "$2"; } >g.wake
  refused "$3 deeper than the limit of 100"
  tac g.wake >reversed.wake
  refused 'deeper than the limit of 100' reversed.wake
}

test_nested_compounds() { nested 'handler C0 { }' 'compound C@ { a = C%(); }' 'compounds are nested'; }
test_nested_events() { nested 'event E0 { n: int; }' 'event E@ { e: E%; }' 'events are nested'; }

test_consts_that_depend_on_later_ones() {
  { repeat 5000 'const n%: int = n@;' && echo 'const n5000: int = 1;'; } >g.wake
  refused 'deeper than the limit of 100'
}

test_length_that_doubles() {
  { echo 'const n0: int = { N }; event E { a: char[n60]; }' &&
    repeat 60 'const n@: int = { n% + n% };'; } >g.wake
  refused 'length of an array'
}

test_nested_imports() {
  local i
  for i in {1..110}; do echo "import \"$((i + 1)).wake\";" >"$i.wake"; done
  refused 'imports are nested deeper than the limit of 100' 1.wake
}

test_many_files() {
  local i
  for i in {1..1000}; do : >"$i.wake"; done
  repeat 1000 'import "@.wake";' >g.wake
  refused 'more files are imported than the limit of 1000'
}

test_long_chain_of_consts() {
  { echo 'graph g; const n0: int = cpus;' && repeat 20000 'const n@: int = n%;' &&
    echo 'param p: int = n20000; handler H { on start { (void)n20000; } } h = H();'; } >g.wake
  expect 0 "$WAKEC" g.wake -o g.c
}

test_many_events_that_wait_for_c() {
  { echo 'graph g; handler H { } h = H();' &&
    repeat 10000 'c { typedef int t@; } event E@ { n: t@; }'; } >g.wake
  expect 0 "$WAKEC" g.wake -o g.c
  (($(grep -c '^struct E' g.c) == 10000))
}

test_nested_braces() {
  repeat 100000 'handler H {' >g.wake
  refused 'nested too deeply'
  { echo 'const n: int = {' && repeat 50000 '({' && repeat 50000 '})' && echo '};'; } >g.wake
  expect 0 "$WAKEC" --check g.wake
}

test_large_file() {
  head -c 17M /dev/zero | tr '\0' ' ' >g.wake
  refused 'larger than the limit of 16 MiB'
  rm g.wake
  refused 'larger than the limit of 16 MiB' <(yes)
}

test_long_name_on_a_long_line() {
  printf '%10000s const %0200d: int = 1; //%10000s\n' '' 0 '' | tr 0 a >g.wake
  refused 'longer than the limit of 128'
  (($(wc -c <stderr) < 1000))
}

test_many_errors() {
  { echo 'graph g;' && repeat 20000 'x@ = Unknown@();'; } >g.wake
  refused 'more errors than these 50'
  (($(grep -c '^g.wake' stderr) == 50))
}

run_tests
