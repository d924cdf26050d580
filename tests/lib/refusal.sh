# shellcheck shell=bash disable=SC2154 # capture sets $status.
# Refuses a whole program each allocation, thread and descriptor in turn. Source it after helpers.sh.

# build_rationed FILE.wake OUTPUT [WAKEC_FLAGS...]: as build_graph, for refuse_in_turn.
build_rationed() {
  "$WAKEC" --main "$1" -o "$2.c" "${@:3}"
  compile "$2" "$2.c" -I"$(dirname "$1")" "$SRCDIR"/tests/lib/ration.c @"$SRCDIR"/tests/lib/ration.flags
}

# judge_attempt CAUSE CHECK: the program has succeeded, or has failed and named the cause.
judge_attempt() {
  if ((status)); then
    expect_status 1
    expect_match stderr "$1"
    failures=$((failures + 1))
  fi
  "$2"
}

# refuse_requests RESOURCE FOR_GOOD CAUSE CHECK COMMAND...
refuse_requests() {
  local nth refused=1 live failures=0
  for ((nth = 0; refused; nth++)); do
    attempt="RATION='$1 $nth $2'"
    RATION="$1 $nth $2" capture "${@:5}"
    [[ -e ration ]] || die "it did not exit, and has the status $status: $(cat stderr)"
    read -r refused live <ration
    rm ration
    judge_attempt "$3" "$4"
    ((live == 0)) || die "$live blocks were never freed"
  done
  expect_status 0
  ((failures)) || die "nothing failed"
}

# The loader needs one descriptor beside the standard three, and gives it back.
refuse_descriptors() {
  local limit failures=0
  for ((limit = 4, status = 1; status; limit++)); do
    attempt="at most $limit descriptors"
    capture prlimit --nofile="$limit" "${@:2}" 3<&-
    judge_attempt 'Too many open files' "$1"
  done
}

# refuse_in_turn CHECK COMMAND...: runs the command again and again. Each time it must succeed, or
# exit 1 and name the cause, and must free all its blocks. The function CHECK then judges what it
# left, by $status and the files stdout and stderr.
refuse_in_turn() {
  local no_memory='out of memory|no memory|Cannot allocate memory'
  trap 'echo "the last attempt was with $attempt" >&2' EXIT
  refuse_requests 0 0 "$no_memory" "$@"
  refuse_requests 0 1 "$no_memory" "$@"
  refuse_requests 1 0 'cannot create a thread' "$@"
  refuse_descriptors "$@"
  trap - EXIT
}
