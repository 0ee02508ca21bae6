#!/usr/bin/env bats
# What a program can learn of itself is what it learns natively: `count` compares the two outputs.

load helpers

# assert_same_in_setting SCENARIO COMMAND...: the command sets something up, and runs its arguments.
assert_same_in_setting() {
  build_once transparency
  "${@:2}" ./transparency "$1" >native.out
  bounded "${@:2}" "$QUERN" count -q -o profile.quern -- ./transparency "$1" >counted.out
  diff --text native.out counted.out
  read_profile
}

@test "/proc/self/exe is the program" {
  count_scenario transparency executable
}

@test "the command line and name in /proc are the program's" {
  count_scenario transparency command_line '' 'two words'
}

@test "the environment is the program's, the loader's variables included" {
  assert_same_in_setting environment env -i A=1 LD_BIND_NOW=1 LD_LIBRARY_PATH=/nowhere
}

@test "a library that the program preloads is not loaded into the translator" {
  assemble announce.so -shared <<'END'
function announce
  lea .Ltext(%rip), %rdi
  jmp puts@PLT
.Ltext: .asciz "loaded"
  .section .init_array
  .quad announce
END
  count env LD_PRELOAD=./announce.so echo hello
  assert_calls announce 1
}

@test "the auxiliary vector describes the program" {
  count_scenario transparency auxiliary_vector
}

@test "no descriptor is taken or shown" {
  count_scenario transparency descriptors
}

@test "limits, and blocked and ignored signals, are inherited" {
  # A sanitized recorder would otherwise catch the signal that it should pass on as ignored.
  ASAN_OPTIONS=handle_segv=0 assert_same_in_setting inheritance \
    prlimit --nofile=200 --stack=1000000 env --ignore-signal=INT,SEGV --block-signal=USR1,BUS
}

@test "the program may close every descriptor" {
  count_scenario transparency close_everything
  assert_calls tick 100
  assert_matches "$(jq -r '.functions[].name' report.json)" cbrt
}

@test "the program may make thirty thousand mappings" {
  count_scenario transparency many_mappings
  assert_calls tick 100
}

@test "the program may recurse 100,000 deep" {
  count_scenario transparency deep_recursion
  assert_calls descend 100000
  assert_includes_only descend
}

@test "backtrace sees the program's own frames" {
  count_scenario transparency trace_back
}
