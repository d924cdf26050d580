#!/usr/bin/env bash
# Each allocation, thread and descriptor of the codecs and the journal is refused in turn.
# shellcheck source=tests/lib/helpers.sh
. "$TEST_LIB"
# shellcheck source=tests/lib/refusal.sh
. "$SRCDIR/tests/lib/refusal.sh"

old=$HERE/lib/version1

tear_first_event() {
  head -c $((30 + $(od -An -tu2 --endian=little -j 12 -N 2 "$old.journal"))) "$old.journal" >journal
}

# Whatever happened, what got out is right, nothing was rejected, and the journal is a true beginning.
check_copy() {
  cmp -n "$(stat -c %s stdout)" stdout "$old.jsonl"
  cmp -n "$(stat -c %s journal)" journal "$old.journal"
  if ((status == 0)); then cmp stdout "$old.jsonl" && cmp journal "$old.journal"; fi
  tear_first_event
}

test_every_codec_and_both_ends_of_a_journal() {
  build_rationed "$HERE/lib/copy.wake" copy
  tear_first_event
  refuse_in_turn check_copy ./copy --from "$old.journal" --to journal
}

run_tests
