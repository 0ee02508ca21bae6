#!/usr/bin/env bats
# Each source of drift repeats under --repeatable, and is first shown to differ natively.
# Each test has options of its own.
# shellcheck disable=SC2030,SC2031

load helpers

COUNT_OPTIONS+=(--repeatable)

# Leaves the run's output and every function's cost in the file $1.
record() {
  count_ending_with 0 "${@:2}"
  jq --compact-output '.functions[] | [.name, .calls, .self]' report.json | cat counted.out - >"$1"
}

# The second run is from another folder.
assert_repeats() {
  record first "$@"
  mkdir -p a-folder-with-a-longer-name
  (cd a-folder-with-a-longer-name && record ../second "$@")
  diff first second
}

assert_scenario_repeats() {
  build_once repeatable
  assert_repeats "$PWD/repeatable" "$@"
}

assert_each_line_differs_natively() {
  "$@" >native-1.out
  "$@" >native-2.out
  assert_equal "$(sort native-1.out native-2.out | uniq --repeated)" "" "lines that repeat natively"
}

caveats() {
  jq --raw-output '.warnings[] | select(test("may not repeat") and (test("baseline") | not))' report.json
}

assert_no_caveat() {
  assert_equal "$(caveats)" "" "warnings"
}

@test "addresses repeat with the kernel's randomisation left on" {
  assert_scenario_repeats addresses and-reuse
  assert_no_caveat
  if [[ $(</proc/sys/kernel/randomize_va_space) != 0 && $(</proc/self/personality) == 00000000 ]]; then
    [[ $(./repeatable addresses) != "$(./repeatable addresses)" ]]
  fi
  build repeatable -static
  assert_repeats "$PWD/repeatable" addresses and-reuse
}

@test "neither the environment nor the program's path changes a C program's addresses or count" {
  build_once repeatable
  record first ./repeatable addresses
  mkdir somewhat-longer && cp repeatable somewhat-longer/
  MORE=$(printf '%5000s' '') AND_MORE=1 record second somewhat-longer/repeatable addresses
  diff first second

  local COUNT_OPTIONS=()
  record first ./repeatable own_signal
  AND_MORE=1 record second ./repeatable own_signal
  run -1 cmp first second
}

@test "the first stack has its usual bounds, with or without a limit" {
  assert_scenario_repeats stack_bounds
  ulimit -s "$(ulimit -Hs)"
  assert_scenario_repeats stack_bounds
}

@test "the program gets its variables, the loader's among them, but not the shell's notes" {
  local tunables=glibc.malloc.perturb=1:glibc.malloc.arena_max=2
  env -i ZEBRA='a b' PWD=/ OLDPWD=/ SHLVL=3 _=x GLIBC_TUNABLES=$tunables APPLE= LD_DEBUG=statistics \
    LD_DEBUG_OUTPUT=loader "$QUERN" count -q --repeatable -o profile.quern /usr/bin/env >counted.out
  diff - counted.out <<END
APPLE=
GLIBC_TUNABLES=$tunables
LD_DEBUG=statistics
LD_DEBUG_OUTPUT=loader
ZEBRA=a b
END
  # quern's own loader wrote the other.
  assert_equal "$(find . -name 'loader.*' | wc -l)" 2 "files that loaders wrote"
  # shellcheck disable=SC2016
  count make --silent --file=/dev/null --eval='all:; @echo $(PWD)'
}

@test "random numbers repeat by every way of getting them, and no two are alike" {
  assert_scenario_repeats random_numbers
  assert_no_caveat
  assert_equal "$(cut -d' ' -f2 counted.out | sort -u | wc -l)" 11 "different numbers"
  assert_each_line_differs_natively ./repeatable random_numbers
}

@test "RDRAND and RDSEED repeat" {
  require_cpu_flag rdseed
  assert_scenario_repeats random_instructions
  assert_each_line_differs_natively ./repeatable random_instructions
}

@test "a thread has random numbers of its own, and marks the profile" {
  build_once repeatable
  count_ending_with 0 ./repeatable random_in_thread
  assert_equal "$(cut -d' ' -f2 counted.out | sort -u | wc -l)" 2 "different numbers"
  assert_matches "$(caveats)" "started threads"
}

@test "no thread sees an earlier time than another has seen" {
  build_once repeatable
  count_ending_with 0 ./repeatable clock_in_threads
}

@test "a second run finds a free name for its temporary file" {
  build_once repeatable
  count_ending_with 0 ./repeatable temporary_file
  count_ending_with 0 ./repeatable temporary_file
  assert_equal "$(find . -name 'file-*' | wc -l)" 2 "files"
}

@test "every clock repeats, from the first of January 2026" {
  assert_scenario_repeats clocks and-slow-ones
  assert_no_caveat
  assert_matches "$(<counted.out)" "^time $(date --utc --date=2026-01-01 +%s)$"
  assert_matches "$(<counted.out)" "^processor 0$"
  assert_each_line_differs_natively ./repeatable clocks
}

@test "time-outs really wait, and the program sees just that much time pass" {
  assert_scenario_repeats time_outs
  assert_no_caveat
  assert_equal "$(wc -l <counted.out)" 12 "waits"
  count_ending_with 0 ./repeatable time_outs really
  count_ending_with 0 ./repeatable interrupted_sleep
}

@test "busy waits end, after as many rounds as a processor would make" {
  assert_scenario_repeats busy_waits
  # In 20 ms: readings of 10 to 100 ns, then rounds of 600,000 instructions at 1 to 6 a ns.
  awk 'NR == 1 { a = $2 } NR == 2 { b = $2 } END { exit !(a > 2e5 && a < 2e6 && b > 33 && b < 200) }' counted.out
  count_ending_with 0 ./repeatable starting_programs
}

@test "a loop that is always woken from outside reaches its deadline, and its pipe marks the profile" {
  build_once repeatable
  count_ending_with 0 ./repeatable fed_from_outside < <(while echo; do sleep 0.01; done)
  assert_matches "$(caveats)" "pipe"
}

@test "the time stamp counter keeps the flags under signals, which mark the profile" {
  build_once repeatable
  count_ending_with 0 ./repeatable counter_under_signals
  assert_matches "$(caveats)" "signal"
  count_ending_with 0 ./repeatable own_signal
  assert_no_caveat
}

@test "children that run at once, polling a child and asking for the process id mark the profile" {
  build_once repeatable
  count_ending_with 0 ./repeatable two_children
  assert_matches "$(caveats)" "child processes"
  count_ending_with 0 ./repeatable polled_child
  assert_matches "$(caveats)" "still running"
  count_ending_with 0 ./repeatable process_id
  assert_matches "$(caveats)" "process id"
}

@test "the processor is the baseline, whatever the real one is" {
  require_cpu_flag avx2
  require_cpu_flag xsavec
  build_once repeatable
  count_ending_with 0 ./repeatable processor
  diff - counted.out <<END
avx2 1
avx512f 0
skylake 1
caches 32768 8388608
auxv 0 3632
END
}

@test "a program that is marked as needing AVX-512 gets it" {
  require_cpu_flag avx512vl
  gcc -x c - -Wl,-z,x86-64-v4 -o program <<<'int main() { return !__builtin_cpu_supports("avx512f"); }'
  count ./program
}

@test "the instructions that are answered count once each" {
  require_cpu_flag rdrand
  assemble program -nostdlib -static <<'END'
function _start
  mov $300000, %r12d
1:
  rdtsc
  rdtscp
  dec %r12d
  jnz 1b
  xor %eax, %eax
  cpuid
  xor %ecx, %ecx
  xgetbv
  rdrand %eax
  exit
END
  count ./program
  assert_total $((1 + 4 * 300000 + 8))
}

@test "misses repeat, in caches of a fixed size" {
  COUNT_OPTIONS+=(--cache --branch)
  assert_scenario_repeats addresses
  assert_matches "$(jq --raw-output '.events[] | select(.name == "DLmr").description' report.json)" \
    "8388608 bytes, 16 ways"
}

@test "the profile says whether it was made with --repeatable" {
  count true
  assert_equal "$(jq .repeatable report.json)" true "with the flag"
  local COUNT_OPTIONS=()
  count true
  assert_equal "$(jq .repeatable report.json)" false "without it"
}

@test "Python repeats: its hashes, random and time" {
  local script='import random, time
print(hash("quern"), random.random(), time.time(), list({str(i) for i in range(20)}), sep="\n")'
  unset PYTHONHASHSEED
  assert_each_line_differs_natively /usr/bin/python3 -ISc "$script"
  assert_repeats /usr/bin/python3 -ISc "$script"
  assert_no_caveat
}

@test "the profiles that earlier runs left do not change what a script's imports cost" {
  local first
  echo 'import colorsys' >script.py
  count_script() {
    "$QUERN" count -q --repeatable /usr/bin/python3 -BS script.py 2>/dev/null
    "$QUERN" report --json | jq '.events[0].total'
  }
  first=$(count_script)
  ((first > 0))
  assert_equal "$(count_script)" "$first" "the second count"
}

@test "only profiles are hidden, and only in the output's folder" {
  mkdir -p out/folder.quern other
  # The profiles fill several batches of a listing.
  touch out/{1..3000}.quern out/{a,quern,z.quern.txt} other/kept.quern
  run -0 "$QUERN" count -q --repeatable -o out/new.quern env LC_ALL=C ls other out
  assert_equal "${lines[*]}" "other: kept.quern out: a folder.quern quern z.quern.txt" "names"
}

@test "Perl repeats: its hashes and rand" {
  # shellcheck disable=SC2016
  local script='my %h = map { $_ => 1 } 1 .. 500; print join(",", keys %h), "\n", rand(), "\n"'
  unset PERL_HASH_SEED
  assert_each_line_differs_natively perl -e "$script"
  assert_repeats perl -e "$script"
  assert_no_caveat
}
