#!/usr/bin/env bats
# Threads in great numbers, and those that use more of the kernel than pthread_create does.

load helpers

@test "five thousand short-lived threads" {
  count_program workers 1250 4 10
  assert_calls worker 5000
  assert_function tick 50000 100000 100000
}

@test "two thousand threads at once" {
  count_program workers 1 2000 10
  assert_calls worker 2000
  assert_function tick 20000 40000 40000
}

@test "threads that spin for each other make progress" {
  count_scenario threads spin
  assert_calls tick 200
}

@test "a blocked or spinning thread can be cancelled" {
  count_scenario threads cancel
  assert_calls clean_up 20
}

@test "a signal reaches the thread that it was sent to" {
  count_scenario threads directed_signal
  assert_calls note 50
  assert_calls tick 50
}

@test "a robust mutex is released when its owner ends" {
  count_scenario threads robust
  assert_calls die_holding 1
}

@test "the first thread may end before the others" {
  count_scenario threads first_thread_leaves
  assert_calls tick 100
}

@test "a thread knows which processor it is on" {
  count_scenario threads processor_number
  assert_calls visit_each_processor 2
}

@test "restartable sequences lose no addition" {
  count_program restartable
  assert_calls add_one 800000
}

@test "each thread may set GS" {
  count_scenario threads own_gs
  assert_calls tick 2000
}

@test "threads made with clone alone" {
  count_scenario threads bare_clone
  assert_function tick 20000 40000 40000
}

@test "FS and GS may be set and used by instructions" {
  require_cpu_flag fsgsbase
  count_assembly_low_and_high <<'END'
function _start
  rdgsbase %rax
  require_equal $0, %rax
  lea words(%rip), %rbx
  lea 8(%rbx), %rbp
  wrfsbase %rbx
  wrgsbase %rbp
  mov $39, %eax                 # getpid
  syscall
  require_equal $11, %fs:0
  require_equal $22, %gs:0
  lea callee(%rip), %rax
  mov %rax, %fs:16
  mov $8, %ecx
  call *%gs:(%rcx)
  rdfsbase %rax
  require_equal %rbx, %rax
  rdgsbase %rax
  require_equal %rbp, %rax
  exit
function callee
  ret
  .data
words: .quad 11, 22, 0
END
  assert_calls callee 1
}

@test "GS with a 32-bit address, as WebAssembly sandboxes use it" {
  require_cpu_flag fsgsbase
  count_assembly_low_and_high <<'END'
function _start
  lea words(%rip), %rbx
  wrgsbase %rbx
  mov $-8, %rcx
  mov %gs:16(%ecx), %rax        # The offset wraps around to 8.
  require_equal $22, %rax
  movq $33, %gs:32(%ecx, %ecx)
  require_equal $33, 16(%rbx)
  exit
  .data
words: .quad 11, 22, 0
END
}

@test "GS with AVX-512, which scales short displacements" {
  require_cpu_flag fsgsbase
  require_cpu_flag avx512f
  count_assembly_low_and_high <<'END'
function _start
  lea words(%rip), %rbx
  wrgsbase %rbx
  mov $4, %r9d
  mov $56, %r10d
  vpbroadcastq %gs:-48(%r10), %zmm17
  vpshufd $0xe4, %gs:-64(%r10, %r9, 2), %zmm1
  vpaddq %zmm17, %zmm1, %zmm1
  vmovdqu64 %zmm1, %gs:64(%r10, %r9, 2)
  require_equal $33, 128(%rbx)
  vmovdqu64 %zmm1, %gs:8(%r10)
  require_equal $44, 72(%rbx)
  exit
  .data
words: .quad 11, 22
  .zero 176
END
}

# One may stop between two counters of a call. The report refuses more recursive calls than calls.
@test "threads that the end of the process catches in mid-call" {
  local rounds calls
  build_once threads
  for _ in 1 2 3 4 5 6 7 8; do
    count_ending_with 0 ./threads exit_in_mid_call
    # A round is 11 calls, and each of the 8 threads may be off by one round.
    rounds=$(od -An -td8 -N8 rounds)
    calls=$(figure descend calls)
    ((11 * (rounds - 8) <= calls && calls <= 11 * (rounds + 8))) ||
      fail "$calls calls of descend in $rounds rounds"
  done
}

@test "a system call that a signal puts off counts once, also across a flush" {
  count_scenario threads calls_signals_and_flushes
  assert_self ask_kernel $((3 * $(figure ask_kernel calls)))
}
