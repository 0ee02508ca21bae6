#!/usr/bin/env bats
# Translated code behaves as the original does. The programs check themselves with `require`, and
# each instruction's count is compared with single-stepping.

load helpers

# Code that leaves a block in every way, running the macro `check` after each. It uses only %r15,
# and no stack but the slot of a return address.
EVERY_TRANSFER='
  lea 1f(%rip), %r15
  mov %r15, slot(%rip)
  jmp *slot(%rip)
1:check
  lea 1f(%rip), %r15
  jmp *%r15
1:check
  jmp 1f
  ud2
1:check
  jc 1f
  nop
1:check
  jno 1f
  nop
1:check
  call callee
  check
  lea callee(%rip), %r15
  call *%r15
  check
  call tail_caller
  check'
CALLEES='
function tail_caller
  jmp *%r15
function callee
  check
  ret
  .lcomm slot, 8'

@test "all 128 settings of the flags survive jumps, calls and returns" {
  count_assembly_low_and_high <<END
.macro check
  pushfq
  mov (%rsp), %rsi
  and \$0xcd5, %esi         # Overflow, direction, sign, zero, adjust, parity, carry.
  require_equal %rbx, %rsi
  popfq
.endm
function _start
  xor %ebx, %ebx
9:push %rbx
  popfq
  $EVERY_TRANSFER
  sub \$0xcd5, %ebx         # The next subset of those bits.
  and \$0xcd5, %ebx
  jnz 9b
  exit
$CALLEES
END
  assert_calls callee 384
}

@test "flags reach each kind of instruction that reads them, just before they are overwritten" {
  count_assembly <<'END'
# Sets the carry and jumps; then requires what the instructions leave in %rdx.
.macro with_carry expected, first, second=nop, third=nop
  xor %edx, %edx
  mov $1, %eax
  lea 1f(%rip), %rbx
  stc
  jmp *%rbx
1:\first
  \second
  \third
  and $1, %edx
  require_equal $\expected, %rdx
.endm
function _start
  with_carry 1, pushfq, "pop %rdx"
  with_carry 1, lahf, "mov %ah, %dl"
  with_carry 1, "setc %dl"
  with_carry 1, "cmovc %eax, %edx"
  with_carry 1, "adc $0, %edx"
  with_carry 1, "sbb %edx, %edx"
  with_carry 1, "rcl %edx"
  with_carry 1, "rcr $1, %dl", "rol $1, %dl"
  with_carry 0, cmc, "setc %dl"
  with_carry 1, "call reader"
  with_carry 1, "push %rax", "pop %rax", "setc %dl"
  fld1
  fldz
  with_carry 1, "fcmovb %st(1), %st", "fistpl -8(%rsp)", "mov -8(%rsp), %edx"
  exit
function reader
  setc %dl
  ret
END
}

@test "flags survive instructions that write only some of them, or none" {
  count_assembly_low_and_high <<'END'
.macro carry_survives instruction:vararg
  stc
  call *%rbx
  jmp 1f
1:\instruction
  require c
.endm
function _start
  lea callee(%rip), %rbx
  mov $3, %ebp
9:xor %ecx, %ecx
  carry_survives inc %eax
  carry_survives dec %eax
  carry_survives not %eax
  carry_survives shl %cl, %eax
  carry_survives shl $0, %eax
  carry_survives shl $32, %eax
  carry_survives rol %cl, %eax
  carry_survives shld %cl, %edx, %eax
  carry_survives repe cmpsb
  carry_survives repne scasb
  carry_survives cld
  dec %ebp
  jnz 9b
  exit
function callee
  ret
END
  assert_calls callee 33
}

@test "registers survive jumps, calls and returns" {
  count_assembly_low_and_high <<END
.macro each_register action
  value = 0x1000
  .irp register, rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14
  \action \$-value, %\register
  value = value + 0x111
  .endr
.endm
.macro check
  each_register require_equal
.endm
function _start
  push \$3
9:each_register mov
  $EVERY_TRANSFER
  decq (%rsp)
  jnz 9b
  exit
$CALLEES
END
  assert_calls callee 9
}

@test "the red zone survives jumps, calls and returns" {
  count_assembly_low_and_high <<END
.macro each_word action
  .irp offset, 8, 16, 24, 32, 40, 48, 56, 64, 72, 80, 88, 96, 104, 112, 120
  \action \$\offset, -\offset(%rbp)
  .endr
.endm
.macro check
  each_word require_equal
.endm
function _start
  lea -8(%rsp), %rbp        # Where return addresses go.
  mov \$3, %ebx
9:each_word movq
  $EVERY_TRANSFER
  dec %ebx
  jnz 9b
  exit
$CALLEES
END
  assert_calls callee 9
}

@test "vector, x87 and rounding state survive jumps, calls and returns" {
  require_cpu_flag avx2
  count_assembly_low_and_high <<END
.macro check
  .irp n, 0, 1, 2, 7, 8, 14
  vpcmpeqb pattern+\n(%rip), %ymm\n, %ymm15
  vpmovmskb %ymm15, %eax
  inc %eax
  require z
  .endr
  stmxcsr word(%rip)
  require_equal \$0x7f80, word(%rip)
  fistl word(%rip)
  require_equal \$3, word(%rip)
.endm
function _start
  .irp n, 0, 1, 2, 7, 8, 14
  vmovdqu pattern+\n(%rip), %ymm\n
  .endr
  movl \$0x7f80, word(%rip)  # Round toward zero.
  ldmxcsr word(%rip)
  fldpi
  $EVERY_TRANSFER
  exit
$CALLEES
  .lcomm word, 8
pattern:
  .ascii "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
END
  assert_calls callee 3
}

@test "AVX-512 runs, with RIP-relative operands, and its registers survive" {
  require_cpu_flag avx512f
  count_assembly_low_and_high <<END
.macro check
  .irp n, 3, 16, 17, 31
  vpcmpd \$0, sums(%rip), %zmm\n, %k2   # The immediate follows the displacement.
  kortestw %k2, %k2
  require c
  .endr
  kmovw %k1, %eax
  require_equal \$0x00ff, %rax
.endm
function _start
  mov \$0x00ff, %eax
  kmovw %eax, %k1
  vmovdqa32 numbers(%rip), %zmm16
  vpaddd hundred(%rip){1to16}, %zmm16, %zmm16{%k1}
  vmovdqu32 %zmm16, copy(%rip)
  vpternlogd \$0xaa, copy(%rip), %zmm0, %zmm31   # Takes the third operand.
  vmovdqa32 %zmm31, %zmm3
  vmovdqa32 %zmm31, %zmm17
  $EVERY_TRANSFER
  exit
$CALLEES
  .lcomm copy, 64
  .balign 64
numbers: .long 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
sums: .long 100, 101, 102, 103, 104, 105, 106, 107, 8, 9, 10, 11, 12, 13, 14, 15
hundred: .long 100
END
  assert_calls callee 3
}

@test "RIP-relative operands work with every register, and with implicit ones" {
  count_assembly_low_and_high <<'END'
function _start
  .irp register, rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15
  movq $40, cell(%rip)
  mov $2, %\register
  xadd %\register, cell(%rip)
  add cell(%rip), %\register
  require_equal $82, %\register
  .endr

  mov $3, %eax
  mulq cell(%rip)
  require_equal $126, %rax
  mov $1, %ecx
  shlq %cl, cell(%rip)
  mov cell(%rip), %ah           # Cannot be encoded with a REX prefix.
  require_equal $0x547e, %rax
  imul $1000, cell(%rip), %rsi
  require_equal $84000, %rsi

  mov $84, %eax
  xor %edx, %edx
  mov $5, %ebx
  mov $6, %ecx
  lock cmpxchg16b cell(%rip)
  require z
  pushq cell+8(%rip)
  popq cell(%rip)
  require_equal $6, cell(%rip)

  mov %rsp, cell(%rip)
  require_equal cell(%rip), %rsp
  lea cell(%rip), %rax
  require_equal (%rax), %rsp
  lea cell(%rip), %ebx
  mov %eax, %eax
  require_equal %rax, %rbx
  lea callee(%rip), %rax
  mov %rax, cell(%rip)
  call *cell(%rip)
  exit
function callee
  ret
  .data
  .balign 16
cell: .quad 0, 0
END
  assert_calls callee 1
}

@test "RIP-relative operands work in instructions with three registers" {
  require_cpu_flag bmi2
  count_assembly_low_and_high <<'END'
function _start
  .irp register, rax, rbx, rcx, rsi, rdi, rbp, r8, r15
  mov $2, %\register
  shlx %\register, seven(%rip), %rdx
  mulx seven(%rip), %\register, %r9
  require_equal $196, %\register
  require_equal $0, %r9
  .endr
  exit
seven: .quad 7
END
}

@test "loop, loope, loopne, jrcxz and jecxz go the right way" {
  count_assembly_low_and_high <<'END'
function _start
  mov $5, %ecx
  xor %eax, %eax
1:inc %eax
  loop 1b
  require_equal $5, %rax
  jrcxz 1f
  ud2
1:mov $10, %ecx
1:cmp $7, %ecx
  loopne 1b
  require_equal $6, %rcx
1:cmp %eax, %eax
  loope 1b
  require_equal $0, %rcx
  bts $32, %rcx
  jrcxz 1f
  jecxz 2f
1:ud2
2:mov $4, %ecx
  loop .
  exit
END
  assert_jumps _start 4/5 1/1 1/1 3/4 1/1 5/6 1/1 1/1 3/4
}

@test "ret with an operand pops the arguments" {
  count_assembly_low_and_high <<'END'
function _start
  mov %rsp, %rbx
  push $1
  push $2
  call callee
  require_equal %rbx, %rsp
  call after
  exit
function callee
  ret $16
function after
  ret
END
  assert_function callee 1 1 1
  assert_edge _start after 1 1
}

@test "prefixed jumps, calls and returns work" {
  count_assembly_low_and_high <<'END'
function _start
  bnd call callee
  .byte 0x67                    # As the linker relaxes a call through the GOT.
  call callee
  lea callee(%rip), %rax
  notrack call *%rax
  .byte 0x66, 0x66, 0x48        # As in the call of __tls_get_addr.
  call callee
  xor %eax, %eax
  jz,pt 1f
  ud2
1:bnd jmp 1f
  ud2
1:exit
function callee
  endbr64
  rep ret
END
  assert_function callee 4 8 8
}

@test "a call reads its target before it pushes" {
  count_assembly_low_and_high <<'END'
function _start
  lea callee(%rip), %rax
  push %rax
  call *(%rsp)
  mov %rax, -8(%rsp)
  call *-8(%rsp)
  exit
function callee
  ret
END
  assert_function callee 2 2 2
}

@test "push and ret is a jump" {
  count_assembly_low_and_high <<'END'
function _start
  call jumper
  call jumper
  call after
  exit
function jumper
  lea 1f(%rip), %rax
  push %rax
  ret
  ud2
1:nop
  ret
function after
  ret
END
  assert_function jumper 2 10 10
  assert_edge _start after 1 1
}

@test "a call of the next instruction yields the true address" {
  count_assembly_low_and_high <<'END'
function _start
  call locate
  call locate
  call after
  exit
function locate
  call 1f
1:pop %rax
  lea 1b(%rip), %rdx
  require_equal %rdx, %rax
  ret
function after
  ret
END
  assert_self locate 12
  assert_inclusive locate 12
  assert_edge _start after 1 1
}

@test "a changed return address is obeyed" {
  count_assembly_low_and_high <<'END'
function _start
  call skipper
  ud2
  call after
  exit
function skipper
  addq $2, (%rsp)
  ret
function after
  ret
END
  assert_function skipper 1 2 2
  assert_edge _start after 1 1
}

@test "a retpoline reaches its target" {
  count_assembly_low_and_high <<'END'
function _start
  lea callee(%rip), %rax
  call thunk
  call thunk
  call after
  exit
function thunk
  call 2f
1:pause
  jmp 1b
2:mov %rax, (%rsp)
  ret
function callee
  nop
  ret
function after
  ret
END
  assert_self callee 4
  assert_edge _start thunk 2 10
  assert_edge _start after 1 1
}

@test "a jump may land inside an instruction" {
  count_assembly_low_and_high <<'END'
function _start
  push $0
  mov $4, %ecx
1:test $1, %cl
  jz 2f + 1
2:lock incq (%rsp)
  loop 1b
  require_equal $4, (%rsp)
  exit
END
}

@test "bytes that never run need not be instructions, or be mapped" {
  count_assembly_low_and_high <<'END'
function _start
  xor %eax, %eax
  jnz . + 0x10000000
  jz 1f
  .byte 0x06, 0xff, 0xff
1:jmp 2f
  .balign 4096
  .skip 4096 - 12
2:exit                          # Ends with the last byte of the mapping.
END
  assert_total 7
}

@test "a system call leaves the registers and flags that the kernel does" {
  count_assembly_low_and_high <<'END'
function _start
  mov $39, %eax                 # getpid
  mov $7, %edx
  stc
  syscall
1:require c
  bt $0, %r11
  require c
  lea 1b(%rip), %rax
  require_equal %rax, %rcx
  require_equal $7, %rdx
  mov $9999, %eax
  syscall
  require_equal $-38, %rax      # ENOSYS
  exit
END
}
