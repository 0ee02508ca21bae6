#!/usr/bin/env bats
# In a program's own functions, each instruction, call and jump has the count that Callgrind gives.

load helpers

# build_and_judge COMPILER SOURCE [FLAG...]: leaves ./program, and Callgrind's profile of it.
# Binding is eager, because Callgrind charges a lazy stub's first call to the resolver.
build_and_judge() {
  "$1" -gdwarf-4 "${@:3}" -c "$PROGRAMS/$2" -o program.o
  "$1" "${@:3}" -Wl,-z,now program.o -o program
  valgrind -q --tool=callgrind --dump-instr=yes --collect-jumps=yes --separate-recs=1 \
    --callgrind-out-file=judge.callgrind ./program >/dev/null
}

assert_matches_callgrind() {
  build_and_judge "$@"
  count ./program
  counts against-callgrind judge.callgrind program program.o
}

@test "C by gcc -O0" {
  assert_matches_callgrind gcc control_flow.c -O0
}

@test "C by gcc -O2" {
  assert_matches_callgrind gcc control_flow.c -O2
}

@test "C by clang -O0" {
  assert_matches_callgrind clang control_flow.c -O0
}

@test "C by clang -O2" {
  assert_matches_callgrind clang control_flow.c -O2
}

@test "C by clang -Os, which makes conditional tail calls" {
  assert_matches_callgrind clang control_flow.c -Os
}

@test "C++ by gcc -O0" {
  assert_matches_callgrind g++ objects.cpp -O0
}

@test "C++ by gcc -O2" {
  assert_matches_callgrind g++ objects.cpp -O2
}

@test "C++ by clang -O2" {
  assert_matches_callgrind clang++ objects.cpp -O2
}

@test "a program at a fixed address" {
  assert_matches_callgrind gcc control_flow.c -O2 -fno-pie -no-pie
}

@test "a program without a PLT" {
  assert_matches_callgrind gcc control_flow.c -O2 -fno-plt
}

@test "a static program" {
  assert_matches_callgrind gcc control_flow.c -O2 -static
}

@test "a static position-independent program" {
  assert_matches_callgrind gcc control_flow.c -O2 -static-pie
}

@test "a stripped program has the counts of the one with symbols" {
  build_and_judge gcc control_flow.c -O2
  mkdir stripped
  strip program -o stripped/program
  count stripped/program
  counts against-callgrind judge.callgrind program program.o
}
