# shellcheck shell=bash disable=SC2034 # the cases use what is set here
# Starts servers on loopback, and ends them and every other job when the test does.
# shellcheck source=tests/lib/helpers.sh
. "$TEST_LIB"

need_net
PATH=$PATH:/usr/sbin:$PWD

# build NAME...: the graphs in this folder, side by side.
build() {
  local name job jobs=()
  for name; do
    build_graph "$HERE/lib/$name.wake" "$name" &
    jobs+=($!)
  done
  for job in "${jobs[@]}"; do wait "$job"; done
}

end_jobs() {
  local running
  mapfile -t running < <(jobs -p)
  kill -9 "${running[@]}" 2>/dev/null || true
  wait 2>/dev/null || true
}

# spawn COMMAND...: in the background, until the test ends; sets $job.
spawn() {
  trap end_jobs EXIT
  "$@" &
  job=$!
}

has_ended() { ! kill -0 "$1" 2>/dev/null; }

# finishes JOB [STATUS]
finishes() {
  local result=0
  eventually has_ended "$1"
  wait "$1" || result=$?
  ((result == ${2:-0})) || die "a job ended with status $result, not ${2:-0}"
}

crash() {
  kill -9 "$1"
  wait "$1" 2>/dev/null || true
}

free_ports() { python3 "$HERE/lib/ports.py" "$1"; }

# start_server NAME PORT [OPTION...]: sets $server. Its files are in the folder NAME.
start_server() {
  : >"$1.log"
  spawn nats-server -a 127.0.0.1 -p "$2" -n "$1" -sd "$1" -l "$1.log" "${@:3}"
  server=$job
  eventually grep -q 'Server is ready' "$1.log"
}

# serve_with OPTION...: one server with JetStream; sets $port, $url and $server.
serve_with() {
  port=$(free_ports 1)
  url=nats://127.0.0.1:$port
  start_server one "$port" -js "$@"
}

serve() { serve_with -js; }

# go_through MODE: starts a faulty way to the server on $port, and sets $faulty_url.
go_through() {
  local way
  way=$(free_ports 1)
  faulty_url=nats://127.0.0.1:$way
  spawn python3 "$HERE/lib/faulty.py" "$1" "$way" "$port" >"$1.log"
  eventually grep -q ready "$1.log"
}

# ask SUBJECT [BODY]: the answer to a request, where a SUBJECT in capitals is one of JetStream's.
ask() { python3 "$HERE/lib/ask.py" "$port" "$@"; }
stream_says() { ask "STREAM.INFO.$1" | jq -e "$2" >/dev/null; }
consumer_says() { ask "CONSUMER.INFO.$1" | jq -e "$2" >/dev/null; }

lines_in() { cat "$@" 2>/dev/null | wc -l; }
has_lines() { (($(lines_in "${@:2}") >= $1)); }

# expect_all COUNT FILE...: every id below COUNT is there, perhaps more than once.
expect_all() { cat "${@:2}" | sort -nu | diff -q <(seq 0 $(($1 - 1))) - || die "ids are missing"; }

# expect_exactly COUNT FILE: each once, in order.
expect_exactly() { diff <(seq 0 $(($1 - 1))) "$2" | head >&2; }

# expect_in_order_by_user COUNT FILE: each once, and those with one last digit in order.
expect_in_order_by_user() {
  diff <(seq 0 $(($1 - 1)) | by_user) <(by_user <"$2") | head >&2
}
by_user() { sed 's/.*\(.\)/\1 &/' | sort -s -k 1,1; }
