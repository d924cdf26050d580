#!/usr/bin/env bash
# Each allocation, thread and descriptor of the four handlers is refused in turn.
# shellcheck source=tests/nats/lib/nats.sh
. "${CASE%/*}/lib/nats.sh"
# shellcheck source=tests/lib/refusal.sh
. "$SRCDIR/tests/lib/refusal.sh"

build_rationed "$HERE/lib/relay.wake" relay

# A run that succeeds has taken an item all the way.
check_relayed() { ((status)) || expect_lines stdout 0; }

test_all_four_handlers() {
  serve
  # In a subshell, its trap does not replace the one that ends the server.
  (refuse_in_turn check_relayed relay --url "$url")
}

run_tests
