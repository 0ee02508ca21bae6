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

@test "so is the link by any other path, and a parent's" {
  count_scenario transparency executable_by_other_paths
}

@test "the link still leads to a program that is deleted" {
  build_once transparency
  count_ending_with 0 ./transparency deleted_executable
  assert_equal "$(<counted.out)" "$(pwd -P)/transparency (deleted)" "the link"
  assert_calls tick 100
}

@test "/proc/self/maps lists the program's files, stack and heap, and none of the translator's" {
  for flag in -pie -no-pie; do
    build transparency "$flag"
    ./transparency mappings | sort >native.out
    count_ending_with 0 ./transparency mappings
    sort counted.out | diff native.out -
    assert_matches "$(<counted.out)" '1 in \[heap\]'
  done
}

@test "a limit that the program sets on its memory does not count the translator's" {
  build_once transparency
  for option in -v -d; do
    count bash -c "ulimit $option 400000; (ulimit -S $option; ulimit -H $option)
      ./transparency limited_memory; bash -c 'ulimit $option'"
    assert_matches "$(xargs <counted.out)" '100 MiB: yes 600 MiB: no 400000'
    assert_calls tick 100
  done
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

@test "a large library is loaded below 2 GiB, as a small one is" {
  assemble large.so -shared <<'END'
function nothing
  ret
  .data
  .zero 5 << 20
END
  count_ending_with 0 env LD_PRELOAD=./large.so grep -m1 large.so /proc/self/maps
  ((0x$(cut -d- -f1 counted.out) < 1 << 31)) || fail "$(cat counted.out)"
}

@test "the auxiliary vector describes the program" {
  count_scenario transparency auxiliary_vector
}

@test "/proc/self/stat gives the program's range of code" {
  count_scenario transparency code_range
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

@test "the program may map memory where translated code was" {
  for replaces in '' yes; do
    count_scenario transparency fixed_mappings $replaces
    assert_function tick 1000400 2000800 2000800
    assert_calls fixed_mappings 1
  done
}

@test "the program may recurse 100,000 deep" {
  count_scenario transparency deep_recursion
  assert_calls descend 100000
  assert_includes_only descend
}

@test "backtrace sees the program's own frames" {
  count_scenario transparency trace_back
}
