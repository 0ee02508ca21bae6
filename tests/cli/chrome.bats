#!/usr/bin/env bats
# Chrome traces, read and written. Expected figures are worked out from the events beside them.

load reading

SEEDS=$QUERN_SOURCE_DIR/tests/fuzz/seeds/chrome
ROWS='[.functions[] | [.name, .self.wall_ns / 1000, .inclusive.wall_ns / 1000, .calls]] | sort'
TOTAL='.events[0].total'

# trace EVENT...: each is "PHASE NAME TS [DUR]" on one thread, and the name - stands for none.
trace() {
  printf '%s\n' "$@" | jq --raw-input --slurp '[split("\n")[:-1][] | split(" ") |
    {ph: .[0], name: .[1], ts: (.[2] | tonumber), dur: (.[3] // "0" | tonumber), pid: 1, tid: 1} |
    if .name == "-" then del(.name) else . end]' >trace.json
}

# spans FILE: the B and E events as "B NAME TS", on one line.
spans() {
  jq --raw-output '[.traceEvents[] | select(.ph == "B" or .ph == "E") | "\(.ph) \(.name) \(.ts)"] |
    join(", ")' "$1"
}

@test "spans nest whatever their order and kind, and recursion counts once" {
  trace 'X f 3 2' 'E main 10' 'X f 1 6' 'E - 9' 'B g 7' 'B main 0' 'X main 20 1'
  expect "$ROWS" '[["f",6,6,2],["g",2,2,1],["main",3,11,2]]' report trace.json
  expect .warnings '[]' report trace.json
}

@test "at equal times the longer span is the caller, and then the earlier in the file" {
  trace 'X inner 0 2' 'X outer 0 5' 'X twin 0 2' 'B next 5' 'B last 5' 'E next 6' 'E last 6' \
    'E empty 8' 'B empty 8' 'X end 9 1'
  "$QUERN" convert trace.json --to folded -o folded
  [[ $(<folded) == $'end 1000\nnext;last 1000\nouter 3000\nouter;inner;twin 2000' ]]
  expect .warnings '[]' report trace.json
}

@test "an E that names no open span is ignored, and an open span lasts to its thread's last" {
  trace 'E a 0' 'B a 0' 'E stray 2' 'E a 4' 'B open 5' 'X b 6 2' 'E stray 50'
  expect "$ROWS" '[["a",4,4,1],["b",2,2,1],["open",1,3,1]]' report trace.json
  [[ $(<answer.json) == *'3 E events name no open span'*'1 span never ends'*"'open'"* ]]
}

@test "overlapping spans keep their lengths, and their shared time counts once" {
  trace 'X a 0 10' 'B b 5' 'E b 15'
  expect "$ROWS" '[["a",5,10,1],["b",10,10,1]]' report trace.json
  [[ $(<answer.json) == *'1 span outlasts'* ]]
  jq --null-input '[range(2000) | {ph: "X", name: "s", ts: ., dur: 2000}]' >stairs.json
  expect "[$TOTAL, .functions[0].calls]" '[3999000,2000]' report stairs.json
}

@test "fractions of a microsecond are exact, and ids and times may be strings" {
  echo '{"traceEvents": [{"ph": "B", "name": "a", "ts": 1700000000000000.001, "pid": 7, "tid": 8},
    {"ph": "E", "ts": "1700000000000000.004", "pid": "7", "tid": "8"},
    {"ph": "X", "name": "k", "ts": 1e1, "dur": 0.25, "pid": "GPU", "tid": "stream 7", "args": {},},
    {"args": {"name": "worker"}, "ph": "M", "name": "thread_name", "pid": 7, "tid": 8},]}' >t.json
  expect "[$TOTAL, .warnings]" '[253,[]]' report t.json
  run -0 "$QUERN" report t.json --by thread
  [[ $output == *'250 ns'*'stream 7'*'3 ns'*worker* ]]
}

@test "async, instant, counter and flow events are not time" {
  trace 'b a 0' 'e a 5' 'i b 1' 'C c 2' 's d 3' 'f d 4'
  expect "$TOTAL" 0 report trace.json
  [[ $(<answer.json) == *"async, instant, counter and flow events are not a thread's time"* ]]
}

@test "a trace that is cut gives its whole events" {
  printf '[{"ph":"X","name":"a","ts":0,"dur":5},\n{"ph":"X","name":"b","ts":5,"dur":25}]' >whole
  for cut in 4:0 37:5000 38:5000 50:5000 74:5000 76:30000; do
    head -c "${cut%:*}" whole >cut.json
    expect "[$TOTAL, any(.warnings[]; test(\"cut short\"))]" "[${cut#*:},true]" report cut.json
  done
}

@test "NaN and infinities, as Python and printf write them, count as no value" {
  local event='{"args":{"a":NaN,"b":[-Infinity,inf,{"c":-nan}],"d":Infinity},"ph":"X","ts":0,"dur":5}'
  printf '[%s,{"ph":"X","ts":5,"dur":NaN}]' "$event" >trace.json
  expect "[$TOTAL, (.warnings | map(test(\"lacks its time\")))]" '[5000,[true]]' report trace.json
  # The reader takes 256 KiB at a time, which here ends within the word.
  for blanks in 262114 262118 262121; do
    printf '[{"ph":"X","ts":0,"a":%*s-Infinity,"dur":5}]' "$blanks" '' >trace.json
    expect "[$TOTAL, .warnings]" '[5000,[]]' report trace.json
  done
  printf '[{"ph":"X","ts":0,"dur":5,"a":Nano}]' >bad.json
  refuses 'invalid JSON' report bad.json
}

@test "samples are the time where the spans beside them are empty" {
  printf '{"traceEvents":[{"ph":"X","name":"js","ts":0,"dur":0}],"stackFrames":{"1":{"name":"f"}},
    "samples":[{"ts":1,"sf":1},{"ts":8,"sf":1}]}' >trace.json
  expect '[(.events[] | .name, .total), .warnings]' '["wall_ns",7000,[]]' report trace.json
}

@test "damage is named with its place" {
  printf '[{"ph":"X","name":"a","ts":0,"dur":5},\n{"ph":"X" "name"}]' >bad.json
  refuses 'bad.json: line 2, byte 50: invalid JSON' report bad.json
  printf '[{"ph":"B","ts":"soon"}]' >bad.json
  refuses "ts is 'soon'" report bad.json
  printf '{"metadata": {}}' >bad.json
  refuses 'no traceEvents' report bad.json
  printf '{"samples":[{"ts":1,"sf":1}],"stackFrames":{"1":{"parent":2},"2":{"parent":1}}}' >bad.json
  refuses 'its own ancestor' report bad.json
}

# V8's samples fall at 2 (f), 5 (no frame) and 4 (f); the trace's own at 1 (a;b) and 4.
@test "samples beside spans get an event of their own, and alone are the time" {
  expect '[.events[].total]' '[9000,6000]' report "$SEEDS/samples.json"
  expect '[.functions[] | select(.self.sampled_ns > 0) | [.name, .file, .line, .self.sampled_ns]] |
    sort' '[["b","",0,3000],["f","/a.js",4,3000]]' report "$SEEDS/samples.json"
  expect "$ROWS" '[["(anonymous)",3,3,null]]' report "$SEEDS/bare.cpuprofile"
}

@test "two profiles of one thread do not count their shared time twice" {
  jq --null-input '[0, 5] | map({ph: "P", name: "Profile", id: ., args: {data: {startTime: .,
    timeDeltas: [0, 10], cpuProfile: {samples: [1, 1],
    nodes: [{id: 1, callFrame: {functionName: "f\(.)"}}]}}}})' >two.json
  expect "$ROWS" '[["f0",10,10,null],["f5",5,5,null]]' report two.json
}

@test "times, threads and counters pass through a .quern file into an export" {
  "$QUERN" convert "$SEEDS/spans.json" --to quern -o saved.quern
  "$QUERN" convert saved.quern --to chrome -o out.json
  [[ $(spans out.json) == 'B y 2, E y 7, B main 0, B f (/a.py:3) 1.5, B g 3, E g 5.5, '* ]]
  [[ $(jq -c '[.traceEvents[] | select(.ph == "C" or .ph == "M") | .args]' out.json) == \
    '[{"name":"app"},{"name":"reader"},{"heap":5.5},{"stack":2}]' ]]
  expect "$ROWS | map(.[:3])" '[["f (/a.py:3)",1.5,4],["g",9,9],["main",1.5,10],["y",5,5]]' \
    report out.json
}

@test "names with a place, as VizTracer's, have lines and read back from folded stacks" {
  echo '[{"ph": "X", "name": "add (/app.py:3)", "ts": 0, "dur": 2}]' >t.json
  expect '.functions[0] | [.file, .line]' '["/app.py",3]' report t.json
  "$QUERN" convert t.json --to folded -o folded
  expect "$TOTAL" 2000 report folded
}

@test "samples are exported at their times, and joined where they follow on" {
  printf 'app 7 %s: 1000000 cpu-clock:\n\t1 %s (/app)\n\t2 main (/app)\n\n' \
    1.000000 f 1.001100 f 1.002000 g 5.000000 g >script.txt
  "$QUERN" convert script.txt --to chrome -o out.json
  [[ $(spans out.json) == 'B main 1000000, B f 1000000, E f 1002000, B g 1002000, E g 1003000, '\
'E main 1003000, B main 5000000, B g 5000000, E g 5001000, E main 5001000' ]]
}

@test "a profile without times is laid out, says so, and keeps its totals" {
  printf 'main;f 3000\nmain 1000\nmain;g;f 2000\nmain;f;"q\\ 5\n' >stacks.txt
  run -0 "$QUERN" convert stacks.txt --to chrome -o out.json
  [[ $output == *'a flame graph of samples, not a timeline'* ]]
  expect "$ROWS | map(.[:3])" '[["\"q\\",0.005,0.005],["f",5,5.005],["g",0,2],["main",1,6.005]]' \
    report out.json
  printf '%s\n' 'events: Ir' fn=main '1 1000' cfn=f 'calls=2 1' '1 4000' fn=f '1 4000' >graph.txt
  "$QUERN" convert graph.txt --to chrome -o out.json
  expect "$ROWS | map(.[:3])" '[["f",4,4],["main",1,5]]' report out.json
}

@test "CMake's own trace gives the calls that its script made" {
  printf '%s\n' 'cmake_minimum_required(VERSION 3.20)' 'project(p NONE)' 'function(planted)' \
    'endfunction()' 'foreach(i RANGE 1 7)' 'planted()' 'endforeach()' >CMakeLists.txt
  cmake -S . -B made -G Ninja --profiling-format=google-trace --profiling-output=t.json
  expect '[.warnings, (.functions[] | select(.name == "planted").calls)]' '[[],7]' report t.json
}

@test "a span without a line is not blamed on the compiler" {
  echo '[{"ph":"X","name":"f (/a.py:3)","ts":0,"dur":5},{"ph":"X","name":"wait","ts":1,"dur":1}]' >trace
  expect '.warnings[-1]' '"the profile holds no source lines for this function"' annotate trace wait
}
