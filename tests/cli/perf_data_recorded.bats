#!/usr/bin/env bats
# Fresh recordings, compared with what perf itself reads from them.

load helpers

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  perf record -q -N -B --no-bpf-event -e cpu-clock -o probe.data true ||
    skip "perf_event_open is forbidden here"
  build sampled -O2 && mv sampled frameless
  build sampled -fno-omit-frame-pointer
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cp "$BATS_FILE_TMPDIR"/{sampled,frameless} .
}

record() {
  perf record -q -N --no-bpf-event -o perf.data "$@"
}

# agrees OBJECT...: quern's figures for perf.data are those of `perf script`.
agrees() {
  "$QUERN" report perf.data --json >report.json
  assert_consistent
  support against_perf perf.data report.json "$@"
}

assert_calls_unwound() {
  (($(figure descend inclusive.samples) > $(figure descend self.samples)))
  (($(figure main inclusive.samples) >= $(figure heavy inclusive.samples)))
}

@test "frame pointers: forks, execs and threads" {
  record -g -e cpu-clock:u ./sampled 20 family ./frameless
  agrees sampled frameless
  run -0 "$QUERN" report perf.data --by thread
  assert_matches "$output" helper
  assert_matches "$output" frameless
}

@test "DWARF stacks, compressed, against perf report too" {
  record -z --call-graph dwarf -e cpu-clock:u ./frameless 40
  agrees frameless
  assert_calls_unwound
  perf report --stdio --no-inline -q -g none -n --dsos frameless --sort sym --show-total-period >perf.txt
  local name
  for name in heavy light both; do
    assert_equal "$(figure $name self.samples) $(figure $name 'self["cpu-clock:u"]')" \
      "$(awk -v name=$name '$6 == name { print $3, $4 }' perf.txt)" "self cost of $name"
  done
}

@test "a 32-bit program" {
  build sampled -m32 -fno-omit-frame-pointer -fno-pie -no-pie
  record -g -e cpu-clock:u ./sampled 30
  agrees sampled
  record --call-graph dwarf -e cpu-clock:u ./sampled 30
  "$QUERN" report perf.data --json >report.json
  assert_calls_unwound
}

@test "a pipe, with a group that is read with its leader" {
  perf record -q -N --no-bpf-event -g -e '{cpu-clock,page-faults}:uS' -o - ./sampled 20 |
    tee perf.data | "$QUERN" report - --json >piped.json
  agrees sampled
  assert_equal "$(jq -c .events piped.json)" "$(jq -c .events report.json)" "events from the pipe"
}

@test "a folder, with fixed periods, build ids in mappings and many fields" {
  record --threads --buildid-mmap -d -W -I --sample-identifier --sample-cpu -c 250000 \
    -e task-clock:u,page-faults/period=1/u ./sampled 20
  agrees sampled
  (($(figure touch_pages 'self["page-faults/period=1/u"]') >= 64))
}

@test "context switches give the time that a thread slept" {
  record --switch-events -e cpu-clock:u ./sampled 5 naps
  agrees sampled
  "$QUERN" convert perf.data --to chrome -o trace.json
  # Three naps of 20 ms. A busy machine can only lengthen them.
  assert_equal "$(jq '[.traceEvents[] | select(.name == "waiting" and .dur >= 19000)] | length >= 3' \
    trace.json)" true "naps seen"
}

@test "the kernel's functions are named, and joined to the program's stack" {
  grep -qm1 '^f.* _text$' /proc/kallsyms || skip "the kernel hides its addresses"
  record -g -e context-switches -c 1 ./sampled 1 naps
  "$QUERN" report perf.data --json >report.json
  local expected
  expected=$(perf script -F ip,sym | grep -cw do_nanosleep) || skip "the kernel is not sampled"
  assert_equal "$(figure do_nanosleep inclusive.samples)" "$expected" "switches in do_nanosleep"
}

@test "a program that was rebuilt lends no names" {
  record -e cpu-clock:u ./sampled 10
  mv sampled original && cp frameless sampled
  "$QUERN" report perf.data --json >report.json
  assert_equal "$(figure heavy name)" "0 functions of that name" "heavy"
  assert_matches "$(jq .warnings report.json)" "sampled.*build"
  "$QUERN" report perf.data --exe original --json >report.json
  assert_equal "$(figure heavy name)" heavy "heavy with --exe"
}
