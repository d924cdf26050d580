#!/usr/bin/env bash
# Builds NAME.wake, with NAME.c as its host if there is one, and does the runs that its header
# comments describe. tests/README.md lists them.
# shellcheck source=tests/lib/helpers.sh
. "$TEST_LIB"

name=$(basename "$CASE" .wake)
declare -A defaults=([status]=0 [filter]=cat) settings=()

build() {
  local -a wakec_flags cflags
  read -ra wakec_flags <<<"$(header wakec | tr '\n' ' ')"
  read -ra cflags <<<"$(header cflags | tr '\n' ' ')"
  if [[ -e $HERE/$name.c ]]; then
    if grep -q '^SCENARIO' "$HERE/$name.c"; then cflags+=(-D_GNU_SOURCE "$SRCDIR/tests/lib/scenario.c"); fi
    if grep -q '^#include "refusal.h"' "$HERE/$name.c"; then
      cflags+=("$SRCDIR"/tests/lib/{refusal,ration}.c @"$SRCDIR"/tests/lib/ration.flags)
    fi
    "$WAKEC" "${wakec_flags[@]}" "$CASE" -o "$name.h"
    "$WAKEC" "${wakec_flags[@]}" "$CASE" -o "$name.gen.c"
    compile "$name" "$name.gen.c" "$HERE/$name.c" -I"$SRCDIR/tests/lib" "${cflags[@]}"
  else
    "$WAKEC" "${wakec_flags[@]}" --main "$CASE" -o "$name.main.c"
    compile "$name" "$name.main.c" -I"$SRCDIR/tests/lib" "${cflags[@]}"
  fi
}

setting() { printf '%s' "${settings[$1]-${defaults[$1]-}}"; }

check_stdout() {
  local file
  file=$HERE/$(setting expect)
  bash -c "$(setting filter)" <stdout >filtered
  if [[ -v 'settings[stdout]' || (-v 'defaults[stdout]' && ! -v 'settings[expect]') ]]; then
    printf '%b' "$(setting stdout)" >expected
    expect_file expected filtered
  elif [[ $(setting expect) ]]; then
    expect_file "$file" filtered
  elif [[ -e $HERE/$name.out ]]; then
    expect_file "$HERE/$name.out" filtered
  else
    expect_lines filtered
  fi
}

one_run() {
  local input
  input=$(setting input)
  echo "run: $(setting run)"
  export HERE
  bash -ec "$(setting before)"
  capture bash -c "exec $(setting under) ./$name $(setting run)" \
    < <(printf '%b' "$(setting stdin)" && bash -c "$input" 2>/dev/null)
  expect_status "$(setting status)"
  if [[ $(setting stderr) ]]; then expect_match stderr "$(setting stderr)"; else expect_lines stderr; fi
  check_stdout
  bash -exc "$(setting after)"
}

# A build that was configured without networking cannot run these.
if grep -q wake/net.wake "$CASE"; then need_net; fi
build
runs=0
keys='run|stdin|input|status|stderr|stdout|expect|filter|under|before|after'
while IFS= read -r line <&3; do
  [[ ${line%$'\r'} =~ ^//\ ($keys):\ ?(.*)$ ]] || continue
  key=${BASH_REMATCH[1]} value=${BASH_REMATCH[2]}
  if [[ $key == run ]]; then
    ((runs == 0)) || count "run $runs" one_run
    runs=$((runs + 1))
    settings=()
  fi
  if ((runs == 0)); then defaults[$key]=$value; else settings[$key]=$value; fi
done 3< <(cat "$CASE" && echo)
count "run $((runs ? runs : 1))" one_run
