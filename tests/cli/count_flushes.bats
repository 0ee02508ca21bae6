#!/usr/bin/env bats
# No count or open frame is lost when translated code is thrown away.

load helpers

# `rewrite` calls 20,000 versions of two instructions.
assert_every_version_counted() {
  local generated
  generated=$(jq -c '[.functions[] | select(.object | test("generated"))]
                     | [([.[].calls] | add), ([.[].self.Ir] | add)]' report.json)
  assert_equal "$generated" "[20000,40000]" "calls and self cost of generated code"
  assert_calls rewrite 1
  assert_inclusive_between rewrite $(($(figure rewrite self.Ir) + 40000)) "$(total)"
}

# count_ticks SCENARIO: the program says how often it called `tick`, of two instructions.
count_ticks() {
  local ticks
  build_once flushes
  count_ending_with 0 ./flushes "$1" 2>said
  read -r _ ticks <said
  assert_calls tick "$ticks"
  assert_self tick $((2 * ticks))
}

@test "code rewritten many thousands of times" {
  count_scenario flushes alone
  assert_every_version_counted
  assert_inclusive rewrite $(($(figure rewrite self.Ir) + 40000))
  assert_inclusive alone $(($(figure alone self.Ir) + $(figure rewrite inclusive.Ir)))
}

@test "other threads are running, waiting and taking signals meanwhile" {
  count_ticks busy_threads
  assert_every_version_counted
}

@test "a signal handler is open meanwhile" {
  count_scenario flushes in_handler
  assert_every_version_counted
  assert_calls on_request 1
  assert_inclusive_between in_handler "$(figure on_request inclusive.Ir)" "$(total)"
}

@test "a coroutine is switched out meanwhile" {
  count_scenario flushes parked_coroutine
  assert_every_version_counted
  assert_function tick 2 4 4
  assert_inclusive coroutine \
    $(($(figure coroutine self.Ir) + $(figure pause_coroutine inclusive.Ir) + 2))
}

@test "a program patches its own code while threads run beside it" {
  count_ticks live_patch
}
