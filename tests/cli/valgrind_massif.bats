#!/usr/bin/env bats
# The stand-in for Massif, beside Massif itself.

load helpers
load valgrind
load heap

setup_file() {
  build_allocating
  g++ -static allocating.o -o static 2>/dev/null
}

both() {
  valgrind -q --tool=massif --time-unit=B --peak-inaccuracy=0 --massif-out-file=theirs "$@"
  stand_in -q --tool=massif --time-unit=B --peak-inaccuracy=0 --massif-out-file=ours "$@"
  ms_print ours >printed
}

# Its figures and the top of its tree, less addresses.
peak_of() {
  sed -n '/^snapshot/h; /^snapshot/!H; /^heap_tree=peak/{g;p;:more;n;/^#/q;p;b more}' "$1" |
    sed -En '/^(time|mem_)/p; s/^ {0,2}n[0-9]+: ([0-9]+) (0x[0-9A-F]+: )?([a-z].*)/\1 \3/p' | grep -Ev 'call_init|operator|_invoke|allocat(or|e)'
}

@test "the peak, its time and its tree are Massif's" {
  local options
  for options in '' '--heap-admin=40 --threshold=0.001 --depth=1' '--ignore-fn=spike --depth=1' \
    '--alloc-fn=leak --ignore-fn=spike --depth=1'; do
    # shellcheck disable=SC2086
    both $options "$BATS_FILE_TMPDIR/allocating" stacks
    (($(peak_of ours | wc -l) > 4))
    diff <(peak_of theirs) <(peak_of ours)
  done
}

@test "snapshots are spread over the run, and as many and as detailed as asked" {
  stand_in -q --tool=massif --max-snapshots=20 --detailed-freq=1 --massif-out-file=ours "$BATS_FILE_TMPDIR/allocating" events
  local count
  count=$(grep -c ^snapshot= ours)
  ((count >= 5 && count <= 20))
  assert_equal "$(grep -c 'heap allocation functions' ours)" "$count" "trees"
  ms_print ours | grep -F "(50,000,000B) 0x" | grep -F "spike (allocating.cpp:$(line_with 'malloc(50000000)'))"
  "$QUERN" report ours --json >report.json
  assert_heap spike 50000000
}

@test "instructions and stacks come from the translator" {
  gcc -g -x c - -o program <<<'#include <stdlib.h>
    void deep(void) { volatile char room[500000]; room[0] = 0; free(malloc(1000)); }
    int main(void) { for (volatile int i = 0; i < 10000000; i++); deep(); }'
  both --time-unit=i --stacks=yes ./program
  assert_equal "$(grep ^time_unit ours)" "time_unit: i" "unit"
  local name
  for name in time mem_stacks_B; do
    awk -v theirs="$(peak_of theirs | sed -n "s/^$name=//p")" -v ours="$(peak_of ours | sed -n "s/^$name=//p")" \
      'BEGIN { exit !(ours > 0.99 * theirs && ours < 1.01 * theirs) }'
  done
}

@test "each process has its file, and the first has the id that its caller knows" {
  "$QUERN" valgrind --tool=massif --log-file=log "$BATS_FILE_TMPDIR/static" events &
  wait $!
  assert_equal "$(echo massif.out.*)" "massif.out.$!" "files"
  assert_matches "$(cat log)" "==$!== Massif"
  rm massif.out.*
  stand_in -q --tool=massif "$BATS_FILE_TMPDIR/allocating" children
  assert_equal "$(find . -name 'massif.out.*' | wc -l)" 1 "files of programs that are not followed"
  rm massif.out.*
  stand_in -q --tool=massif --trace-children=yes "$BATS_FILE_TMPDIR/allocating" children
  assert_equal "$(grep -l 'cmd: .* child$' massif.out.* | wc -l)" 4 "files of children"
  run -3 stand_in -q --tool=massif sh -c 'exit 3'
}

@test "what Massif would refuse, or quern cannot do, is refused before the program runs" {
  for option in --pages-as-heap=yes --heap=no --depth=0 --max-snapshots=9 --threshold=x --alignment=24 \
    --time-unit=s --cache-sim=yes --massif-out-file=missing/out; do
    run -1 stand_in --tool=massif "$option" touch ran
    assert_matches "$output" "$(sed -E 's/^--massif-out-file=|=.*//' <<<"$option")"
  done
  [[ ! -e ran ]]
  run -127 stand_in --tool=massif ./absent
}
