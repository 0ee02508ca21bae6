#!/usr/bin/env bats
# Stacks that perf copied. Each `visit` of frames.c makes one page fault, so the samples are known.

load helpers

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  perf stat -e page-faults:u -o probe.txt true || skip "perf_event_open is forbidden here"
}

# record BYTES FLAG...: leaves the stacks of `visit` in ours.txt.
record() {
  gcc -g -O1 -w "${@:2}" "$QUERN_SOURCE_DIR/tests/symbols/frames.c" -o frames
  perf record -q -N --no-bpf-event --per-thread -m 4M -e page-faults/period=1/u --call-graph "dwarf,$1" ./frames
  "$QUERN" convert perf.data --to folded -o all.folded
  grep ';visit [0-9]*$' all.folded | sort >ours.txt
}

# Leaves out the counts and the C library's frames.
shapes() {
  sed -E 's/ [0-9]+$//; s/^_start;.*;main;/main;/; s/;.*;compare;/;compare;/' | sort | xargs
}

@test "whole stacks, through realigned frames, a library and a signal handler" {
  local deep='main;recursive;recursive;recursive;realigned'
  record 16384
  assert_equal "$(grep -v handler ours.txt | shapes)" \
    "main;compare;visit main;finish;visit $deep;grown;visit $deep;visit" "stacks"
  assert_matches "$(cat ours.txt)" '^_start;.*;main;interrupted;kill;__restore_rt;handler;grown;visit [0-9]+$'
}

@test "the program's frames are those of perf script" {
  record 16384 -fno-inline
  perf script --no-inline -F ip,sym,dso | awk -v RS= -F '\n' '$1 ~ / visit / {
    stack = ""
    for (i = NF; i; i--) if ($i ~ /frames\)$/) { split($i, field, " "); stack = stack ";" field[2] }
    print stack }' | grep -v 'handler\|finish' | sort -u >theirs.txt
  assert_equal "$(wc -l <theirs.txt)" 3 "perf's stacks"
  grep -v 'handler\|finish' ours.txt | tr ' ' ';' | awk -F ';' '{
    stack = ""
    for (i = 1; i < NF; i++) if ($i !~ /^__|sort/) stack = stack ";" $i
    print stack }' | sort | diff theirs.txt -
}

@test "a copy that is too short is counted in a warning" {
  record 256
  assert_matches "$(cat ours.txt)" '^[^_].*;grown;visit [0-9]+$'
  run -0 "$QUERN" report perf.data
  assert_matches "$output" "[0-9]+ of [0-9]+ stacks lack their outer frames: the stack was deeper"
}
