#!/usr/bin/env bats
# --from and --until. Expected figures are worked out from the events beside them.

load reading

ROWS='[.functions[] | [.name, .self.wall_ns / 1e6, .inclusive.wall_ns / 1e6, .calls]] | sort'

# In ms from the start: main 0-1000, load 100-400, parse 200-300 within it, and load 600-900.
setup() {
  cd "$BATS_TEST_TMPDIR" || return
  jq --null-input '[["main", 0, 1000], ["load", 100, 300], ["parse", 200, 100], ["load", 600, 300]] |
    map({ph: "X", name: .[0], ts: (7e6 + .[1] * 1000), dur: (.[2] * 1000), pid: 1, tid: 1}) +
    ([[0, 5], [500, 8], [950, 2]] |
      map({ph: "C", name: "queue", ts: (7e6 + .[0] * 1000), args: {size: .[1]}, pid: 1}))' >trace.json
}

@test "a range divides the calls that cross its ends, and counts each where it began" {
  expect "$ROWS" '[["load",100,150,1],["main",100,250,1],["parse",50,50,1]]' \
    report trace.json --until 250ms
  expect "$ROWS" '[["load",200,250,1],["main",200,450,0],["parse",50,50,0]]' \
    report trace.json --from 0.25 --until .7s
  expect "$ROWS" '[["load",200,200,0],["main",100,300,0]]' report trace.json --from 700000us --until 9
  expect .warnings '["only the time from 0.7 s to 1 s is shown, of a recording of 1.00 s"]' \
    report trace.json --from 0.7
  [[ $("$QUERN" report trace.json --from 0.7) == 'trace.json from 0.7 s to 1 s'* ]]
}

@test "exports hold the range alone" {
  "$QUERN" convert trace.json --from 0.25 --until 0.7 --to chrome -o part.json
  expect '[.functions[] | [.name, .self.wall_ns / 1e6]] | sort' \
    '[["load",200],["main",200],["parse",50]]' report part.json
  [[ $(jq -c '[.traceEvents[] | select(.ph == "C") | [.ts, .args.size]]' part.json) == \
    '[[7250000,5],[7500000,8]]' ]]
  "$QUERN" convert trace.json --from 0.25 --until 0.7 --to quern -o part.quern
  expect '.warnings[0][:34]' '"only the time from 0.25 s to 0.7 s"' report part.quern
  expect .events[0].total 50000000 report part.quern --until 50ms
}

@test "samples without a length fall on one side of an end" {
  printf 'app 1 %s: 1000 cycles:\n\t10 %s (/app)\n\n' 5.0 a 5.1 b 5.2 c >perf.txt
  expect '[.functions[].name]' '["a"]' report perf.txt --until 0.1
  expect '[.functions[].name] | sort' '["b","c"]' report perf.txt --from 0.1
  expect '[.events[0].total, .functions]' '[0,[]]' report perf.txt --from 0.01 --until 0.02
}

@test "a range that cannot be had is refused with its cause" {
  refuses 'does not say when its costs arose, so --from cannot' report "$SHOP" --from 1
  refuses 'the range is backward' report trace.json --from 0.5 --until 200ms
  refuses 'the range is empty' annotate trace.json main --from 0.5 --until 500ms
  refuses '--from is 2 s, but the recording lasts 1 s' view trace.json --no-browser --from 2
  for time in soon -1 1e3 1,5 5kb ''; do
    refuses "--until takes a time" report trace.json --until="$time"
  done
}
