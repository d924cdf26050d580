#!/usr/bin/env bash
# A running graph refuses what is past a limit, and holds no more behind a reader that has stalled.
# shellcheck source=tests/lib/helpers.sh
. "$TEST_LIB"

build_graph "$HERE/std/bounds.wake" bounds
program=$PWD/bounds

# Threads that get an arena of their own would use up the address space.
export MALLOC_ARENA_MAX=1
sanitized || ulimit -v 400000 -t 10

test_an_endless_line() {
  expect 1 "$program" </dev/zero
  expect_match stderr 'line 1 of standard input is longer than the limit of 67108864 bytes'
}

test_the_longest_line() {
  expect 0 "$program" < <(head -c 64M /dev/zero)
  (($(wc -c <stdout) == (64 << 20) + 1))
  rm stdout
}

test_a_capacity_beyond_memory() {
  expect 0 "$program" --capacity 9223372036854775807 <<<line
  expect_lines stdout line
}

test_threads_beyond_memory() {
  sanitized && return
  expect 1 "$program" --workers 4096 <<<line
  expect_match stderr 'out of memory|cannot create a thread'
}

test_keys_beyond_memory() {
  sanitized && return
  ulimit -v 150000
  expect 1 "$program" --keys 1000000000 </dev/null
  expect_match stderr 'out of memory for a new key'
}

bytes_read() { sed -n 's/^rchar: //p' "/proc/$1/io"; }

stopped_reading() {
  local before
  before=$(bytes_read "$1")
  sleep 0.2
  ((before > 1 << 20 && before == $(bytes_read "$1")))
}

test_a_stalled_reader() {
  local pid reader
  mkfifo output
  "$program" < <(yes "$(printf '%0200d' 0)") >output &
  pid=$!
  exec {reader}<output
  eventually stopped_reading "$pid"
  (($(bytes_read "$pid") < 32 << 20))
  (($(head -c 64M <&"$reader" | wc -c) == 64 << 20))
  exec {reader}<&-
  wait "$pid" || (($? == 141))
}

run_tests
