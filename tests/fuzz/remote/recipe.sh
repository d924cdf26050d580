# shellcheck shell=bash disable=SC2034,SC2154 # ../run shares its variables.
# RemoteReceive's parser.

prepare() {
  "$build/wakec" "$fuzz/codec/tables.wake" -o tables.c
  sources=(tables.c "$top"/runtime/{net/remote/{wire,parser},net/buffer,codec/record}.c)
}

seed() { :; }
