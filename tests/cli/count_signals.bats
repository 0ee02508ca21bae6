#!/usr/bin/env bats
# Signals behave as they do natively, and the counts stay exact. The programs check what they see.

load helpers

@test "actions read back as they were set, and can be reset or ignored" {
  count_scenario signals actions
  assert_calls note 1
}

@test "a blocked signal waits until it is unblocked" {
  count_scenario signals masks
  assert_calls note 1
  assert_includes_only note tick
}

@test "queued signals arrive in order, with their values" {
  count_scenario signals queue
  assert_calls take_value 50
}

@test "handlers nest" {
  count_scenario signals nesting
  assert_calls nest 10
  assert_function tick 10 20 20
}

@test "a handler has floating-point state of its own" {
  count_scenario signals rounding
  assert_calls change_rounding 1
}

@test "a system call is restarted only with SA_RESTART" {
  count_scenario signals restart
}

@test "a signal just before a blocking call is not lost" {
  count_scenario signals just_before_blocking
  assert_calls feed_on_third 3000
}

@test "sigsuspend and its relatives change the mask only while they wait" {
  count_scenario signals waits
  assert_calls note 4
  count_scenario signals ring_wait
}

@test "flags, the red zone and counts survive a storm of timer signals" {
  local rounds signals
  build_once signals
  count_ending_with 0 ./signals storm
  read -r rounds signals <counted.out
  assert_calls hold_state "$rounds"
  assert_calls note "$signals"
  assert_calls tick $((rounds * 10000 + signals))
  assert_self tick $((2 * (rounds * 10000 + signals)))
  assert_edge hold_state tick $((rounds * 10000))
}

@test "a signal ends a loop of one instruction, and its handler is called from there" {
  count_scenario signals endless_loop
  assert_edge endless_loop leave 1
}

@test "a process can be stopped and continued" {
  count_scenario signals job_control
  assert_calls note 1
}

@test "a handler sees the true fault, and the instruction counts once when it is retried" {
  count_scenario faults retry
  assert_calls store_one 100
  assert_self store_one 600
  assert_edge store_one repair 100
}

@test "a fault in mid-block counts only what ran, and siglongjmp closes the frames" {
  count_scenario faults jump
  assert_self store_one 200
  assert_edge store_one jump_out 100
  assert_edge jump tick 100 200
}

@test "a fatal fault in mid-block counts only what ran" {
  assemble program -nostdlib -static <<'END'
function _start
  call crash
function crash
  nop
  nop
  mov 0, %eax
  nop
  ret
END
  count_ending_with 139 ./program
  assert_matches_single_stepping ./program 139
  assert_function crash 1 2 2
}

@test "a fatal real-time signal stops the count at the exact instruction" {
  local increments jumps
  build_once signals
  for _ in 1 2 3 4 5; do
    count_ending_with $((128 + $(kill -l RTMIN))) ./signals killed_in_loop
    # A jump follows each 64 increments; the last one may not have run yet.
    increments=$(od -An -td8 -N8 increments)
    jumps=$(($(figure increment_forever self.Ir) - increments))
    ((jumps == increments / 64 || jumps == (increments - 1) / 64)) ||
      fail "$jumps jumps for $increments increments"
  done
}

@test "backtrace goes through a handler's frame" {
  count_scenario faults unwind_through_handler
  assert_calls trace_back 1
}

@test "a stack overflow is handled on the alternate stack" {
  ulimit -s 2048
  count_scenario faults overflow
  assert_edge recurse on_signal_stack 2
  assert_edge overflow tick 1 2
}

@test "a jump from a stack that has disarmed itself keeps the callers" {
  count_scenario faults disarming_stack
  assert_calls try_store 100
  assert_edge disarming_stack tick 100 200
  assert_inclusive_between disarming_stack "$(figure try_store inclusive.Ir)" \
    "$(figure main inclusive.Ir)"
}

@test "a stack overflow without an alternate stack is fatal" {
  ulimit -s 2048
  build_once faults
  count_ending_with 139 ./faults fatal_overflow
  assert_calls tick 1
  assert_includes_only recurse
}

@test "memory that is not executable does not run" {
  count_scenario faults not_executable
  assert_calls expect_fetch_fault 1
}

@test "a program may divert its system calls to a handler" {
  count_scenario signals user_dispatch
}

@test "every signal at once: none is lost, and they come in the kernel's order" {
  count_scenario signals all_at_once
  # All 64 but SIGKILL, SIGSTOP, SIGCONT and the two that the C library keeps.
  assert_calls print_signal 59
}

@test "blocked fault signals that were sent to the process stay the process's" {
  count_scenario signals sent_faults
}

@test "an action's unknown flags are dropped" {
  count_scenario signals unknown_flags
}

@test "a seccomp filter's handler sees the program's own call" {
  count_scenario signals seccomp_trap
  assert_calls on_diverted_call 1
}

@test "a fault shows the true flags, also in code that ran before there was a handler" {
  count_scenario faults late_handler
  assert_calls store_with_carry 2
  assert_self store_with_carry 12
}

@test "a handler may set the trap flag, to watch memory" {
  count_scenario faults watchpoint
  assert_self store_one 600
  assert_edge store_one allow_one_step 100
  assert_edge store_one protect_again 100
}

@test "a program may step through itself" {
  count_scenario faults steps
  assert_calls tick 20
  assert_self tick 40
  assert_edge tick print_step 40
}

@test "a handler may send its fault again" {
  count_scenario faults fault_sent_again
  assert_calls send_again 2
  assert_self store_one 6
}

@test "a call to what is no address faults at the call" {
  count_scenario faults not_an_address
  assert_edge call_garbage expect_protection_fault 1
}

@test "a return from a stack that is gone is the program's crash" {
  assemble program -nostdlib -static <<'END'
function _start
  lea stack + 4096(%rip), %rsp
  call free_stack
function free_stack
  mov $11, %eax                 # munmap
  lea stack(%rip), %rdi
  mov $4096, %esi
  syscall
  ret
  .data
  .balign 4096
stack: .zero 4096
END
  count_ending_with 139 ./program
  assert_calls free_stack 1
}

@test "a system call's bad address is an error, also while faults are blocked" {
  count_scenario signals bad_address_while_blocked
}
