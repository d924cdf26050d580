#!/usr/bin/env bash
# Generated code in users' builds: strict warnings, standards, C++, #line, and other versions.
# shellcheck source=tests/lib/helpers.sh
. "$TEST_LIB"

# shellcheck disable=SC2162 # pkg-config escapes spaces with backslashes.
read -a includes <<<"$(pkg-config --cflags wake)"
read -ra compiler <<<"$CC"
strict=(-Wall -Wextra -Wpedantic -Wshadow -Wundef -Wcast-align -Wwrite-strings -Wformat=2 -Wvla -Werror)
strict_c=("${strict[@]}" -Wstrict-prototypes -Wmissing-prototypes -Wredundant-decls)

test_no_warnings() {
  local standard
  "$WAKEC" --main "$HERE/graphs/everything.wake" -o all.c
  for standard in c11 c17 c2x gnu11; do
    $CC -std=$standard "${strict_c[@]}" "${includes[@]}" -fsyntax-only all.c
  done
  $CC -O2 "${strict_c[@]}" "${includes[@]}" -c all.c
}

test_unused_parts_of_an_import_do_not_warn() {
  echo 'c { static int spare; static const int table[] = {1}; static int unused(void) { return 0; } }' >lib.wake
  echo 'graph user; import "lib.wake"; r = Range(1); d = Discard(); r -> d;' >user.wake
  "$WAKEC" user.wake -o user.c
  $CC "${strict_c[@]}" "${includes[@]}" -c user.c
}

generate_two_graphs() {
  "$WAKEC" "$HERE/graphs/everything.wake" -o all.h
  "$WAKEC" "$HERE/graphs/mirror.wake" -o mirror.h
  "$WAKEC" "$HERE/graphs/mirror.wake" -o mirror.c
  cat >host.c <<'END'
#include "mirror.h"
#include "all.h"
#include "mirror.h"

static void take(void *user, Point point) { *(int *)user = point.x; }

int main(void) {
  int x = 0;
  Point point = {7, "seven"};
  mirror_config config = mirror_defaults();
  config.on_mirrored = take;
  config.user = &x;
  mirror *graph = mirror_open(&config, NULL);
  mirror_points_sender *sender = mirror_points_sender_open(graph);
  mirror_points_sender_send(sender, point);
  mirror_points_sender_close(sender);
  return mirror_close(graph, NULL) != WAKE_OK || x != -7;
}
END
}

test_headers_share_a_file_in_c_and_cxx() {
  local -a flags wake
  generate_two_graphs
  $CC -std=c11 "${strict_c[@]}" "${includes[@]}" -fsyntax-only host.c
  $CXX -std=c++20 "${strict[@]}" "${includes[@]}" -fsyntax-only -x c++ host.c
  read -ra flags <<<"$CFLAGS"
  # shellcheck disable=SC2162
  read -a wake <<<"$(pkg-config --libs wake)"
  $CC "${flags[@]}" "${includes[@]}" -c mirror.c
  $CXX "${flags[@]}" -std=c++11 "${strict[@]}" "${includes[@]}" -x c++ host.c -x none mirror.o "${wake[@]}"
  expect 0 ./a.out
}

test_another_version_is_refused_at_build_time() {
  local file
  generate_two_graphs
  mkdir -p other/wake
  sed 's/define WAKE_ABI .*/define WAKE_ABI 999/' "$BUILDDIR/runtime/include/wake/version.h" \
    >other/wake/version.h
  for file in mirror.c host.c; do
    expect 1 "${compiler[@]}" -Iother "${includes[@]}" -fsyntax-only "$file"
    expect_match stderr 'generated for another version of Wake'
  done
}

# Each oops_N stands on line N, in every kind of place where C may stand.
test_c_errors_point_at_their_lines() {
  local file='a "b" \ ü.wake' line
  cat >"$file" <<'END'
graph g;
c {
int first = oops_3;
}
const k: int = { oops_5 };
on start {
  oops_7;
}
handler H(p: int = { oops_9 }) {
  output: int;
  state s: int = { oops_11 };
  c {
    enum { E = oops_13 };

    static void f(Self *self) {
      /* a comment
         of two lines */ emit(oops_17);
    }
  }
  on poll { oops_20; }
  every { oops_21 } {
    emit(1 + \
         oops_23);
  }
}
h = H();
d = Discard();
h -> d [full: drop, timeout: { oops_28 }];
stage s(capacity: { oops_29 }) { d }
END
  "$WAKEC" "$file" -o g.c
  expect 1 "${compiler[@]}" "${includes[@]}" -fsyntax-only g.c
  for line in 3 5 7 9 11 13 17 20 21 23 28 29; do
    expect_match stderr "^a \"b\" \\\\ ü.wake:$line:[0-9]+: error: .*oops_$line"
  done
}

test_line_returns_to_the_generated_file() {
  "$WAKEC" "$HERE/graphs/everything.wake" -o all.c
  awk '/^#line/ { ours = $3 == "\"all.c\""; n++; if (ours != (n % 2 == 0) || (ours && $2 != NR + 1)) exit 1 }
       END { if (n < 40 || !ours) exit 1 }' all.c
  "$WAKEC" --no-line "$HERE/graphs/everything.wake" -o plain.c
  expect 1 grep '^#line' plain.c
  $CC "${strict_c[@]}" "${includes[@]}" -fsyntax-only plain.c
}

test_output_is_the_same_anywhere() {
  cp -R "$HERE/graphs" one
  cp -R "$HERE/graphs" two
  (cd one && "$WAKEC" everything.wake -o ../one.c && mv ../one.c ../first)
  (cd two && LC_ALL=C.UTF-8 TZ=Asia/Tokyo MALLOC_PERTURB_=7 "$WAKEC" everything.wake -o ../one.c)
  cmp first one.c
}

# Inlining every call would make a million copies of the last instance.
test_twenty_diamonds_in_a_row() {
  {
    echo 'handler Two { output: int; on next(x: int) { emit(x); emit(x + 1); } }'
    echo 'graph g; handler P { output: int; on next(x: int) { emit(x + 1); } }'
    echo 'handler Say { on next(n: uint64_t) { if (n != 2 << 20) fail("wrong"); } }'
    echo 'j0 = Just<int>(0); t0 = P(); j0 -> t0; count = Count(); say = Say(); (j20, t20) -> count -> say;'
    for i in {1..20}; do echo "l$i = P(); r$i = P(); j$i = P(); j$((i - 1)) -> (l$i, r$i) -> j$i;"; done
    for i in {1..20}; do echo "t$i = Two(); t$((i - 1)) -> t$i;"; done
  } >g.wake
  "$WAKEC" --main g.wake -o g.c
  (ulimit -t 60 && compile g -O2 g.c)
  expect 0 ./g
}

run_tests
