#!/usr/bin/env bats
# Counting only some of a run, and splitting it into parts.

load helpers

# with OPTION...: for the counts that follow.
with() {
  # shellcheck disable=SC2206 # It is a list of words.
  COUNT_OPTIONS=(${QUERN_COUNT_OPTIONS-} "$@")
}

read_part() {
  "$QUERN" report profile.quern --part "$1" --json >report.json
  assert_consistent
}

# assert_ticks_by_part COUNT...
assert_ticks_by_part() {
  local part found=() parts
  parts=$("$QUERN" report profile.quern --by thread --json | jq '[.threads[].part] | max')
  for ((part = 1; part <= parts; part++)); do
    read_part "$part"
    found+=("$(jq '[.functions[] | select(.name == "tick").calls] | add // 0' report.json)")
  done
  assert_equal "${found[*]}" "$*" "ticks in each part"
}

triggers() {
  "$QUERN" report profile.quern --by thread --json | jq --raw-output \
    '[.threads | unique_by(.part)[] | "\(.dump) \(.description | split("Trigger: ")[1])"] | join(", ")'
}

warnings() {
  "$QUERN" report profile.quern --json | jq --raw-output '.warnings[]'
}

count_static() {
  {
    printf '.macro ask number\n.byte 0x0f, 0x1f, 0x80, \\number, 0x51, 0x52, 0x4e\n.endm\n'
    cat
  } | assemble program -nostdlib -static
  count ./program
}

@test "quern.h is plain C and C++, and is empty when disabled" {
  printf '%s\n' '#include "quern.h"' \
    'int main(void) { quern_start(); quern_dump("a"); quern_stop(); return 0; }' >use.c
  local flags=(-I"$QUERN_SOURCE_DIR/include" -Wall -Wextra -pedantic -Werror)
  gcc "${flags[@]}" -std=c89 -masm=intel -c use.c -o c.o
  g++ "${flags[@]}" -std=c++98 -x c++ -c use.c -o cpp.o
  gcc "${flags[@]}" -DQUERN_DISABLE -c use.c -o disabled.o
  assert_equal "$(grep -ao QRN c.o cpp.o disabled.o | uniq -c | xargs)" "3 c.o:QRN 3 cpp.o:QRN" marks
}

@test "a region holds what follows its start, up to and with its stop" {
  with --start-off
  count_static <<'END'
function _start
  call leaf
  call outer
  nop
  ask 2
  call leaf
  exit
function outer
  nop
  ask 1
  call leaf
  ret
function leaf
  nop
  ret
END
  assert_total 6
  assert_function leaf 1 2 2
  assert_function outer 0 2 4
  assert_inclusive _start 6
}

@test "calls that are open across a dump have their share in each part" {
  count_static <<'END'
function _start
  mov $2, %ebx
  call twice
  exit
function twice
  dec %ebx
  jz 1f
  call twice
  ret
1:
  xor %eax, %eax
  ask 6
  ret
END
  assert_total 14
  assert_function twice 2 9 9
  read_part 1
  assert_function twice 2 7 7
  assert_equal "$(figure twice recursive_calls)" 1 "recursive calls"
  assert_inclusive _start 9
  read_part 2
  assert_function twice 0 2 2
  assert_inclusive _start 5
}

@test "--only follows tail calls into and out of a function" {
  with --only chosen
  count_static <<'END'
function _start
  call before
  call after
  call before
  exit
function before
  xor %eax, %eax
  jz chosen
function chosen
  jnz 1f
  jmp after
1:
  ud2
function after
  nop
  ret
END
  assert_total 8
  assert_function chosen 2 4 8
  assert_function after 2 4 4
}

@test "--only with recursion, longjmp, pointers, threads and signal handlers" {
  with --only 'chos?n'
  count_scenario regions ways_out
  assert_calls chosen 8
  assert_calls tick 14
  assert_inclusive chosen "$(total)"
}

@test "--only ends at an exception, and takes demangled names" {
  cat >throws.cpp <<'END'
#include "tick.h"
namespace shop {
__attribute__((noinline)) void pay(int sum) { tick(); if (sum) throw sum; }
}
int main(int count, char **) {
  try { shop::pay(count); } catch (int) { tick(); }
  tick();
}
END
  g++ -O1 -I"$PROGRAMS" throws.cpp -o throws
  with --only 'shop::*'
  count ./throws
  assert_calls tick 1
  assert_inclusive shop::pay "$(total)"
}

@test "--only a library's function, through the PLT" {
  with --only getppid
  count_scenario regions system_calls
  assert_function getppid 7 "$(total)" "$(total)"
}

@test "a coroutine takes its region with it" {
  with --only coroutine
  count_scenario regions switched_out
  assert_calls tick 2
}

@test "threads and children started inside a region count only on request" {
  with --start-off
  count_scenario regions spawning
  assert_calls tick 1
  with --start-off --include-spawned
  count_scenario regions spawning
  assert_calls tick 1111
  with --only spawner
  count_scenario regions spawning
  assert_calls tick 1
  with --only spawner --include-spawned
  count_scenario regions spawning
  assert_calls tick 1111
}

@test "starting and stopping every thread" {
  with --start-off
  count_scenario regions pool
  assert_calls tick 10
}

@test "simulation starts with the region" {
  with --cache --branch --only ticks
  count_scenario regions thousand_ticks
  # Each tick returns, and is called.
  assert_equal "$(figure tick self.Dr)" 1000 "reads"
  with --cache --start-off
  count_scenario regions pool
  assert_equal "$(figure tick self.Dr)" 10 "reads"
}

@test "a zero forgets ended threads too, and dumps are named parts" {
  count_scenario regions dumps
  assert_equal "$(triggers)" "1 Client Request: first, 2 Client Request, 3 Program termination" parts
  assert_ticks_by_part 1 10 100
  assert_matches "$("$QUERN" report profile.quern --by thread)" 'part 1 \(first\)'
}

@test "dumps lose nothing of running threads" {
  build_once regions
  count_ending_with 0 ./regions dumps_beside_threads
  assert_function tick "$(<counted.out)" $((2 * $(<counted.out))) $((2 * $(<counted.out)))
  assert_includes_only spin tick
  [[ $(warnings) != *stopped* ]] || fail "$(warnings)"
}

@test "dumps and zeroes at functions" {
  with --dump-before chosen --dump-after chosen
  count_scenario regions ways_out
  assert_matches "$(triggers)" '^1 --dump-before=chosen, 2 --dump-after=chosen, 3 '
  assert_ticks_by_part 1000 6 1000 2 1000 2 1000 2 1000 2 1000
  read_part 2
  assert_calls chosen 3
  assert_inclusive chosen "$(total)"
  with --zero-before chosen
  count_scenario regions ways_out
  assert_calls tick 1002
  assert_calls chosen 1
}

@test "a skipped function's cost and calls become its caller's" {
  with --skip middle
  count_static <<'END'
function _start
  call middle
  exit
function middle
  nop
  call leaf
  ret
function leaf
  ret
END
  assert_function _start 0 7 8
  assert_edge _start leaf 1 1
  assert_calls middle "0 functions of that name"
}

@test "a pattern that matches nothing says why" {
  build_once regions
  "$QUERN" count -q -o profile.quern --only ask_ofen --dump-after melted -- ./regions system_calls
  assert_matches "$(warnings)" "'ask_ofen' matches no function; did you mean 'ask_often'"
  assert_matches "$(warnings)" "'melted' matches only inlined code"
  assert_matches "$(warnings)" "nothing was collected"
}

@test "system calls are counted and timed where they are made" {
  with --syscalls
  count_scenario regions system_calls
  assert_equal "$(figure getppid self.sysCount)" 7 "own calls"
  assert_equal "$(figure ask_often inclusive.sysCount)" 7 "calls beneath"
  assert_equal "$(figure system_calls inclusive.sysCount)" 8 "all calls"
  (($(figure doze inclusive.sysTime) >= 20000000))
  (($(figure doze inclusive.sysCpuTime) < $(figure doze inclusive.sysTime)))
}

@test "a stand-in toggles, zeroes and stops as Callgrind does" {
  cat >requests.c <<'END'
#include "tick.h"
#include <valgrind/callgrind.h>
__attribute__((noipa)) void toggled_inner(void) { tick_times(1); }
__attribute__((noipa)) void toggled(void) { tick_times(2); toggled_inner(); tick_times(4); }
int main(void) {
  CALLGRIND_TOGGLE_COLLECT;
  tick_times(8);
  CALLGRIND_ZERO_STATS;
  CALLGRIND_START_INSTRUMENTATION;
  tick_times(16);
  CALLGRIND_STOP_INSTRUMENTATION;
  tick_times(32);
  CALLGRIND_START_INSTRUMENTATION;
  tick_times(64);
  toggled();
}
END
  gcc -O1 -I"$PROGRAMS" requests.c -o requests
  local options=(-q --tool=callgrind --compress-strings=no --toggle-collect='toggled*') expected
  valgrind "${options[@]}" --callgrind-out-file=theirs ./requests
  "$QUERN" valgrind "${options[@]}" --callgrind-out-file=ours ./requests
  # Read here, since after a zero and a stop Callgrind gives calls costs below zero.
  expected=$(awk '/^fn=/ { name = $0 } name == "fn=tick" && /^[0-9+*-]/ { sum += $2 }
                  END { print sum }' theirs)
  assert_equal "$expected" $((2 * (16 + 2 + 4))) "Callgrind's cost"
  "$QUERN" report ours --json >report.json
  assert_self tick "$expected"
}

# start_counting SCENARIO: sets `recorder` and `program`, with pipes to the program.
start_counting() {
  build_once regions
  mkfifo in out
  "$QUERN" count -q -o profile.quern "${COUNT_OPTIONS[@]}" -- ./regions "$1" <in >out 3>&- &
  recorder=$!
  exec {to_program}>in {from_program}<out
  program=
  hear program
}

hear() {
  read -r -t "$HANG_LIMIT_S" -u "$from_program" "$1"
}

have_ticks() {
  echo "$1" >&"$to_program"
  hear program
}

finish_counting() {
  exec {to_program}>&-
  wait "$recorder"
  recorder=
  read_profile
}

teardown() {
  [[ -z ${recorder-} ]] || kill -KILL "$recorder" "$program"
}

@test "quern control steers a waiting program, and does not interrupt it" {
  with --start-off
  start_counting obedient
  have_ticks 1
  "$QUERN" control "$recorder" on
  have_ticks 2
  "$QUERN" control "$program" zero
  have_ticks 4
  "$QUERN" control "$program" dump four
  have_ticks 8
  "$QUERN" control "$program" off
  have_ticks 16
  "$QUERN" control "$recorder" dump
  "$QUERN" control "$program" on
  have_ticks 32
  finish_counting
  assert_equal "$(triggers)" "1 dump four, 2 dump, 3 Program termination" parts
  assert_ticks_by_part 4 8 32
}

@test "quern control dumps busy threads, and loses nothing" {
  local ticks
  start_counting busy
  for _ in 1 2 3 4 5; do
    "$QUERN" control "$program" dump
  done
  kill "$program"
  hear ticks
  finish_counting
  assert_calls tick "$ticks"
  assert_self tick $((2 * ticks))
  assert_matches "$(triggers)" "5 dump, 6 Program termination"
}

@test "quern control starts the simulation of busy threads" {
  with --cache --start-off
  start_counting busy
  "$QUERN" control "$program" on
  kill -USR1 "$program"
  hear _
  kill "$program"
  hear _
  finish_counting
  # Each tick reads once. Each of the two threads may have been switched on within one.
  local unread=$(($(figure tick self.Ir) - 2 * $(figure tick self.Dr)))
  ((unread >= -2 && unread <= 0)) || fail "$unread instructions of tick have no read"
}

@test "quern control names what is wrong" {
  run -2 "$QUERN" control $$ dump
  assert_matches "$output" "neither .quern count. nor a program that it runs"
  run -2 "$QUERN" control 2147483647 dump
  assert_matches "$output" "there is no process"
  run -2 "$QUERN" control $$ flush
  assert_matches "$output" "dump, zero, on or off"
  run -2 "$QUERN" control dump $$
  assert_matches "$output" "not a process id"
}
