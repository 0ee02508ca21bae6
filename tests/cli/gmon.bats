#!/usr/bin/env bats
# gmon.out: fresh files against gprof's report, and made-up ones against figures worked out by hand.

load helpers

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  build profiled -pg -O0
  support gmon_files profiled
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cp "$BATS_FILE_TMPDIR"/{profiled,*.out,*.bad} .
}

report() {
  "$QUERN" report --json --exe profiled "$@" >report.json
}

# agrees RUNS FILE...
agrees() {
  report "${@:2}"
  support against_gprof report.json profiled "${@:2}"
  assert_equal "$(jq '[.warnings[] | select(test("match|newer"))]' report.json)" "[]" "doubts"
  assert_calls helper $((8 * $1))
  assert_calls even $((3 * $1))
  assert_calls odd $((2 * $1))
  assert_calls descend $((5 * $1))
}

assert_ms() {
  assert_equal "$(figure "$1" self.cpu_ns) $(figure "$1" inclusive.cpu_ns)" "${2}000000 ${3}000000" "$1"
}

@test "fresh files agree with gprof: PIE or not, optimised, 32-bit" {
  local flags
  for flags in "-O0" "-O2 -no-pie -fno-ipa-cp" "-O0 -m32"; do
    # shellcheck disable=SC2086 # several flags
    build profiled -pg $flags
    ./profiled 40
    agrees 1 gmon.out
    assert_consistent
  done
}

@test "several files are summed, as in gmon.sum" {
  ./profiled 30 && mv gmon.out first.out
  ./profiled 30
  agrees 2 first.out gmon.out
  gprof --sum profiled first.out gmon.out
  agrees 2 gmon.sum
}

# helper's 800 ms go 1:3:4 to rare, often and odd. The cycle then holds 900, of which rare gets 3/4.
@test "time goes to callers by their counts, and a cycle counts as one" {
  report made.out
  assert_equal "$(jq '.events[0].total' report.json)" 1400000000 "total"
  assert_ms helper 800 800
  assert_ms often 20 320
  assert_ms rare 10 785
  assert_ms descend 70 70
  assert_equal "$(figure main inclusive.cpu_ns)" 1400000000 "main"
  assert_calls descend 4000000001
  support against_gprof report.json profiled made.out
  mv report.json expected.json
  report loaded.out
  diff <(jq .functions expected.json) <(jq .functions report.json)
}

@test "a bin that two functions share is divided as gprof does" {
  report edges.out
  support against_gprof report.json profiled edges.out
}

@test "inclusive time is marked as an estimate, also once saved" {
  mv profiled a.out
  "$QUERN" convert made.out --to quern -o saved.quern
  "$QUERN" report saved.quern --json >report.json
  assert_equal "$(figure often estimated | jq -c .)" '["inclusive"]' "marks"
  run -0 "$QUERN" report made.out
  assert_matches "$output" '^20.0 ms .* ~320 ms .* often'
}

@test "calls stand on their lines" {
  ./profiled 30
  "$QUERN" annotate gmon.out main --exe profiled >annotated.txt
  local name
  for name in rare often even indirect; do
    assert_matches "$(grep -A1 " $name(.*);" annotated.txt | tail -n 1)" "${name/indirect/descend}"
  done
}

@test "calls into a library that was built with -pg have a row" {
  echo 'int one(void) { return 1; }' | gcc -pg -shared -fPIC -xc - -o libone.so
  echo 'int one(void); int main(void) { return one() - one(); }' |
    gcc -pg -xc - -xnone ./libone.so -o profiled
  ./profiled
  report gmon.out
  assert_calls "(shared libraries)" 2
}

@test "basic blocks are an event, and the rate is the file's" {
  report blocks.out
  assert_equal "$(figure helper self.block_runs)" 11 "blocks"
  assert_ms helper 80 80
}

@test "a file with no time, or no calls, is explained" {
  head -c 20 made.out >empty.out
  report empty.out
  assert_matches "$(jq .warnings report.json)" "no time accumulated: .*too short"
  assert_matches "$(jq .warnings report.json)" "no calls were counted"
}

@test "a caller with no time and no calls of its own is listed" {
  ./profiled
  report gmon.out
  assert_equal "$(figure main calls)" 0 "main"
}

@test "a rebuild of the same size is noticed, by its calls or by its age" {
  local one='void one(void) {}' two='void two(void) {}' main='int main(void) { one(); two(); two(); }'
  # The gaps give each call a slot of its own.
  main=${main//;/; __asm__(\".skip 16, 0x90\");}
  echo "$two $one $main" | gcc -pg -xc - -o swapped
  echo "$one $two $main" | gcc -pg -xc - -o profiled
  ./profiled
  "$QUERN" report gmon.out --exe swapped --json >report.json
  assert_matches "$(jq .warnings report.json)" "swapped does not match the calls"
  touch -d '1 minute ago' gmon.out
  report gmon.out
  assert_matches "$(jq .warnings report.json)" "profiled is newer than the profile"
}

@test "a signal handler in a static program raises no doubt" {
  echo '#include <signal.h>
void handle(int number) {} int main(void) { signal(SIGUSR1, handle); raise(SIGUSR1); }' |
    gcc -pg -static -xc - -o profiled
  ./profiled
  report gmon.out
  assert_calls handle 1
  assert_equal "$(jq '[.warnings[] | select(test("match"))]' report.json)" "[]" "doubts"
}

@test "a missing or wrong executable is refused" {
  ./profiled
  run -2 "$QUERN" report gmon.out
  assert_matches "$output" "gmon.out: .*--exe.*a.out: No such file"
  run -2 "$QUERN" report gmon.out --exe /bin/true
  assert_matches "$output" "does not match the executable /bin/true"
  # Of the same size, but without the calls that count.
  objcopy --dump-section .text=code profiled
  tr '\377\350' '\220\220' <code >changed
  objcopy --update-section .text=changed profiled other
  run -2 "$QUERN" report gmon.out --exe other
  assert_matches "$output" "does not match .*counts calls at"
}

@test "a file cut short gives what it holds, and a damaged one its fault" {
  head -c -3 made.out >cut.out
  report cut.out
  assert_calls descend 1
  assert_matches "$(jq .warnings report.json)" "cut short"
  run -2 report tag.bad
  assert_matches "$output" "tag.bad.*byte 20.*unknown tag 7"
  run -2 report no-rate.bad
  assert_matches "$output" "rate of 0"
  run -2 report version.bad
  assert_matches "$output" "version 2"
}
