#!/usr/bin/env bats
# Compiled programs, whose call counts follow from their source. `tick` costs 2 a call.

load helpers

@test "mutual recursion is counted once" {
  count_program mutual_recursion 501
  assert_calls even 251
  assert_calls odd 251
  assert_includes_only even odd
}

@test "mutual recursion by tail calls is counted once" {
  build mutual_recursion -O2
  count ./mutual_recursion 5000001
  assert_calls even 2500001
  assert_calls odd 2500001
  assert_includes_only even odd
}

@test "callbacks are called by the library, beneath the function that passed them" {
  count_program callbacks
  assert_calls compare "$(<native.out)"
  assert_includes_only compare tick
  assert_edge sort_numbers compare 0
  assert_calls before_main 1
  assert_calls after_main 1
  (($(figure sort_numbers inclusive.Ir) > $(figure compare inclusive.Ir)))
}

assert_frames_closed() {
  assert_calls catcher 100
  assert_calls descend 500
  assert_calls leave 100
  assert_edge main 'afterwards()' 100
  assert_includes_only afterwards tick
  # Had the frames stayed open, they would hold the catcher's spinning too.
  (($(figure descend inclusive.Ir) < $(figure catcher self.Ir) / 10))
  (($(figure descend inclusive.Ir) >= $(figure descend self.Ir) + $(figure leave inclusive.Ir)))
}

@test "an exception closes the frames that it leaves" {
  count_program unwinding throw
  assert_frames_closed
  assert_calls guarded 100
  assert_edge 'guarded()' 'Guard::~Guard()' 100
}

@test "an exception closes frames when it lands in a cold part" {
  build unwinding -O2
  nm unwinding | grep -q 'catcher.*\.cold'
  count ./unwinding throw
  assert_frames_closed
  assert_calls guarded 100
}

@test "an exception closes frames in a static program" {
  build unwinding -O2 -static
  count ./unwinding throw
  assert_frames_closed
}

@test "longjmp closes the frames that it leaves" {
  count_program unwinding longjmp
  assert_frames_closed
}

@test "libraries loaded one after another at one address keep their own code and counts" {
  assemble one.so -shared <<'END'
function one
  mov $1, %eax
  ret
END
  assemble two.so -shared <<'END'
function two
  nop
  mov $2, %eax
  ret
END
  count_program reload ./one.so one ./two.so two ./one.so one
  assert_function one 20 40 40
  assert_function two 10 30 30
  assert_edge main one 20 40
  assert_edge main two 10 30
}

@test "the vDSO runs, and is counted" {
  grep -q vdso /proc/self/maps || skip "the kernel maps no vDSO"
  count_program clock
  assert_equal "$(jq 'any(.functions[]; (.object // "" | test("vdso")) and .calls == 1000)' \
    report.json)" true "a function of the vDSO with 1000 calls"
}

@test "the heap grows and shrinks" {
  for kind in -pie -no-pie -static -static-pie; do
    build heap "$kind"
    count ./heap
  done
}

@test "a script runs under its interpreter, with the argument of its first line" {
  printf '#!%s  one argument \n' "$(type -P echo)" >script
  chmod +x script
  count ./script last
  assert_equal "$(<counted.out)" "one argument ./script last" "output"
}

@test "a script's interpreter is what gets counted, though it be a script itself" {
  printf '#!%s\n' "$(type -P echo)" >inner
  printf '#!%s/inner\n' "$PWD" >outer
  chmod +x inner outer
  count ./outer
  assert_matches "$(jq -r '.functions[].object' report.json)" '(^|/)echo$'
}

@test "a script with no first line for it runs under /bin/sh" {
  # shellcheck disable=SC2016
  echo 'echo "$0" "$@"' >script
  chmod +x script
  count ./script one 'two words'
  assert_equal "$(<counted.out)" "./script one two words" "output"
}

@test "a program is found on the PATH" {
  build mutual_recursion
  mkdir elsewhere
  mv mutual_recursion elsewhere
  PATH=$PWD/elsewhere:$PATH count mutual_recursion 9
  assert_calls odd 5
}

@test "a program can be started through its loader" {
  build mutual_recursion
  count /lib64/ld-linux-x86-64.so.2 ./mutual_recursion 9
  assert_calls odd 5
}

@test "threads that run the same code at once lose no count" {
  count_program workers 1 8 2000000
  assert_function tick 16000000 32000000 32000000
  assert_calls worker 8
  assert_includes_only work tick
}

@test "threads that come and go lose no count" {
  count_program workers 50 4 1000
  assert_function tick 200000 400000 400000
  assert_calls worker 200
  assert_includes_only work tick
}

@test "a thread that is still there at exit is counted" {
  count_program workers 0 0 1000 linger
  assert_calls lingerer 1
  assert_edge lingerer tick 1000 2000
}
