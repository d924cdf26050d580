#!/usr/bin/env bash
# Vim gives each word of a graph the right group, and knows where C begins and ends.
# shellcheck source=tests/lib/helpers.sh
. "$TEST_LIB"

cat >sample.wake <<'END'
graph sample; // while
include <stdio.h>;
handler Twice<T>(limit: int = { sizeof(T) }) {
  output: T;
  state seen: size_t;
  on next(x: T) {
    if (x) { puts("}"); /* } */ emit(x); }
    return;
  }
  every 250ms { ops->cancel(self); }
}
a.state -> b [full: drop];
stage pool(threads: cpus) { a, switch }
split = Split('{', '"', 7);
END

# has_group LINE WORD GROUP
has_group() {
  vim -es -u NONE -i NONE -N --cmd "set runtimepath^=${SRCDIR// /\\ }/integration/vim" \
    --cmd 'filetype on | syntax on' \
    -c "call writefile([synIDattr(synID($1, stridx(getline($1), '$2') + 1, 1), 'name')], 'group')" \
    -c quit sample.wake
  expect_lines group "$3"
}

while read -r line word group <&3; do count "$line: $word" has_group "$line" "$word" "$group"; done 3<<'END'
1 graph wakeKeyword
1 while wakeComment
2 stdio wakeHeader
3 Twice wakeName
3 sizeof cOperator
4 output wakeKeyword
5 size_t wakeType
7 if cConditional
7 emit wakeCall
8 return cStatement
10 250ms wakeNumber
10 cancel wakeBody
10 self wakeSelf
12 state
12 full wakeOption
13 threads wakeOption
13 switch wakeBlock
14 7 wakeNumber
END
