#!/usr/bin/env bash
# Random graphs in random placements, with faults injected, keep the guarantees: see ../README.md.
# SEEDS="FIRST COUNT" chooses other graphs. TALLY=FILE keeps the count of each feature.
# shellcheck source=tests/lib/helpers.sh
. "$TEST_LIB"

read -r first graphs <<<"${SEEDS:-0 16}"
BUILD="$CC -Wall -Wextra -Werror $CFLAGS $LDFLAGS $(pkg-config --cflags wake)" \
  LIBS=$(pkg-config --libs wake) TIMEOUT=$TIMEOUT \
  python3 -B "$HERE/random/run.py" "$first" "$graphs" | tee -a "${TALLY:-/dev/null}"
