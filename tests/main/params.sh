#!/usr/bin/env bash
# Params from the command line and from --config, and --print-config.
# shellcheck source=tests/lib/helpers.sh
. "$TEST_LIB"

build_graph "$HERE/graphs/params.wake" params
program=$PWD/params

# reads_as JSON_MEMBER ARGUMENT...
reads_as() {
  expect 0 "$program" --name=x "${@:2}" --print-config
  sed 's/^  //; s/,$//' stdout | grep -Fx -- "$1" >/dev/null || die "${*:2}: no $1 in $(cat stdout)"
}

# refuses PATTERN ARGUMENT...
refuses() {
  expect 2 "$program" --name=x "${@:2}"
  expect_match stderr "^params: $1"
  expect_lines stdout
}

# refuses_file PATTERN TEXT
refuses_file() {
  printf '%b' "$2" >c.json
  refuses "c.json:$1" --config c.json
}

test_values_reach_the_graph() {
  echo '{"name": "filed", "period": "2us"}' >c.json
  expect 0 "$program" a --small -5 - --config c.json --verbose -7 -- --b ''
  expect_lines stdout 'filed -5 2000 1' '[a]' '[-]' '[-7]' '[--b]' '[]'
}

test_integers_at_their_limits() {
  reads_as '"small": -128' --small=-128
  reads_as '"small": 127' --small +127
  reads_as '"port": 65535' --port=0xffff
  reads_as '"port": 10' --port=010
  reads_as '"big": -9223372036854775808' --big=-9223372036854775808
  reads_as '"max_size": 18446744073709551615' --max_size=18446744073709551615
  reads_as '"max_size": 1610612736' --max-size=1.5GiB
}

test_bad_integers() {
  local option
  for option in small={128,-129,,' 1','1 ',1x,1.5,--1,0x,1e2} port={65536,-1,64KiB} \
    big=9223372036854775808 max_size={18446744073709551616,16777216TiB,1KB}; do
    refuses "--${option%%=*}: expected a whole number from" "--$option"
  done
  refuses '--depth: expected a whole number from 1 to' --depth=0
  refuses '--depth: ' --depth=-1
  refuses '--simulate: ' --simulate=soon
}

test_durations() {
  local text
  reads_as '"period": "90s"' --period=1.5min
  reads_as '"period": "2h"' --period=7200000ms
  reads_as '"period": "0"' --period=0
  reads_as '"period": "9223372036854775807ns"' --period=9223372036.854775807s
  for text in 5 -1s 1d 0.5ns 1sx s '' 2562048h; do
    refuses '--period: expected a duration' --period="$text"
  done
}

test_floats() {
  local option
  reads_as '"ratio": 0.1'
  reads_as '"ratio": 0.30000000000000004' --ratio=0.30000000000000004
  reads_as '"gain": 0.1' --gain=1e-1
  for option in ratio={nan,1e999,1e-999,1.5x,} gain=1e39; do
    refuses "--${option%%=*}: expected a number" "--$option"
  done
}

test_booleans() {
  reads_as '"verbose": true' --verbose
  reads_as '"verbose": false' --verbose false
  reads_as '"verbose": false' --verbose=true --no-verbose
  refuses '--verbose: expected true or false' --verbose=maybe
}

test_bad_usage() {
  refuses "unknown option '--por'" --por=1
  refuses "unknown option '-p'" -p
  refuses "unknown option '--no-port'" --no-port
  refuses '--port needs a value' --port
  refuses '--config needs a value' --config
  refuses '--help takes no value' --help=me
  expect 2 "$program"
  expect_match stderr '--name is required'
}

test_command_line_wins_in_any_order() {
  echo '{"port": 1, "small": 2}' >one.json
  echo '{"small": 3}' >two.json
  reads_as '"port": 9' --port=9 --config one.json
  reads_as '"port": 9' --config one.json --port=9
  reads_as '"small": 3' --config one.json --config=two.json
}

test_files_as_editors_save_them() {
  printf '\xef\xbb\xbf\r\n{\r\n\t"max_size" : "4KiB" ,\r\n\r\n"port":7 ,"verbose":true\r\n}' >c.json
  reads_as '"max_size": 4096' --config c.json
  reads_as '"port": 7' --config c.json
  echo '{}' >c.json
  reads_as '"port": 80' --config c.json
}

test_printed_config_reads_back() {
  expect 0 "$program" --name $'"\\/\n\x01é😀' --big=-9223372036854775808 --ratio=inf --gain=1e30 \
    --max_size=18446744073709551615 --period=1001us --raw=r --verbose --print-config
  mv stdout c.json
  python3 -m json.tool c.json >/dev/null
  expect 0 "$program" --config c.json --print-config
  cmp c.json stdout
}

test_only_bytes_hold_a_nul() {
  printf '%s' '{"raw": "a\u0000b"}' >c.json
  reads_as '"raw": "a\u0000b"' --config c.json
  refuses_file '1: note: expected text without a NUL' '{"note": "a\\u0000b"}'
  refuses_file '1: unknown param' '{"port\\u0000x": 1}'
}

test_wrong_names_and_types() {
  refuses_file '3: unknown param "prot"' '{\n"port": 1,\n"prot": 2}'
  refuses_file '1: repeated param "port"' '{"port": 1, "port": 2}'
  local member
  for member in '"port": '{'"1"',true,null,'[1]','{}',1.5} '"verbose": '{1,'"true"'} \
    '"name": '{1,null} '"period": 250' '"ratio": '{'"1.5"',NaN}; do
    refuses_file "1: $(cut -d '"' -f 2 <<<"$member"): " "{$member}"
  done
}

test_numbers_in_a_file_are_never_clamped() {
  refuses_file '1: max_size: expected' '{"max_size": 18446744073709551616}'
  refuses_file '1: max_size: expected' '{"max_size": -1}'
  refuses_file '1: big: expected' '{"big": -9223372036854775809}'
  refuses_file '1: ratio: expected' '{"ratio": 1e999}'
}

test_text_is_never_altered() {
  local text
  for text in '\xff' '\xc0\xaf' '\xed\xa0\x80' '\xe2\x82' '\\ud800'; do
    refuses_file '1: name: expected valid UTF-8' "{\"name\": \"$text\"}"
  done
  printf '%s' '{"note": "\u00e9\ud83d\ude00\ud836\udc00"}' >c.json
  reads_as '"note": "é😀𝠀"' --config c.json
  refuses '--note is not UTF-8' --note=$'\xff' --print-config
}

test_invalid_json() {
  local text
  for text in '' '[]' '{' '{"port": 1' '{"port": 1,}' '{"port" 1}' '{"port": 1} x' '{}{}' '{}\0x' \
    "{'port': 1}" "{\"note\": 'a'}" '{"note": "a' '{"port": 1 2}' '{"port": }' '{"port": 0x1}'; do
    refuses_file '1: .*invalid JSON' "$text"
  done
}

test_unreadable_files() {
  refuses 'absent.json: No such file' --config absent.json
  refuses '.: Is a directory' --config .
  refuses '/dev/zero: larger than 16 MiB' --config /dev/zero
}

run_tests
