#!/usr/bin/env bats
# Reading the text of perf script.

load reading

COSTS='[.functions[] | "\(.name) \(.self.samples) \(.inclusive.samples)"] | sort | join(", ")'
TOTALS='[.events[] | "\(.name) \(.total)"] | join(", ")'

# frame ADDRESS TEXT
frame() {
  printf '\t%16s %s\n' "$1" "$2"
}

# line COMMAND FIELDS ADDRESS TEXT: a sample without a chain.
line() {
  printf '%16s %s %16s %s\n' "$@"
}

inlined_samples() {
  echo 'app  4711     5.000100:    1000000 cpu-clock: '
  frame 1144 $'spin+0x1b\n  w.c:4 (inlined)'
  frame 1144 $'leaf+0x1b (/opt/app)\n  w.c:7'
  frame 11ae $'via+0x2d\n  w.c:8 (inlined)'
  frame 11ae $'walk+0x2d (/opt/app)\n  w.c:11'
  frame 1190 $'walk+0xf (/opt/app)\n  w.c:10'
  frame 27304 $'start_impl+0x84\n  start.c:360 (inlined)'
  frame 1060 $'_start+0x20 (/opt/app)\n  ??:0'
  printf '\napp  4711     5.001100:     500000 cpu-clock: \n'
  frame 1150 $'leaf+0x27 (/opt/app)\n  app[1150]'
  echo
}

@test "inlined frames are their function's own cost, and frames in trees and folded stacks" {
  inlined_samples >script
  expect "$COSTS" '"_start 0 1, leaf 2 2, start_impl 0 1, walk 0 1"' report script
  expect '[.inlined[] | select(.inlined) | "\(.name) \(.self.samples) \(.inclusive.samples)"]' \
    '["spin 1 1","via 0 1"]' report script --by inline
  expect '[.tree_is_exact, [.tree[] | .name + (if .inlined then "*" else "" end)]]' \
    '[true,["via*","leaf","spin*"]]' report script --tree --callees via
  [[ $("$QUERN" convert script --to folded -o - 2>/dev/null) == \
    $'_start;start_impl;walk;walk;via;leaf;spin 1\nleaf 1' ]]
}

@test "the line of a recursive call has its exact cost" {
  inlined_samples >script
  expect '[.lines[] | select(.line == 10 or .line == 11) | [.inclusive.samples, .estimated]]' \
    '[[1,[]],[1,[]]]' report script --by line
}

@test "times are rounded for people, and exact in JSON" {
  inlined_samples >script
  expect '.events[1] | [.unit, .total]' '["ns",1500000]' report script
  run -0 "$QUERN" report script --event cpu-clock
  [[ $output == *"Total: 1.50 ms (cpu-clock: 1,500,000 ns)"* && $output == *"1.00 ms  66.7%"* ]]
}

@test "odd commands, names and objects" {
  {
    echo 'web: pool 12  4711/4712 [003]     5.000100:          3 cycles:u: '
    frame 10 'Matrix::operator()(int, int) const+0x4 (/opt/my (new) app (deleted))'
    frame 20 'Ptr::operator->+0x8 (/opt/app)'
    frame 30 'LazyCompile:*run /srv/a b.js:39 (/tmp/perf-4711.map)'
    frame 40 'LA;::outer->LB;::inner+0x0 (/tmp/perf-4711.map)'
    frame 50 'parse.cold+0x2 (/opt/app)'
    frame 0 '[unknown] ([unknown])'
  } >script
  expect '[.tree[1:][].name]' \
    '["[unknown]","parse","LA;::outer","LB;::inner","LazyCompile:*run /srv/a b.js:39","Ptr::operator->","Matrix::operator()"]' \
    report script --tree
  expect '[.functions[0].object, .threads[0].name]' \
    '["/opt/my (new) app","thread 1 (web: pool 12), id 4712, of process 4711"]' \
    report script --by thread
}

@test "an object that is no path is not taken for a part of the name" {
  {
    echo 'app  4711     5.000100:          3 cycles: '
    frame 10 'bpf_prog_1f_filter (bpf_prog_1f_filter)'
    frame 20 'poll+0x8 (driver)'
    frame 30 'idle (vmlinux)'
    frame 40 'run (int)'
  } >script
  expect '[.functions[] | [.full_name, .object]] | sort' \
    '[["bpf_prog_1f_filter","bpf_prog_1f_filter"],["idle","vmlinux"],["poll","driver"],["run (int)",""]]' \
    report script
}

@test "events, tracepoints and records" {
  {
    printf '# ========\n# captured on    : today\n# ========\n#\n'
    echo '              dd     7     4.000000: PERF_RECORD_COMM exec: dd:7/7'
    line dd '    7     5.000001:         20    cycles:u: ' 401000 'add+0x1 (/bin/dd)'
    line dd '    7     5.000002:          5 page-faults: ' 401000 'add+0x1 (/bin/dd)'
    line dd '    7     5.000003:          1    dummy:HG: ' 401000 'add+0x1 (/bin/dd)'
    echo '              dd     7     5.000004: PERF_RECORD_LOST lost 12'
    echo 'dd     7 [000]     5.000005: sched:sched_switch: prev_comm=dd 1.5: ==> next_pid=0'
    frame ffffffff81000000 '__schedule+0x1 ([kernel.kallsyms])'
  } >script
  expect "$TOTALS" '"samples 3, cycles:u 20, page-faults 5, sched:sched_switch 1"' report script
  expect "[($COSTS), (.warnings | length)]" '["__schedule 1 1, add 2 2",1]' report script
  grep -q 'lost 12 records' answer.json
}

@test "old text without periods, times or indentation" {
  printf '%s\n' 'java 19983 cycles:' 'ffffffff8103d0ca write_msr ([kernel.kallsyms])' \
    '123456 Stub: call (/tmp/perf-1.map)' '' 'cc1 19984 cycles:' 'abc main (/bin/cc1)' >script
  expect "[($TOTALS), ($COSTS)]" \
    '["samples 2, cycles 2","Stub: call 0 1, main 1 1, write_msr 1 1"]' report script
}

@test "line endings and blank lines make no difference" {
  inlined_samples >script
  "$QUERN" report script --by line --json >clean
  sed 's/$/\r/' script | "$QUERN" report - --by line --json | diff - clean
  sed G script | "$QUERN" report - --by line --json | diff - clean
  printf %s "$(cat script)" | "$QUERN" report - --by line --json | diff - clean
  tr '\n' '\r' <script >old_mac
  refuses "lines end in CR alone" report old_mac
}

@test "a cut line is left out, and a stray one skipped, each with a warning" {
  { inlined_samples && printf 'app  4711     5.002100:     500000 cpu-cl'; } >script
  expect "$TOTALS" '"samples 2, cpu-clock 1500000"' report script
  grep -q 'cut short' answer.json
  { inlined_samples && printf 'Warning:\nProcessed 7 events and lost 1 chunks!\n'; } >script
  expect "$TOTALS" '"samples 2, cpu-clock 1500000"' report script
  grep -q 'skipped 2 lines, first line 21' answer.json
}

@test "a cut within a frame's padding is noticed" {
  { inlined_samples | head -n 1 && frame 10 'f (/opt/app)' && printf '\t   '; } >script
  expect '[.events[0].total, (.warnings | map(test("cut short")))]' '[1,[true]]' report script
}

@test "zeroes are damage, or at the end a cut" {
  { inlined_samples && printf '\0\0\0'; } >script
  expect '[.events[0].total, (.warnings | map(test("cut short")))]' '[2,[true]]' report script
  inlined_samples | sed '2s/spin/s\x00in/' >script
  refuses 'script: line 2: the line holds a NUL byte' report script
}

@test "a period past 64 bits is refused, with its line" {
  line app '7 5.000001: 99999999999999999999 cycles: ' 1 'f (/a)' >script
  refuses "script: line 1: a sample's period overflows" report script
}

@test "a fresh recording agrees with perf report and with its perf.data, in any set of fields" {
  cat >work.c <<'END'
volatile unsigned long sink;
#define WORK(n) for (long i = 0; i < n; i++) sink += i
__attribute__((noinline)) void leaf(void) { WORK(40000000); }
__attribute__((noinline)) void walk(int depth) { WORK(5000000); depth ? walk(depth - 1) : leaf(); }
int main(void) { walk(3); }
END
  cc -g -O0 work.c -o 'my work 2'
  perf record -q -N -e cpu-clock:u -c 500000 -g -d -o data './my work 2' || skip "perf cannot sample here"
  # shellcheck disable=SC2016 # these are awk's fields
  expected=$(perf report -i data --stdio -n --no-children -g none --sort symbol |
    awk '$4 == "leaf" || $4 == "walk" { print $4, $2 }' | sort | paste -s)
  [[ $expected == leaf*walk* ]]
  own='[.functions[] | select(.name == "leaf" or .name == "walk")] | sort_by(.name)'
  for fields in +pid +srcline +misc -addr +insn,+insnlen comm,tid,event,ip,sym,dso period,ip,sym \
    event,ip,sym comm,ip,sym ip,sym; do
    perf script -i data -F "$fields" --ns --header --show-task-events --show-mmap-events >text
    expect "$own"' | map("\(.name) \(.self.samples)") | join("\t")' \
      "$(printf %s "$expected" | jq --raw-input .)" report text
  done
  figures="[.events, ($own | map([.self, .inclusive]))]"
  perf script -i data >text
  expect "$figures" "$("$QUERN" report data --json | jq --compact-output "$figures")" report text
  perf script -i data -G >text
  expect "$own"' | map(.self == .inclusive)' '[true,true]' report text
}
