#!/usr/bin/env bats
# Generated code runs as it was last written, and is counted as it ran.

load helpers

# assert_generated_cost COST: of all the calls that `expect` made.
assert_generated_cost() {
  assert_inclusive expect $(($(figure expect self.Ir) + $1))
}

# The first five call 50 versions of two instructions and 50 of three, ten times each.

@test "code rewritten in place" {
  count_scenario generated in_place
  assert_generated_cost 2500
}

@test "code made writable and executable in turn" {
  count_scenario generated flip_protection
  assert_generated_cost 2500
}

@test "code written through a second mapping" {
  count_scenario generated map_twice
  assert_generated_cost 2500
}

@test "code moved over older code" {
  count_scenario generated move_over
  assert_generated_cost 2500
}

@test "code rewritten behind a jump" {
  count_scenario generated behind_jump
  assert_generated_cost 3500
}

@test "an instruction that changes the next one" {
  count_scenario generated next_instruction
  assert_generated_cost 30
  count_scenario generated next_by_constant
  assert_generated_cost 40
  count_scenario generated next_through_pointer
}

@test "code changed while another thread runs it" {
  count_scenario generated running_elsewhere
  assert_calls run 1
}

@test "a perf map names generated code" {
  build_once generated
  count_ending_with 0 ./generated perf_map
  rm "$(<counted.out)"
  assert_function compiled_answer 10 20 20
}

@test "a jitdump names generated code, though its address is used again" {
  count_scenario generated jitdump
  assert_function jitted0 10 20 20
  assert_function jitted1 10 20 20
}

@test "a library that is replaced on disk and loaded again is new code" {
  assemble plugin.so -shared <<'END'
function before
  mov $1, %eax
  ret
END
  assemble update.so -shared <<'END'
function after
  nop
  mov $2, %eax
  ret
END
  count_ending_with 0 /usr/bin/python3 -S -c '
import _ctypes, ctypes, os
for name in "before", "after":
    library = ctypes.CDLL("./plugin.so")
    print(library[name]())
    _ctypes.dlclose(library._handle)
    if name == "before":
        os.rename("update.so", "plugin.so")'
  assert_equal "$(<counted.out)" $'1\n2' "results"
  assert_function before 1 2 2
  assert_function after 1 3 3
}

@test "generated code runs with the alignment check on" {
  count_scenario generated alignment_check
  assert_generated_cost 80
}

@test "so it does with simulation and call paths" {
  COUNT_OPTIONS+=(--cache --branch --stacks)
  count_scenario generated alignment_check
  assert_generated_cost 80
}
