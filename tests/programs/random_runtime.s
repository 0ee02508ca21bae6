# What every program of random_program.py runs on. All that it prints follows from the seed: the
# stack is its own, and whatever could hold a process id or the trap flag is cleared.

SYS_WRITE = 1
SYS_SIGACTION = 13
SYS_SIGRETURN = 15
SYS_GETPID = 39
SYS_SIGALTSTACK = 131
SIGUSR1 = 10
STACK_SIZE = 0x10000
STATUS_FLAGS = 0xcd5
SIGINFO_ADDRESS = 16
CONTEXT_REGISTERS = 40          # In ucontext_t: r8 to r15, rdi, rsi, rbp, rbx, rdx, rax, rcx, ...
CONTEXT_R11 = CONTEXT_REGISTERS + 3 * 8
CONTEXT_RDI = CONTEXT_REGISTERS + 8 * 8
CONTEXT_RBX = CONTEXT_REGISTERS + 11 * 8
CONTEXT_RIP = CONTEXT_REGISTERS + 16 * 8
CONTEXT_FLAGS = CONTEXT_REGISTERS + 17 * 8

# Writes from %rsi, and keeps the flags.
.macro print size
  mov $SYS_WRITE, %eax
  mov $1, %edi
  mov $\size, %edx
  syscall
.endm

function _start
  lea stack_top(%rip), %rsp
  mov $SYS_GETPID, %eax
  syscall
  mov %rax, process_id(%rip)
  mov $SYS_SIGALTSTACK, %eax
  lea signal_stack_description(%rip), %rdi
  xor %esi, %esi
  syscall
  .if WITH_SIGNALS          # Without handlers, the translator keeps fewer flags.
  .irp signal, 4, 5, 8, 10, 11
  mov $SYS_SIGACTION, %eax
  mov $\signal, %edi
  lea action(%rip), %rsi
  xor %edx, %edx
  mov $8, %r10d
  syscall
  .endr
  .endif
  call rounds
  lea stack(%rip), %rsi
  print STACK_SIZE
  lea memory(%rip), %rsi
  print MEMORY_SIZE
  exit

# Prints the registers and flags, and changes none.
function checkpoint
  offset = 0
  .irp register, rax, rcx, rdx, rsi, rdi, r11, rbx, rbp, rsp, r8, r9, r10, r12, r13, r14, r15
  mov %\register, saved + offset(%rip)
  offset = offset + 8
  .endr
  .irp n, 0, 1, 2, 15
  movups %xmm\n, saved + offset(%rip)
  offset = offset + 16
  .endr
  lahf
  seto %al
  mov %ax, saved + offset(%rip)
  lea saved(%rip), %rsi
  print (offset + 8)
  offset = 0
  .irp register, rax, rcx, rdx, rsi, rdi, r11
  mov saved + offset(%rip), %\register
  offset = offset + 8
  .endr
  ret

# Leaves every open call for the end of the round, as longjmp would.
function unwind
  lea stack_top - 8(%rip), %rsp
  jmp *round_end(%rip)

# Prints the cause and the context, changes a register in it, and resumes where the program asked.
function handler
  mov %rsi, %r12
  mov %rdx, %rbx
  cmp $SIGUSR1, %edi
  jne 1f
  movq $0, SIGINFO_ADDRESS(%r12)
  movq $0, CONTEXT_RDI(%rbx)
  movq $0, CONTEXT_R11(%rbx)
1:andq $STATUS_FLAGS, CONTEXT_FLAGS(%rbx)
  print (SIGINFO_ADDRESS + 8)
  lea CONTEXT_REGISTERS(%rbx), %rsi
  print (CONTEXT_FLAGS + 8 - CONTEXT_REGISTERS)
  notq CONTEXT_RBX(%rbx)
  mov resume(%rip), %rax
  mov %rax, CONTEXT_RIP(%rbx)
  pcmpeqb %xmm1, %xmm1
  ret

function restorer
  mov $SYS_SIGRETURN, %eax
  syscall

  .data
# Blocking SIGTRAP in its handler would make single-stepping reset the action.
action:
  .quad handler, 0x4c000004, restorer, 0    # SA_NODEFER, SA_ONSTACK, SA_RESTORER, SA_SIGINFO
signal_stack_description:
  .quad signal_stack, 0, STACK_SIZE

  .bss
  .balign 64
# The lower of the two, so that a handler's frame is deeper than those that it interrupts.
signal_stack: .skip STACK_SIZE
stack: .skip STACK_SIZE
stack_top:
saved: .skip 256
process_id: .skip 8
resume: .skip 8
round_end: .skip 8
fuel: .skip 8
