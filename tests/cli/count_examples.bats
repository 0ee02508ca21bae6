#!/usr/bin/env bats
# The examples lead a newcomer to the line at fault, and their fast versions cure it.
# shellcheck disable=SC2154 # bats sets $stderr

load helpers

build_example() {
  gcc -O2 -g "$QUERN_SOURCE_DIR/examples/$1.c" -o "$1"
}

# assert_hot_line EXAMPLE FUNCTION TEXT: the summary and annotate both pick the line with the text.
assert_hot_line() {
  local line
  line=$(grep -nF "$3" "$QUERN_SOURCE_DIR/examples/$1.c" | cut -d: -f1)
  build_example "$1"
  run --separate-stderr -0 "$QUERN" count -o profile.quern -- "./$1"
  assert_matches "$stderr" "$1\.c:$line\b"
  assert_matches "$stderr" 'quern (annotate|report) '
  grep -qF "$3" <<<"$stderr"

  "$QUERN" annotate profile.quern "$2" --json | jq '.lines | max_by(.inclusive.Ir)' >line.json
  assert_equal "$(jq .line line.json)" "$line" "the hottest line"
  jq --raw-output .text line.json | grep -qF "$3"
}

# assert_cured EXAMPLE FUNCTION
assert_cured() {
  local slow_cost
  build_example "$1_slow"
  build_example "$1_fast"
  count "./$1_slow"
  slow_cost=$(figure "$2" inclusive.Ir)
  mv counted.out slow.out
  count "./$1_fast"
  cmp slow.out counted.out
  (($(figure "$2" inclusive.Ir) * 10 < slow_cost))
}

@test "the unescaper's hot line is the one that appends" {
  assert_hot_line unescape_slow unescape 'strncat(out, &next, 1);'
}

@test "the sorted list's hot line is the one that searches" {
  assert_hot_line sorted_list_slow link_sorted 'while (*place && (*place)->key < item->key)'
}

@test "an allocator's wrapper passes the blame for its calls to its caller, inlined or not" {
  local source=$PROGRAMS/wrapped_allocation.c
  for inlining in noinline always_inline; do
    gcc -O1 -g -w -DINLINING=$inlining "$source" -o wrapped
    run --separate-stderr -0 "$QUERN" count -o profile.quern -- ./wrapped
    assert_matches "$stderr" "hottest line: wrapped_allocation.c:$(grep -n blamed "$source" | cut -d: -f1) in main"
    assert_matches "$stderr" "spent in xcalloc"
    assert_matches "$stderr" "dominates a loop at wrapped_allocation.c:[0-9]+ in main"
    run --separate-stderr -0 "$QUERN" count -o profile.quern -- ./wrapped slowly
    assert_matches "$stderr" "hottest line: wrapped_allocation.c:$(grep -n '// slow' "$source" | cut -d: -f1) in xcalloc"
  done
}

@test "the fast unescaper gives the same answer for under a tenth of the cost" {
  assert_cured unescape unescape
}

@test "the fast sorted list gives the same answer for under a tenth of the cost" {
  assert_cured sorted_list link_sorted
}
