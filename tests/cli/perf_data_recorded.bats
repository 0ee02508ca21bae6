#!/usr/bin/env bats
# Fresh recordings, compared with what perf itself reads from them.

load helpers

# These call nothing in a library, where perf's unwinder sometimes stops.
INNER=(heavy light both descend)
OUTER=(work main touch_pages in_thread in_child start_family)

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  perf stat -e cpu-clock:u -o probe.txt true || skip "perf_event_open is forbidden here"
  build sampled -O2
  mv sampled frameless
  build sampled -fno-omit-frame-pointer
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cp "$BATS_FILE_TMPDIR"/{sampled,frameless} .
}

record() {
  perf record -q -N --no-bpf-event -o perf.data "$@"
}

# agrees FUNCTION...: quern's figures for perf.data are those of `perf script`.
agrees() {
  "$QUERN" report perf.data --json >report.json
  support against_perf perf.data report.json "$@"
}

@test "frame pointers, through a fork, an exec and a thread" {
  record -g -e cpu-clock:u ./sampled 20 family ./frameless
  agrees "${INNER[@]}" "${OUTER[@]}"
  run -0 "$QUERN" report perf.data --by thread
  assert_matches "$output" 'thread 2 \(helper\).* \./sampled 20 family \./frameless'
  assert_matches "$output" 'thread 1 \(frameless\)'
}

@test "DWARF stacks in compressed records, against perf report too" {
  record -z --call-graph dwarf -e cpu-clock:u ./frameless 40
  agrees "${INNER[@]}"
  (($(figure main inclusive.samples) >= $(figure both inclusive.samples) + $(figure descend inclusive.samples)))
  perf report --stdio --no-inline --no-children -g none -n --sort sym --show-total-period >perf.txt
  assert_equal "$(figure heavy self.samples) $(figure heavy 'self["cpu-clock:u"]')" \
    "$(awk '$5 == "heavy" { print $2, $3 }' perf.txt)" "self cost of heavy"
}

@test "a 32-bit program among others, which lends no names once it is rebuilt" {
  build sampled -m32 -fno-omit-frame-pointer
  record -g -e cpu-clock:u sh -c './frameless 5; ./sampled 20'
  agrees "${INNER[@]}" "${OUTER[@]}"
  assert_matches "$("$QUERN" convert perf.data --to html -o page.html 2>&1)" "sampled is not for x86-64"
  mv sampled original
  cp frameless sampled
  "$QUERN" report perf.data --json >report.json
  assert_equal "$(jq '[.functions[] | select(.object | endswith("/sampled")).name]' -c report.json)" \
    '["(sampled)"]' "functions"
  assert_matches "$(jq .warnings report.json)" "another build: .*sampled"
}

@test "a pipe, with a group that is read with its leader" {
  perf record -q -N --no-bpf-event -g -e '{cpu-clock,page-faults}:uS' -o - ./sampled 20 |
    tee perf.data | "$QUERN" report - --json >piped.json
  agrees "${INNER[@]}" "${OUTER[@]}"
  assert_equal "$(jq -c .events piped.json)" "$(jq -c .events report.json)" "events from the pipe"
}

@test "a folder, with fixed periods, build ids in mappings and many fields" {
  record --threads --buildid-mmap -d -W -I --sample-identifier --sample-cpu -c 250000 \
    -e task-clock:u,page-faults/period=1/u ./sampled 20
  agrees "${INNER[@]}" "${OUTER[@]}"
  assert_equal "$(figure touch_pages 'self["page-faults/period=1/u"] >= 64')" true "a fault a page"
}

@test "context switches, with the kernel's functions on the program's stack, even if perf is killed" {
  grep -qm1 '^f.* _text$' /proc/kallsyms || skip "the kernel hides its addresses"
  record --switch-events -g -e cpu-clock,context-switches/period=1/ ./sampled 20 naps
  agrees "${INNER[@]}" do_nanosleep

  # Three naps of 20 ms. A busy machine can only lengthen them.
  "$QUERN" convert perf.data --to chrome -o trace.json
  jq --exit-status '[.traceEvents[] | select(.name == "waiting").ts]
    | [range(0; length; 2) as $i | select(.[$i + 1] - .[$i] >= 15000)] | length >= 3' trace.json

  # As if perf had been killed: the size of the data is 0, and nothing follows them.
  local offset size
  read -r offset size < <(od -An -t u8 -j 40 -N 16 perf.data)
  { head -c 48 perf.data && head -c 8 /dev/zero && tail -c +57 perf.data; } >whole.data
  head -c $((offset + size)) whole.data >killed.data
  "$QUERN" report killed.data --json >killed.json
  local filter='[.functions[] | select(.name | IN("heavy", "do_nanosleep")).inclusive.samples]'
  assert_equal "$(jq -c "$filter" killed.json)" "$(jq -c "$filter" report.json)" "killed"
}
