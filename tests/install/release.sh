#!/usr/bin/env bash
# A release builds without flex and bison, uninstalls cleanly, and serves every build system.
# shellcheck source=tests/install/lib/installed.sh
. "$(dirname "$CASE")/lib/installed.sh"

uninstall_leaves_nothing() {
  make -s -C release install DESTDIR="$top/staged"
  [[ -x staged/$prefix/bin/wakec ]]
  make -s -C release uninstall DESTDIR="$top/staged"
  find "staged/$prefix" -mindepth 1 '(' ! -type d -o -iname '*wake*' ')' >left
  expect_lines left
}

make -s -C "$BUILDDIR" distdir distdir="$top/release"
stub flex 'exit 127'
stub bison 'exit 127'
(cd release && ./configure -q --prefix="$prefix" CFLAGS=-O0 && make -s -j2 && make -s install)
count uninstall uninstall_leaves_nothing
rm -rf release
count "word count" word_count_runs

copy_example() {
  cp -R "$SRCDIR/integration/example" "$1"
  chmod -R u+w "$1"
}

# expect_programs FOLDER: the example's two programs are there, and work.
expect_programs() {
  expect 0 "$1/squares"
  expect_lines stdout 0 1 4 9
  expect 0 "$1/host"
  expect_lines stdout 144
}

is_newer() { touch "$1" && [[ $1 -nt $2 ]]; }

# expect_builds SOURCES FOLDER COMMAND...: the command builds the example, then has nothing to do,
# then follows a change to an imported file.
expect_builds() {
  local sources=$1 folder=$2
  shift 2
  "$@"
  expect_programs "$folder"
  touch built
  "$@"
  [[ ! $folder/squares -nt built && ! $folder/host -nt built ]] || die "rebuilt without a change"

  sed -i 's/n \* n/n + n/' "$sources/lib/square.wake"
  eventually is_newer "$sources/lib/square.wake" built
  "$@"
  expect 0 "$folder/squares"
  expect_lines stdout 0 2 4 6
  expect 0 "$folder/host"
  expect_lines stdout 24
}

test_make() {
  copy_example 'my project'
  expect_builds 'my project' 'my project' make -j2 -C 'my project' -f plain.mk
}

# needs_net PROGRAM
needs_net() { readelf -d "$1" | grep -E 'libwake-net|libssl' >/dev/null; }

test_make_and_cmake_link_wake_net_only_where_it_is_used() {
  copy_example src
  cp "$SRCDIR/examples/net/echo.wake" src
  echo 'wake_add_graph(echo echo.wake MAIN)' >>src/CMakeLists.txt
  cmake -S src -B out -DCMAKE_PREFIX_PATH="$prefix"
  make -C out echo squares
  make -C src -f plain.mk echo squares
  for folder in src out; do
    expect 1 "$folder/echo" --url nowhere
    expect_match stderr 'bad URL'
    needs_net "$folder/echo"
    if needs_net "$folder/squares"; then die "$folder/squares links the network library"; fi
  done
}

test_make_outside_the_sources() {
  copy_example src
  mkdir out
  expect_builds src out make -j2 -C out -f ../src/plain.mk VPATH=../src
}

test_make_survives_a_deleted_import() {
  copy_example src
  make -C src -f plain.mk squares
  mv src/lib/square.wake src/moved.wake
  sed -i 's|lib/square|moved|' src/squares.wake
  make -C src -f plain.mk squares
  expect_match src/squares.main.c moved.wake
}

test_make_honours_wakec_and_wakeflags() {
  copy_example src
  make -C src -f plain.mk -n squarer.c WAKEC=other-wakec WAKEFLAGS=--no-line >commands
  expect_match commands '^other-wakec --no-line '
}

test_make_gives_each_flag_once_even_if_ldlibs_is_replaced() {
  copy_example src
  for setting in OTHER=1 LDLIBS=-lm CPPFLAGS=-DX; do
    make -C src -f plain.mk -n squares "$setting" | tr -s ' \t' '\n' >words
    grep -x -e -lwake -e "-I$prefix/include" words | sed 's/-I.*/-I/' >found
    expect_lines found -I -lwake
  done
}

test_cmake_optimises_a_graph_unless_told_how_to_build() {
  copy_example src
  local configure=(cmake -S src -B out -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_C_FLAGS=)
  "${configure[@]}" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
  expect_match out/compile_commands.json ' -O2 .*squares\.c'
  "${configure[@]}" -DCMAKE_BUILD_TYPE=Debug
  if grep -e -O2 out/compile_commands.json; then die 'a debug build is optimised'; fi
}

test_make_keeps_a_hand_written_file() {
  copy_example src
  echo 'int mine;' >src/squarer.c
  touch -d yesterday src/squarer.c
  touch src/squarer.wake
  expect 2 make -C src -f plain.mk squarer.c
  expect_match stderr 'not written by wakec'
  expect_lines src/squarer.c 'int mine;'
}

test_autotools_and_its_release_without_wakec() {
  copy_example src
  (cd src && ACLOCAL_PATH=$prefix/share/aclocal autoreconf -i)
  mkdir out
  (cd out && ../src/configure -q && make -j2 dist)
  expect_builds src out make -j2 -C out

  tar xf out/squares-1.0.tar.gz
  (cd squares-1.0 && ./configure -q WAKEC=/nonexistent && make -j2)
  expect_programs squares-1.0
}

cmake_builds() {
  copy_example 'my project'
  cmake -G "$1" -S 'my project' -B 'my build' -DCMAKE_PREFIX_PATH="$prefix"
  expect_builds 'my project' 'my build' cmake --build 'my build' -j 2
}

test_cmake_with_make() { cmake_builds 'Unix Makefiles'; }

test_cmake_with_ninja() { cmake_builds Ninja; }

test_meson() {
  copy_example 'my project'
  meson setup 'my build' 'my project'
  expect_builds 'my project' 'my build' ninja -j2 -C 'my build'
}

test_static_link() {
  local flags
  copy_example src
  "$prefix/bin/wakec" --main src/squares.wake -o squares.c
  read -ra flags <<<"$(pkg-config --static --cflags --libs wake)"
  $CC squares.c -o squares -Wl,-Bstatic -lwake -Wl,-Bdynamic -Wl,--as-needed "${flags[@]}"
  expect 0 ./squares --count 3
  expect_lines stdout 0 1 4
}

test_library_exports_only_its_own_names() {
  nm -D --defined-only "$prefix/lib/libwake.so" >shared
  expect_match shared ' wake_open$'
  nm -g --defined-only "$prefix/lib/libwake.a" | cat - shared | awk 'NF == 3 && $3 !~ /^wake_/' >others
  expect_lines others
}

run_tests
