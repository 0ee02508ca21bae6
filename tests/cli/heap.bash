# What the suites of `quern heap` share. They start in a folder of their own, after `load helpers`.

build_allocating() {
  cd "$BATS_FILE_TMPDIR" || return
  g++ -std=gnu++20 -g -O1 -I "$QUERN_SOURCE_DIR/include" -c "$PROGRAMS/allocating.cpp"
  g++ allocating.o -o allocating
}

# record_ending_with STATUS [OPTION...] COMMAND...
record_ending_with() {
  run "-$1" bounded "$QUERN" heap -q -o profile.quern "${@:2}"
  "$QUERN" report profile.quern --by site --json >report.json
}

record() {
  record_ending_with 0 "$@"
  assert_equal "$(jq --compact-output .warnings report.json)" "[]" "warnings"
}

# assert_heap FUNCTION ALLOCATIONS BYTES PEAK LEAKED [TEMPORARY SHORT-LIVED]: all are inclusive.
assert_heap() {
  assert_equal "$(jq --raw-output --arg name "$1" --argjson count $(($# - 1)) \
    '[.functions[] | select(.name == $name).inclusive[]][:$count] | join(" ")' report.json)" "${*:2}" "$1"
}

assert_each_way() {
  assert_heap each_function 7 1111135 0 0 1 7
  assert_heap each_operator 4 298 0 0 4 4
}

# line_with TEXT [FILE]
line_with() {
  grep -nF "$1" "${2-$PROGRAMS/allocating.cpp}" | head -n 1 | cut -d: -f1
}

# assert_site TEXT FILTER VALUE: of the site at the line that has the text.
assert_site() {
  assert_equal "$(jq --compact-output ".sites[] | select(.line == $(line_with "$1")) | $2" report.json)" "$3" "$1: $2"
}
