#!/usr/bin/env bash
# Three servers, of which one is lost; and the example.
# shellcheck source=tests/nats/lib/nats.sh
. "${CASE%/*}/lib/nats.sh"

build store work

# Sets $url, $ports and $servers.
serve_three() {
  local routes='' index
  url='' servers=()
  read -ra ports < <(free_ports 6)
  for index in 0 1 2; do
    url+=${url:+,}nats://127.0.0.1:${ports[index]}
    routes+=${routes:+,}nats://127.0.0.1:${ports[index + 3]}
  done
  for index in 0 1 2; do
    start_server "n$index" "${ports[index]}" -js --cluster_name three --routes "$routes" \
      --cluster "nats://127.0.0.1:${ports[index + 3]}"
    servers+=("$server")
  done
}

test_losing_the_leader_loses_nothing() {
  serve_three
  local index parts=(--url "$url" --subject items --partitions 1)
  spawn work "${parts[@]}" --partition 0 --consumer orderly --idle 0s >ordered
  spawn work --url "$url" --idle 0s --ack-wait 2s >shared
  port=${ports[0]}
  eventually consumer_says ITEMS.workers '.num_waiting > 0' 2>/dev/null
  eventually stream_says ITEMS_leases '.state.messages > 0' 2>/dev/null
  stream_says ITEMS '.config.num_replicas == 3'
  index=$(ask STREAM.INFO.ITEMS | jq -r '.cluster.leader[1:]')
  spawn store "${parts[@]}" --key user --count 6000 --pause 20ms
  local publisher=$job
  eventually has_lines 300 ordered
  if has_ended "$publisher"; then die "the publisher was done too soon"; fi
  crash "${servers[index]}"

  port=${ports[(index + 1) % 3]}
  finishes "$publisher"
  stream_says ITEMS '.state.messages == 6000'
  eventually has_lines 6000 ordered
  expect_in_order_by_user 6000 ordered
  eventually consumer_says ITEMS.workers '.num_pending == 0 and .num_ack_pending == 0'
  expect_all 6000 shared
}

test_a_lost_message_is_not_overtaken_by_one_of_its_key() {
  serve_three
  port=${ports[0]}
  local parts=(--subject items --partitions 1)
  expect 0 store --url "$url" "${parts[@]}" --key user --count 0
  go_through lossy
  expect 0 store --url "$faulty_url" "${parts[@]}" --key user --count 300
  expect_match lossy.log dropped
  expect 0 work --url "$url" "${parts[@]}" --partition 0
  expect_in_order_by_user 300 stdout
}

test_the_example_agrees_with_one_process() {
  for _ in $(seq 300); do cat "$SRCDIR/examples/traffic/sample.log"; done >access.log
  "$BUILDDIR/examples/traffic/traffic" --file access.log | sort >expected
  PROGRAMS=$BUILDDIR/examples/cluster expect 0 "$SRCDIR/examples/cluster/run" access.log 3
  sort stdout | diff -u expected -
  has_lines 4 expected
}

run_tests
