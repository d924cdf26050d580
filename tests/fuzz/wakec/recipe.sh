# shellcheck shell=bash disable=SC2034,SC2154 # ../run shares its variables.
# wakec, from a .wake file to every output.

prepare() {
  sources=("$build"/grammar/{parser,scanner}.c "$top"/{grammar/syntax,compiler/report/*}.c)
  for source in "$top"/compiler/*.c; do
    [[ $source == */main.c || $source == */memory.c ]] || sources+=("$source")
  done
  ln -sfn "$top/stdlib" stdlib
  flags+=(-I"$top/compiler" -I"$build")
  libraries+=('-Wl,--wrap=source_read,--wrap=parse_file')
  options+=(-dict="$fuzz/wakec/words.dict" -max_len=8192)
}

seed() {
  local graph count=0
  while IFS= read -r graph; do
    cp "$graph" "$2/seed$((count++))"
  done < <(find "$top"/{tests,examples,bench,stdlib} -name '*.wake' | sort)
}
