#!/usr/bin/env bash
# The benchmarks' graphs still compile. Nothing is timed here.
# shellcheck source=tests/lib/helpers.sh
. "$TEST_LIB"

"$SRCDIR/bench/inputs/graph" 3 >generated.wake
for shape in chain diamonds fan queues stages params events fields handlers members imports; do
  "$SRCDIR/bench/inputs/shapes.py" "$shape" 3 imported >"shape-$shape.wake"
done
for graph in "$SRCDIR"/bench/graphs/{*,large/{diamonds-20,many-keys,staged}}.wake ./*.wake; do
  "$WAKEC" "$graph" -o "$(basename "$graph" .wake).c"
done
# shellcheck disable=SC2162 # pkg-config escapes spaces with backslashes.
read -a flags <<<"$CC $(pkg-config --cflags wake)"
"${flags[@]}" -Wall -Wextra -Werror -fsyntax-only -I"$SRCDIR/bench/common" ./*.c
