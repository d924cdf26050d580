# shellcheck shell=bash disable=SC2034,SC2154 # ../run shares its variables.
# Decode, FromJson and Replay.

prepare() {
  "$build/wakec" "$fuzz/codec/tables.wake" -o tables.c
  sources=(tables.c "$top"/runtime/{codec/*,utf8,std/report}.c)
  flags+=(-DXXH_INLINE_ALL)
}

seed() {
  case $1 in
    from_json) split -l 1 "$top/tests/codec/lib/version1.jsonl" "$2/seed" ;;
    replay)
      cp "$top/tests/codec/lib/version1.journal" "$2/seed"
      printf '{i8:i8,gone:{a:f32[2]},at:{label:string},words:bytes[2]}\n1aaaabbbb\2x\0\1y\0' >"$2/parts"
      ;;
  esac
}
