#!/usr/bin/env bats
# A function on another stack is charged for what runs on that stack, and not while it is switched
# out. Where the C library switches, 200 instructions a switch are allowed for it.

load helpers

# assert_fiber_cost FUNCTION TICKS SWITCHES
assert_fiber_cost() {
  local own=$(($(figure "$1" self.Ir) + 2 * $2))
  assert_inclusive_between "$1" "$own" $((own + 200 * $3 + 5000)) # And lazy binding, once.
}

@test "fibers that take turns are not charged for each other" {
  count_scenario stacks take_turns
  assert_calls tick 11000000
  assert_fiber_cost light 1000000 1000
  assert_fiber_cost heavy 10000000 1000
}

@test "a hundred thousand fibers that end or are abandoned" {
  count_scenario stacks come_and_go
  assert_calls tick 100000
  assert_inclusive brief $(($(figure brief self.Ir) + 100000))
  assert_fiber_cost abandoned 50000 50000
}

@test "a fiber may move between threads" {
  count_scenario stacks migrate
  assert_edge light tick 100000 200000
  assert_fiber_cost light 100000 100
}

@test "stacks switched by hand, with a return" {
  count_assembly <<'END'
function _start
  lea stack+4000(%rip), %r15    # The stack pointer that is switched out.
  movq $fiber, (%r15)
  call driver
  exit
function driver
  mov $100, %ebx
1:call switch
  call mine
  dec %ebx
  jnz 1b
  ret
function fiber
  call theirs                   # 100
  call switch                   # 100
  jmp fiber                     # 99
function switch
  xchg %r15, %rsp
  ret
function mine
  .rept 49
  nop
  .endr
  ret
function theirs
  nop
  ret
  .lcomm stack, 4096
END
  assert_edge driver mine 100 5000
  assert_edge fiber theirs 100 200
  assert_inclusive_between fiber 499 899 # With none or all of the switching.
}

@test "a C++ coroutine runs beneath whoever resumes it" {
  build coroutines -std=c++20
  count ./coroutines
  assert_function tick 100000 200000 200000
  (($(figure drive inclusive.Ir) > $(figure drive self.Ir) + 200000))
}

# As Go grows a goroutine's stack: it calls the runtime on a scheduler's stack, which copies the
# goroutine's and jumps back into it.
@test "a stack that is moved keeps its callers" {
  count_assembly <<'END'
function _start
  lea old+8192(%rip), %rsp
  call outer
  exit
function outer
  call inner                    # 1
  ret                           # 1
function inner
  call leave_stack              # 1
  call work                     # 1
  ret                           # 1
function leave_stack
  mov %rsp, %rsi                # 4 in all
  lea scheduler+8192(%rip), %rax
  mov %rax, %rsp
  call move_stack
function move_stack
  lea new+8192-24(%rip), %rdi   # 7 in all
  mov %rdi, %rax
  mov $24, %ecx
  rep movsb
  mov %rax, %rsp
  pop %rax
  jmp *%rax
function work
  .rept 99
  nop
  .endr
  ret
  .lcomm scheduler, 8192
  .lcomm new, 8192
  .lcomm old, 8192
END
  assert_function outer 1 2 116
  assert_function inner 1 3 114
  assert_function leave_stack 1 4 11
}

# As Go's collector shrinks the stack of a goroutine that waits, after it has grown.
@test "a stack that is moved while another runs keeps its callers" {
  count_assembly <<'END'
.macro move_to area             # 7
  lea \area+8192-24(%rip), %rdi
  mov %rdi, %rax
  mov $24, %ecx
  rep movsb
  mov %rax, %rsp
  pop %rax
  jmp *%rax
.endm
function _start
  lea first+8192(%rip), %rsp
  call outer
  exit
function outer
  call inner                    # 1
  ret                           # 1
function inner
  lea grow(%rip), %r14          # 6 in all
  call leave_stack
  lea run_other(%rip), %r14
  call leave_stack
  call work
  ret
function leave_stack
  mov %rsp, %rsi                # 4 a call
  lea scheduler+8192(%rip), %rax
  mov %rax, %rsp
  call *%r14
function grow
  move_to second
function run_other
  mov %rsi, %r13                # 5 in all
  lea others+8192(%rip), %rax
  mov %rax, %rsp
  lea other(%rip), %rax
  jmp *%rax
function other
  lea shrink(%rip), %r14
  call leave_stack
function shrink
  mov %r13, %rsi
  move_to third
function work
  .rept 99
  nop
  .endr
  ret
  .lcomm scheduler, 8192
  .lcomm others, 8192
  .lcomm first, 8192
  .lcomm second, 8192
  .lcomm third, 8192
END
  assert_function outer 1 2 $((2 + 6 + 2 * 4 + 7 + 5 + 100))
}
