#!/usr/bin/env bats
# Each rule finds the line and the cause in its slow example, and nothing in the cure. The counts in
# the evidence are worked out from the examples' constants.
# shellcheck disable=SC2034,SC2154 # helpers.bash reads COUNT_OPTIONS, and bats sets $stderr

load helpers
load findings

# count_example FILE [FLAG...]: builds it with $COMPILER if that is set.
count_example() {
  local compiler=gcc
  [[ $1 == *.c ]] || compiler=g++
  "${COMPILER:-$compiler}" -O2 -g "$EXAMPLES/$1" -o example "${@:2}"
  count ./example
}

# assert_found_and_cured NAME.EXTENSION KIND TEXT FUNCTION EVIDENCE
assert_found_and_cured() {
  count_example "${1/./_slow.}"
  assert_finding "$2" "$EXAMPLES/${1/./_slow.}" "$3" "$4"
  assert_evidence "$5"
  mv counted.out slow.out
  count_example "${1/./_fast.}"
  cmp slow.out counted.out
  assert_no_findings
}

count_pattern() {
  build_once patterns
  count ./patterns "$1"
}

@test "allocation in a loop" {
  assert_found_and_cured words.c allocation 'malloc(strlen' main 'words_slow.c:18, .* 100,000 allocations'
}

@test "copying in a loop, although a string instruction counts once" {
  assert_found_and_cured prices.cpp copying 'total += price_of' main '100,000 copies'
}

@test "a container that regrows" {
  # 90,000 vectors grow from 1 to 2, 4 and 8.
  assert_found_and_cured digits.cpp regrowth 'digits.push_back' is_palindrome '270,000 times'
}

@test "strided access" {
  COUNT_OPTIONS=(--cache '--D1=32768,8,64' '--LL=1048576,16,64')
  assert_found_and_cured grid.c scattered-access 'row * column;' main '1,048,576 accesses .* 100% miss.* 8 bytes'
}

@test "an unpredictable branch" {
  COUNT_OPTIONS=(--branch)
  assert_found_and_cured filter.c unpredictable-branch 'if (readings[i]' keep_high '(4|5)[0-9]% of 1,000,000 jumps'
}

@test "a scalar floating-point loop" {
  assert_found_and_cured dot.c scalar-float 'sum += left' dot 'the loop at dot_slow.c:11,'
}

@test "hot division" {
  assert_found_and_cured ring.c division '% size' main 'integer division .* 1,000,000 in all'
}

@test "exceptions as control flow" {
  # 13 of the text's 16 bytes are no digits.
  assert_found_and_cured fields.cpp exceptions 'throw NotADigit' digit_value '^3,250 exceptions'
}

@test "a build without optimisation, by either compiler, and not a mere frame pointer" {
  for COMPILER in gcc clang; do
    count_example checksum.c -O0
    assert_finding unoptimised "$EXAMPLES/checksum.c" 'static unsigned checksum' checksum
    count_example checksum.c -O1 -fno-omit-frame-pointer -fno-inline
    assert_no_findings
  done
}

@test "volatile variables do not make an optimised build look unoptimised" {
  build patterns -O2 -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer
  count ./patterns volatile_locals
  assert_no_findings
}

@test "start-up that is mostly dynamic linking" {
  count_example greeting.cpp
  assert_finding dynamic-linking "$EXAMPLES/greeting.cpp" 'int main' main
  count_example greeting.cpp -static
  assert_no_findings
}

@test "names alone, one large block and short copies are no findings" {
  for pattern in own_names one_block short_copies; do
    count_pattern "$pattern"
    assert_no_findings
  done
}

@test "a walk through records is scattered only if it leaves most of each unread" {
  COUNT_OPTIONS=(--cache '--D1=32768,8,64' '--LL=1048576,16,64')
  for pattern in whole_records records_by_call; do
    count_pattern "$pattern"
    assert_no_findings
  done
  count_pattern one_field
  assert_finding scattered-access "$PROGRAMS/patterns.c" '~records[i]' one_field
}

@test "realloc is regrowth only where there was a block" {
  count_pattern grow_by_one
  assert_finding regrowth "$PROGRAMS/patterns.c" 'realloc(items' grow_by_one
  assert_evidence ' 19,999 times'
  count_pattern realloc_nothing
  assert_finding allocation "$PROGRAMS/patterns.c" 'realloc(nothing' realloc_nothing
}

@test "the bytes of a string copy are counted in each thread, and follow the choice of threads" {
  count_pattern copy_in_thread
  assert_finding copying "$PROGRAMS/patterns.c" 'rep movsq' copy_words
  assert_evidence '2,000 copies.* 4,096 bytes for each'
  "$QUERN" report profile.quern --json --thread 1 >report.json
  assert_no_findings
}

@test "the summary, the report and JSON tell the same finding, whatever is hidden" {
  local headline='Finding 1\. Allocation dominates a loop at words_slow\.c:20 in main: [0-9]+% of all instructions'
  gcc -O2 -g "$EXAMPLES/words_slow.c" -o words
  run --separate-stderr -0 "$QUERN" count -o profile.quern ./words
  assert_matches "$stderr" "$headline"
  run -0 "$QUERN" report profile.quern --hide-system
  assert_matches "$output" "$headline"
  assert_matches "$output" '20 +char \*copy = malloc'
  assert_matches "$output" 'Remedy: Allocate once'

  read_profile
  jq --exit-status '
    ([.functions[] | select(.name == "malloc" or .name == "free").inclusive.Ir] | add) as $cost
    | .events[0].total as $total | .findings[0]
    | .evidence as $evidence | .remedy as $remedy
    | (.share - $cost / $total | fabs) < 0.001 and .share_of == "instructions" and (.estimated | not)
      and (.text | contains("words_slow.c:20") and contains($evidence) and contains($remedy))' report.json
  "$QUERN" report profile.quern --json --no-findings >report.json
  assert_no_findings
}

@test "a Callgrind file has findings too, with or without jumps" {
  count_example words_slow.c
  "$QUERN" convert profile.quern --to callgrind -o words.callgrind
  "$QUERN" report words.callgrind --json >report.json
  assert_finding allocation "$EXAMPLES/words_slow.c" 'malloc(strlen' main
  valgrind -q --tool=callgrind --callgrind-out-file=plain.callgrind ./example
  "$QUERN" report plain.callgrind --json >report.json
  assert_finding allocation "$EXAMPLES/words_slow.c" 'malloc(strlen' main
}

@test "a libc without debug data still has its memcpy named" {
  mkdir -p lib/gcc
  objcopy -R .gnu_debuglink -R .note.gnu.build-id "$(gcc -print-file-name=libc.so.6)" lib/gcc/libc.so.6
  build patterns -Wl,-rpath,"$PWD/lib/gcc"
  count ./patterns shift_down
  assert_finding copying "$PROGRAMS/patterns.c" 'memmove(from' shift_down
  assert_matches "$(jq --raw-output 'first(.functions[] | select(.object // "" | test("libc"))).name' \
    report.json)" '^mem(cpy|move)$'
}

@test "nothing is said of code that is not the user's" {
  # Nearly all of this is gawk's or mawk's own arithmetic and allocation.
  count awk 'BEGIN { for (i = 0; i < 50000; i++) text = (i % 7) "-" i }'
  assert_no_findings
}
