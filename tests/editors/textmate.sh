#!/usr/bin/env bash
# The TextMate grammar's patterns, run by jq, which has the engine that editors use: Oniguruma.
# shellcheck source=tests/lib/helpers.sh
. "$TEST_LIB"

grammar=$SRCDIR/integration/textmate/wake.tmLanguage.json

# scopes_of RULES LINE: as an editor does, takes the earliest match, and of equals the first rule.
scopes_of() {
  jq -r --arg line "$2" '. as $grammar
    | def rules: if .include then $grammar.repository[.include[1:]] | rules
                 elif .match or .begin then . else .patterns[] | rules end;
    [('"$1"') | rules] as $rules
    | def from($at):
        [$rules[] as $rule | $line | match($rule.match // $rule.begin; "g")
          | select(.offset >= $at) | .rule = $rule]
        | sort_by(.offset) | .[0] // empty
        | "\(.string) \(.rule | .name // .contentName // (.captures // .beginCaptures)["1"].name)",
          from(.offset + .length);
    from(0)' "$grammar" | sed -E 's/ ([a-z]+\.[a-z]+)[^ ]*$/ \1/' >scopes
}

test_every_pattern_compiles_and_every_include_exists() {
  jq -e '[.. | objects | (.match, .begin, .end) | strings | . as $re | "" | test($re)] | length > 0' \
    "$grammar"
  jq -e '([.. | .include? | strings | select(startswith("#"))[1:]] | unique) == (.repository | keys)' \
    "$grammar"
}

test_declarations() {
  scopes_of '.patterns[]' 'include <stdio.h>; param wait: duration = 250ms "a {"; // state x'
  expect_lines scopes 'include <stdio.h> keyword.control' 'param keyword.other' \
    'duration storage.type' '250ms constant.numeric' '"a {" string.quoted' '// state x comment.line'
  scopes_of '.patterns[]' "handler Twice; a.state -> b [full: drop]; s = S('{', '\"'); on x {"
  expect_lines scopes 'handler Twice storage.type' '-> keyword.operator' 'full support.type' \
    "'{' string.quoted" "'\"' string.quoted" 'on keyword.other' '{ meta.embedded'
}

test_both_editors_know_every_call_of_the_compiler() {
  local calls call
  calls=$(sed -n 's/^    {"\([a-z_]*\)",.*/\1/p' "$SRCDIR/compiler/emit_calls.c")
  [[ $calls == *emit_to* ]]
  scopes_of '.injections[]' "${calls//$'\n'/(); }(); ops->cancel();"
  for call in $calls; do
    echo "$call support.function"
    grep -qF -e "\\|$call\\" -e "($call\\" "$SRCDIR/integration/vim/syntax/wake.vim" ||
      die "Vim lacks $call"
  done >expected
  diff expected scopes
}

run_tests
