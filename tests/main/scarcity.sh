#!/usr/bin/env bash
# A generated main() and the standard handlers, refused each allocation, thread and descriptor.
# shellcheck source=tests/lib/helpers.sh
. "$TEST_LIB"
# shellcheck source=tests/lib/refusal.sh
. "$SRCDIR/tests/lib/refusal.sh"

build_rationed "$HERE/graphs/scarce.wake" scarce --profile
# The long line makes buffers grow.
{ seq 100 && printf '%0300000d\n' 0; } >input
cat input input >twice
echo '{"file": "../input", "label": "counted"}' >config.json

# The copy is whole or absent, and only a failed run may leave a part of it.
check_files() {
  if ((status == 0)); then
    cmp ../twice stdout
    cmp ../input log
    cmp ../input copy
    expect_match stderr '^counted 1$'
    expect_match profile.json '"instances"'
    expect_match trace.json '"ph"'
    [[ ! -e copy.partial ]]
  elif [[ -e copy ]]; then
    cmp ../input copy
  fi
  rm -f copy copy.partial log profile.json trace.json
}

test_every_option_and_handler() {
  refuse_in_turn check_files ../scarce --config ../config.json ../input ../input \
    --metrics 127.0.0.1:0 --profile profile.json --trace trace.json
}

run_tests
