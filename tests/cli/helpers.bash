# shellcheck shell=bash
# For the tests of `quern count`. Each test works in a folder of its own, where counting leaves
# profile.quern, its report in report.json, and what the program printed in counted.out.

bats_require_minimum_version 1.5.0

PROGRAMS=$QUERN_SOURCE_DIR/tests/programs
SUPPORT=$QUERN_SOURCE_DIR/tests/cli/support
# Ends a hang, so that the other tests still run. No test comes near it.
HANG_LIMIT_S=120
# What the helpers below pass to `quern count`, unless a file or a test sets its own.
read -ra COUNT_OPTIONS <<<"${QUERN_COUNT_OPTIONS-}"

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  ulimit -c 0
}

fail() {
  printf '%s\n' "$@" >&2
  return 1
}

# assert_equal ACTUAL EXPECTED WHAT
assert_equal() {
  [[ $1 == "$2" ]] || fail "$3: expected $2, but got $1"
}

# assert_matches TEXT REGEX: regardless of case.
assert_matches() {
  grep -Eiq -- "$2" <<<"$1" || fail "expected to find /$2/ in:" "$1"
}

require_cpu_flag() {
  grep -qw "$1" /proc/cpuinfo || skip "the processor lacks $1"
}

support() {
  /usr/bin/python3 -B "$SUPPORT/$1.py" "${@:2}"
}

bounded() {
  timeout --kill-after=5 "$HANG_LIMIT_S" "$@"
}

# Building

# build NAME [FLAG...]: compiles a program of tests/programs into ./NAME, with $COMPILER if set.
build() {
  local source=$PROGRAMS/$1.c compiler=gcc
  [[ -e $source ]] || source=$PROGRAMS/$1.cpp compiler=g++
  "${COMPILER:-$compiler}" -g -O1 -D_GNU_SOURCE -pthread "$source" -o "$1" -lm "${@:2}"
}

build_once() {
  [[ -e $BATS_FILE_TMPDIR/$1 ]] || (cd "$BATS_FILE_TMPDIR" && build "$1")
  cp "$BATS_FILE_TMPDIR/$1" .
}

# assemble OUTPUT [FLAG...]: builds the assembly on standard input, with the macros of prelude.s.
assemble() {
  { cat "$PROGRAMS/prelude.s" - && echo end_function; } >"$1.s"
  gcc "$1.s" -o "$1" "${@:2}"
}

# Counting

# What holds for every profile. jq is slow to start, so this run also lists the usual figures.
assert_consistent() {
  jq --raw-output '
    (.functions[] | ["figures", .name, .calls, .self.Ir, .inclusive.Ir] | map(tostring) | @tsv),
    (select(.events[0].total <= 0) | "the total is \(.events[0].total)"),
    (.events[] as {name: $event, $total}
     | ([.functions[].self[$event]] | add) as $sum
     | (select($sum != $total) | "self costs add up to \($sum) \($event), not \($total)"),
       (.functions[] | [.self[$event], .inclusive[$event]] as [$self, $inclusive]
        | select($self < 0 or $inclusive < $self or $inclusive > $total)
        | "\(.name) has self \($self) and inclusive \($inclusive) of \($total) \($event)")),
    (.functions[] | select(.name | test("\u0027[0-9]+$|<cycle|@plt|[.]cold$"))
     | "\(.name) should not be a function")' report.json >figures.tsv
  [[ -s report.json ]] && ! grep --text --invert-match ^figures figures.tsv >&2
}

# With --stacks: in every event, the paths that end in a function add up to its self cost.
assert_paths_agree() {
  local event
  ! grep 'call paths of about' report.json || fail "some paths are estimates"
  for event in $(jq --raw-output '.events[] | select(.formula | not).name' report.json); do
    "$QUERN" convert profile.quern --to folded --event "$event" -o profile.folded
    support paths against-report report.json "$event" <profile.folded
  done
}

read_profile() {
  rm -f profile.callgrind
  "$QUERN" report profile.quern --json >report.json
  assert_consistent
}

# count_ending_with STATUS COMMAND...
count_ending_with() {
  local status=0
  rm -f profile.quern
  bounded "$QUERN" count -q -o profile.quern "${COUNT_OPTIONS[@]}" -- "${@:2}" >counted.out || status=$?
  assert_equal "$status" "$1" "exit status under quern"
  read_profile
  [[ " ${COUNT_OPTIONS[*]} " != *" --stacks "* ]] || assert_paths_agree
}

# count COMMAND...: the command must succeed, and print what it does natively.
count() {
  bounded "$@" >native.out
  count_ending_with 0 "$@"
  cmp native.out counted.out || fail "$(diff native.out counted.out | head -n 20)"
}

# count_program NAME [ARGUMENT...]
count_program() {
  build "$1"
  count "./$1" "${@:2}"
}

# count_scenario NAME SCENARIO: for a program made with scenario.h, which is built once for a file.
count_scenario() {
  build_once "$1"
  count "./$1" "${@:2}"
}

# count_assembly [FLAG...]: counts the static program on standard input, and checks the count of each
# of its instructions against single-stepping.
count_assembly() {
  assemble program -nostdlib "${@:--static}"
  count ./program
  assert_matches_single_stepping ./program
}

# The same at a low address, at one of our choosing, and out of reach of the translated code.
count_assembly_low_and_high() {
  local source
  source=$(cat)
  count_assembly -static <<<"$source"
  count_assembly -static-pie <<<"$source"
  count_assembly -static -Wl,-Ttext-segment=0x200000000000 <<<"$source"
}

# Reading the profile

counts() {
  [[ -e profile.callgrind ]] || "$QUERN" convert profile.quern --to callgrind -o profile.callgrind
  support counts profile.callgrind "$@"
}

total() {
  jq '.events[] | select(.name == "Ir").total' report.json
}

# figure FUNCTION FIELD, such as calls or self.Ir
figure() {
  local -A columns=([calls]=3 [self.Ir]=4 [inclusive.Ir]=5)
  if [[ ${columns[$2]-} && figures.tsv -nt report.json ]]; then
    NAME=$1 awk -F '\t' -v column="${columns[$2]}" '$2 "" == ENVIRON["NAME"] { count++; found = $column }
      END { print count == 1 ? found : count + 0 " functions of that name" }' figures.tsv
    return
  fi
  jq --raw-output --arg name "$1" "[.functions[] | select(.name == \$name)]
    | if length == 1 then .[0].$2 else \"\(length) functions of that name\" end" report.json
}

assert_total() {
  assert_equal "$(total)" "$1" "total"
}

assert_calls() {
  assert_equal "$(figure "$1" calls)" "$2" "calls of $1"
}

assert_self() {
  assert_equal "$(figure "$1" self.Ir)" "$2" "self cost of $1"
}

assert_inclusive() {
  assert_equal "$(figure "$1" inclusive.Ir)" "$2" "inclusive cost of $1"
}

# assert_function NAME CALLS SELF INCLUSIVE
assert_function() {
  assert_calls "$1" "$2"
  assert_self "$1" "$3"
  assert_inclusive "$1" "$4"
}

# assert_inclusive_between FUNCTION LOWEST HIGHEST
assert_inclusive_between() {
  local cost
  cost=$(figure "$1" inclusive.Ir)
  (($2 <= cost && cost <= $3)) || fail "inclusive cost of $1: expected $2 to $3, but got $cost"
}

# assert_includes_only FUNCTION CALLEE...: its inclusive cost is its own and the callees' self cost.
assert_includes_only() {
  local name sum=0
  for name; do
    sum=$((sum + $(figure "$name" self.Ir)))
  done
  assert_inclusive "$1" "$sum"
}

# assert_edge CALLER CALLEE CALLS [INCLUSIVE]
assert_edge() {
  local calls cost
  read -r calls cost <<<"$(counts edge "$1" "$2")"
  assert_equal "$calls" "$3" "calls from $1 to $2"
  assert_equal "$cost" "${4-$cost}" "cost of the calls from $1 to $2"
}

# assert_jumps FUNCTION TAKEN/EXECUTED...: its conditional jumps that were taken, in order.
assert_jumps() {
  assert_equal "$(counts jumps "$1")" "${*:2}" "jumps in $1"
}

# assert_matches_single_stepping PROGRAM [STATUS]
assert_matches_single_stepping() {
  local stepper=$BATS_FILE_TMPDIR/single_step status=0
  [[ -e $stepper ]] || gcc -O1 "$PROGRAMS/single_step.c" -o "$stepper"
  bounded "$stepper" steps.txt "$1" >stepped.out || status=$?
  assert_equal "$status" "${2-0}" "exit status when single-stepped"
  counts against-steps steps.txt
}
