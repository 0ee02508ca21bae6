#!/usr/bin/env bats
# Generated code gets the names that its runtime logs.

load helpers

count_with_map() {
  build_once jit_logs
  count_ending_with 0 ./jit_logs "$1"
  xargs rm <counted.out
}

@test "two entries of one named range are one function" {
  count_with_map two_entries
  assert_function "outer and inner" 2 4 4
}

@test "a jump into another named range is a call" {
  count_with_map jump
  assert_function adapter 1 1 5
  assert_function method 1 4 4
}

@test "a perf map that is older than the process is ignored" {
  count_with_map stale
  assert_equal "$(figure left_over calls)" "0 functions of that name" "stale"
}

@test "a forked child inherits names, and keeps its own code apart" {
  count_with_map forked
  assert_function inherited 2 2 2
  assert_function in_parent 1 1 1
  assert_function in_child 1 2 2
}

@test "moved code keeps its name, line and bytes" {
  count_scenario jit_logs moved
  assert_function roaming 2 4 4
  assert_equal "$(figure roaming file):$(figure roaming line)" made.js:7 "position"
  assert_matches "$("$QUERN" annotate profile.quern roaming --asm)" ' nop'
}

@test "a jitdump is read up to a record that is too short or too long" {
  count_scenario jit_logs moved 0x7fffffff
  assert_function roaming 2 4 4
  count_scenario jit_logs moved 0
  assert_function roaming 2 4 4
  assert_matches "$(jq .warnings report.json)" "jitdump file is damaged"
}

@test "cheap generated functions past the limit are added together" {
  count_scenario jit_logs many 25000
  assert_function "(other generated code)" 5000 5000 5000
}
