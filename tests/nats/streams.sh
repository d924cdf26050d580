#!/usr/bin/env bash
# StreamPublish and StreamConsume, with one server.
# shellcheck source=tests/nats/lib/nats.sh
. "${CASE%/*}/lib/nats.sh"

build store work lines

test_each_event_arrives_once_and_is_acknowledged() {
  serve
  expect 0 store --url "$url" --count 20000
  stream_says ITEMS '.state.messages == 20000 and .config.storage == "file"'
  expect 0 work --url "$url"
  expect_exactly 20000 stdout
  # The consumer outlasts its worker, and has nothing left.
  consumer_says ITEMS.workers '.ack_floor.stream_seq == 20000 and .num_ack_pending == 0'
  expect 0 work --url "$url"
  expect_lines stdout
}

test_events_are_json_or_protobuf() {
  serve
  expect 0 store --url "$url" --count 13
  ask STREAM.MSG.GET.ITEMS '{"seq":13}' | jq -r '.message.data | @base64d' >json
  expect_lines json '{"id":12,"user":2}'
  expect 0 store --url "$url" --count 13 --subject packed --protobuf=true
  ask STREAM.MSG.GET.ITEMS '{"seq":26}' | jq -r .message.data | base64 -d | od -An -tx1 >packed
  expect_lines packed ' 08 0c 10 02'
  expect 0 work --url "$url" --subject packed --protobuf=true
  expect_exactly 13 stdout
}

test_workers_may_start_first_and_share() {
  serve
  spawn work --url "$url" --idle 0s --pause 1ms >first
  spawn work --url "$url" --idle 0s --pause 1ms >second
  eventually consumer_says ITEMS.workers '.num_waiting >= 2'
  expect 0 store --url "$url" --count 1000
  eventually has_lines 1000 first second
  sort -n first second >both
  expect_exactly 1000 both
  has_lines 100 first
  has_lines 100 second
}

test_a_killed_worker_loses_nothing() {
  serve
  expect 0 store --url "$url" --count 2000
  spawn work --url "$url" --ack-wait 1s --pause 1ms --delay 100ms >first
  eventually has_lines 100 first
  crash "$job"
  # It must not take the wait for the dead worker's messages for a quiet stream.
  expect 0 work --url "$url" --idle 10ms
  expect_all 2000 first stdout
}

test_a_slow_graph_holds_back_and_keeps_its_messages() {
  serve
  expect 0 store --url "$url" --count 500
  # Its queue is full for longer than ack_wait.
  spawn work --url "$url" --ack-wait 2s --pause 500ms --prefetch 12 >slow
  local slow=$job
  eventually has_lines 6 slow
  consumer_says ITEMS.workers '.delivered.consumer_seq <= 36 and .num_redelivered == 0'
  spawn work --url "$url" >fast
  eventually has_lines 460 fast
  consumer_says ITEMS.workers '.num_redelivered == 0'
  crash "$slow"
}

test_held_events_are_not_acknowledged_and_do_not_starve_others() {
  serve
  expect 0 store --url "$url" --count 3000
  spawn work --url "$url" --delay 1h >held
  eventually consumer_says ITEMS.workers '.num_ack_pending == 3000'
}

test_a_stop_acknowledges_what_is_done_and_hands_back_the_rest() {
  serve
  expect 0 store --url "$url" --count 3000
  spawn work --url "$url" --ack-wait 1h --pause 1ms --delay 50ms --prefetch 1000 >first
  eventually has_lines 50 first
  kill "$job"
  finishes "$job" 143
  expect 0 work --url "$url"
  sort -n first stdout >both
  expect_exactly 3000 both
}

test_a_failure_acknowledges_nothing_unfinished() {
  serve
  expect 0 store --url "$url" --count 1000
  expect 1 work --url "$url" --ack-wait 2s --fail-at 700
  mv stdout first
  expect 0 work --url "$url"
  expect_all 1000 first stdout
}

test_a_full_pipe_holds_back_acknowledgements() {
  serve
  expect 0 store --url "$url" --count 2000
  mkfifo pipe
  exec 3<>pipe
  # The pipe is full from the start, at the size that Print would give it.
  python3 -c 'import fcntl, os; fcntl.fcntl(3, fcntl.F_SETPIPE_SZ, 1 << 20); os.write(3, bytes(1 << 20))'
  spawn work --url "$url" >pipe
  eventually consumer_says ITEMS.workers '.num_ack_pending > 0'
  sleep 0.3
  consumer_says ITEMS.workers '.ack_floor.stream_seq == 0'
  spawn cat pipe >/dev/null
  eventually consumer_says ITEMS.workers '.ack_floor.stream_seq == 2000'
}

test_what_cannot_be_decoded_is_set_aside() {
  serve
  printf '%s\n' '{"id":0}' '{"id":-1}' '{"id":1}' | expect 0 lines --url "$url"
  expect 1 work --url "$url"
  expect_lines stdout 0
  expect_match stderr 'cannot decode message 2 of ITEMS, which is set aside in ITEMS_rejected: .*id'
  expect 0 work --url "$url"
  expect_lines stdout 1
  ask STREAM.MSG.GET.ITEMS_rejected '{"seq":1}' | jq -r '.message | .subject, (.data | @base64d)' >kept
  expect_lines kept wake.rejected.ITEMS.workers.2 '{"id":-1}'
}

test_a_bad_message_does_not_hold_up_what_waits_for_later_ones() {
  serve
  printf '%s\n' '{"id":0}' bad worse '{"id":1}' | expect 0 lines --url "$url"
  expect 1 work --url "$url" --ack-wait 500ms --hold-until 1 --idle 0s
  expect_match stderr 'cannot decode message 2 of ITEMS, which is set aside'
  stream_says ITEMS_rejected '.state.messages == 2'
  consumer_says ITEMS.workers '.ack_floor.stream_seq >= 2'
}

test_an_event_over_the_limit_fails_and_those_before_it_are_stored() {
  serve
  { printf '%1048320s\n' fits && printf '%1048570s\n' 'fits only without its id'; } >big
  expect 1 lines --url "$url" <big
  expect_match stderr 'event 2 takes 1048570 bytes, but .*max_payload leaves 1048320'
  stream_says ITEMS '.state.messages == 1'
}

test_a_refusal_fails_and_nothing_passes_after_it() {
  serve
  ask STREAM.CREATE.ITEMS '{"name":"ITEMS","subjects":["items"],"max_msgs":5,"discard":"new"}' >made
  seq 10 | expect 1 lines --url "$url"
  expect_match stderr 'the stream ITEMS did not store event 6: maximum messages exceeded'
  if has_lines 6 stdout; then die "an after wire passed what was not stored"; fi
  expect 1 store --url "$url" --subject other
  expect_match stderr 'the stream ITEMS does not take the subject other'
}

test_lost_answers_store_nothing_twice() {
  serve
  go_through deaf
  expect 0 store --url "$faulty_url" --count 3000
  expect_match deaf.log dropped
  expect 0 work --url "$url"
  expect_exactly 3000 stdout
}

test_a_server_that_restarts_loses_nothing() {
  serve
  spawn work --url "$url" --idle 0s --ack-wait 1s >out
  spawn store --url "$url" --count 4000 --pause 5ms
  local publisher=$job
  eventually has_lines 500 out
  kill -INT "$server"
  wait "$server" || true
  start_server one "$port" -js
  finishes "$publisher"
  stream_says ITEMS '.state.messages == 4000'
  eventually consumer_says ITEMS.workers '.ack_floor.stream_seq == 4000'
  expect_all 4000 out
}

test_a_server_that_stays_away_fails_the_publisher() {
  serve
  spawn store --url "$url" --count 100000 --pause 1ms --timeout 1s 2>failure
  eventually stream_says ITEMS '.state.messages > 0'
  crash "$server"
  finishes "$job" 1
  expect_match failure "timed out with events unconfirmed: .*127.0.0.1:$port"
  expect 1 store --url "$url" --connect-timeout 100ms
  expect_match stderr "timed out starting: cannot connect to 127.0.0.1:$port"
}

partition() { work --url "$url" --subject items --partitions 3 --partition "$@"; }

test_a_key_stays_in_one_partition_in_order() {
  serve
  expect 0 store --url "$url" --count 3000 --partitions 3 --key user
  for number in 0 1 2; do
    partition $number >"part$number"
    sort -nc "part$number"
    sed 's/.*\(.\)/\1/' "part$number" | sort -u | paste -sd ' ' >>users
  done
  # Stored streams depend on which key goes where.
  expect_lines users '2 3 4 6' '1 5 8 9' '0 7'
  sort -n part? >all
  expect_exactly 3000 all
  partition 0 >again
  expect_lines again
  expect 1 store --url "$url" --partitions 4 --key user
  expect_match stderr 'has 3 partitions of items, not 4'
}

test_a_position_in_a_deleted_stream_skips_nothing() {
  serve
  local store=(store --url "$url" --partitions 1 --key user)
  local work=(work --url "$url" --subject items --partitions 1 --partition 0)
  expect 0 "${store[@]}" --count 10
  expect 0 "${work[@]}"
  for count in 5 20; do
    ask STREAM.DELETE.ITEMS >deleted
    expect 0 "${store[@]}" --count $count
    refused 'message 10 that ITEMS never had: .* delete ITEMS_leases too' "${work[@]}"
  done
  ask STREAM.DELETE.ITEMS_leases >deleted
  expect 0 "${work[@]}"
  expect_exactly 20 stdout
  # Messages that have only expired are no such case.
  ask STREAM.PURGE.ITEMS >purged
  expect 0 "${store[@]}" --count 5
  expect 0 "${work[@]}"
  expect_exactly 5 stdout
}

test_a_standby_takes_over_a_partition_in_order() {
  serve
  expect 0 store --url "$url" --count 6000 --partitions 1 --key user
  local options=(--url "$url" --subject items --partitions 1 --partition 0 --ack-wait 2s)
  spawn work "${options[@]}" --pause 2ms --delay 50ms >first
  local owner=$job
  eventually has_lines 10 first
  spawn work "${options[@]}" >second
  eventually has_lines 1200 first
  expect_lines second
  crash "$owner"
  finishes "$job"
  local resumed
  resumed=$(head -n 1 second)
  ((resumed > 0 && resumed <= $(lines_in first)))
  diff <(seq "$resumed" 5999) second
}

test_an_owner_that_was_frozen_gives_up() {
  serve
  expect 0 store --url "$url" --count 5000 --partitions 1 --key user
  local options=(--url "$url" --subject items --partitions 1 --partition 0 --ack-wait 500ms)
  spawn work "${options[@]}" --pause 5ms >first 2>failure
  eventually has_lines 10 first
  kill -STOP "$job"
  expect 0 work "${options[@]}"
  kill -CONT "$job"
  finishes "$job" 1
  expect_match failure 'another worker has taken over partition 0 of ITEMS'
  expect_all 5000 first stdout
}

# refused MESSAGE COMMAND...
refused() {
  expect 1 "${@:2}"
  expect_match stderr "$1"
}

test_bad_options_are_named() {
  port=$(free_ports 1)
  url=nats://127.0.0.1:$port
  start_server plain "$port"
  refused 'JetStream is not enabled' store --url "$url" --connect-timeout 100ms
  refused 'the url must be' store --url "127.0.0.1:$port"
  refused 'the url must be' store --url "$url,tls://127.0.0.1:$port"
  refused "'a b' is no subject" store --url "$url" --subject 'a b'
  refused "'a.\*' is no subject" store --url "$url" --subject 'a.*'
  refused "'A.B' cannot name a stream" store --url "$url" --stream A.B
  refused "field of Item, and 'usr' does not" store --url "$url" --partitions 2 --key usr
  refused 'a key needs a number of partitions' store --url "$url" --key user
  refused 'partition must be from 0 to 1' work --url "$url" --partitions 2 --partition 2
  refused 'ack_wait must be' work --url "$url" --ack-wait 0s
}

run_tests
