#!/usr/bin/env bats
# Reading pprof. The figures are those that support/pprof_files.py puts in its files.
load reading

PUBLIC=$QUERN_SOURCE_DIR/../shared/files/public/pprof

setup_file() {
  cd "$BATS_FILE_TMPDIR" && python3 -B "$BATS_TEST_DIRNAME/support/pprof_files.py"
}

@test "every sample type is an event, in any field order, packed or not, gzipped or not" {
  local file
  for file in shop.pb shop.pb.gz backwards.pb; do
    expect '[.events[] | [.name, .unit, .total]] | sort' \
      '[["cpu","nanoseconds",1100],["samples","count",11]]' report "$BATS_FILE_TMPDIR/$file"
    expect '[.functions[] | [.name, .self.cpu, .inclusive.cpu, .calls]], .warnings' \
      $'[["pay",800,800,null],["main",200,1000,null],["(unknown)",100,100,null]]\n[]' \
      report - <"$BATS_FILE_TMPDIR/$file"
  done
}

@test "inlined frames are inlined calls" {
  expect '[.inlined[] | select(.name == "add" or .name == "round") |
    [.name, .self.samples, .inclusive.samples]]' '[["round",5,5],["add",0,5]]' \
    report "$BATS_FILE_TMPDIR/shop.pb" --by inline
}

@test "each set of labels is a thread" {
  run -0 "$QUERN" report "$BATS_FILE_TMPDIR/shop.pb" --by thread
  [[ $output =~ 8\ [^$'\n']*thread\ 1\ \(user=ann,\ page=/pay\) ]]
  [[ $output == *'thread 2 (size=208 bytes)'* ]]
  expect '.events[0].total' 2 report "$BATS_FILE_TMPDIR/shop.pb" --thread 2
}

@test "a label with a value for each sample is left out" {
  PYTHONPATH=$BATS_TEST_DIRNAME/support python3 -B -c 'from pprof_files import File
file = File(("samples", "count"))
for time in range(1, 1100):
    file.sample([], [1], at=(time,), parity=str(time % 2))
file.write("timed.pb")'
  expect '.events[0].total, .warnings' \
    $'550\n["the label at is left out: it has more than 1,024 values"]' report timed.pb --thread 1
}

@test "frames are dropped as the file asks" {
  expect '[.functions[] | [.name, .self.space]][:4], (.functions | length)' \
    $'[["work",1000],["tc_kept",100],["grow",10],["make",1]]\n6' \
    report "$BATS_FILE_TMPDIR/dropping.pb"
}

@test "types that repeat a name or have none are told apart, and values may be negative" {
  expect '[.events[] | [.name, .total]]' \
    '[["cpu time",9],["cpu time_2",3],["a:b/c=d",3],["value_4",3]]' \
    report "$BATS_FILE_TMPDIR/odd.pb"
}

@test "addresses get names from the mapped file or from --exe" {
  echo 'int leaf(void) { return 1; }
int main(void) { return leaf(); }' >program.c
  cc -g -pie -fPIE program.c -o program
  PYTHONPATH=$BATS_TEST_DIRNAME/support python3 -B - "$PWD/program" \
    "$(nm program | awk '$3 == "main" { print $1 }')" \
    "$(nm program | awk '$3 == "leaf" { print $1 }')" <<'END'
import sys
from pprof_files import File
for name, path, base, limit in (("here", sys.argv[1], 0x55000000, 0x55002000),
                                ("moved", "/gone/other", 0x55000000, 0x55002000),
                                ("bare", "", 0, 0)):
    file = File(("samples", "count"))
    file.add(3, file.message(1, base and base + 0x1000, limit, base and 0x1000, path))
    file.sample([base + int(address, 16) + 4 for address in sys.argv[2:]], [3], 1)
    file.write(name)
END
  local rows='[.functions[] | [.name, .line, .self.samples]]' named='[["leaf",1,3],["main",2,0]]'
  expect "$rows" "$named" report here
  expect "$rows" "$named" report moved --exe program
  expect "$rows" "$named" report bare --exe program
  expect '.events[0].total, (.warnings[0] | contains("--exe"))' $'3\ntrue' report bare
}

@test "a page names only the first few programs that it lacks, and none that has no name" {
  PYTHONPATH=$BATS_TEST_DIRNAME/support python3 -B -c 'from pprof_files import File
for name, paths in (("nameless", [""]), ("many", [f"/gone/{n}" for n in range(9)])):
    file = File(("samples", "count"))
    for number, path in enumerate(paths, 1):
        file.add(3, file.message(number, 0x1000, 0x2000, 0, path))
        file.sample([0x1000 + number], [1], number)
    file.write(name)'
  run -0 "$QUERN" convert nameless --to html -o page.html
  [[ $output == *'no machine code: the profile does not name its program; --exe'* ]]
  run -0 "$QUERN" convert many --to html -o page.html
  [[ $(grep -c 'no machine code: /gone' <<<"$output") == 3 && $output == *'further files'* ]]
}

@test "a file that is cut gives the samples that it holds, with a warning" {
  local size whole=$BATS_FILE_TMPDIR/shop.pb
  for size in $(seq 20 13 "$(($(stat -c %s "$whole") - 12))"); do
    head -c "$size" "$whole" >short
    expect '.warnings | any(contains("cut short"))' true report short
  done
  expect '.events[0].total' 11 report short
}

@test "a damaged file gives the byte and the cause" {
  local whole=$BATS_FILE_TMPDIR/shop.pb
  { cat "$whole" && printf '\x12\x02\x0a\x05'; } >broken
  refuses "$(($(stat -c %s "$whole") + 2)): a sample has a malformed field" report broken
  { cat "$whole" && printf '\x12\x06\x08\x07\x10\x01\x10\x01\x48\x01'; } >dangling
  refuses 'no location with the id 7' report dangling
  cat "$whole" "$whole" >twice
  refuses 'give them as separate files' report twice
}

@test "a real profile has the figures of go tool pprof -top -noinlines" {
  [[ -e $PUBLIC/go-cpu-labels.pprof ]] || skip "the public files are absent"
  expect '.functions[0] | [.name, .self.cpu, .inclusive.cpu]' \
    '["main.work",7910000000,8240000000]' report "$PUBLIC/go-cpu-labels.pprof"
}
