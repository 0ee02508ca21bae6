// Handlers for faults, and the ways in which they go on.
#include "scenario.h"

#include <execinfo.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>

enum { PAGE = 4096, ROUNDS = 100 };

static sigjmp_buf escape;
static char *page;
static char signal_stack[1 << 17];

// Of its six instructions, the third is the one that can fault.
void store_one(char *address);
extern const char store_instruction[];
__asm__(".pushsection .text\n"
        ".type store_one, @function\n"
        "store_one:\n"
        "  .cfi_startproc\n"
        "  mov $1, %eax\n"
        "  mov $77, %ecx\n"
        "store_instruction:\n"
        "  mov %al, (%rdi)\n"
        "  nop\n"
        "  nop\n"
        "  ret\n"
        "  .cfi_endproc\n"
        ".size store_one, . - store_one\n"
        ".popsection");

static void handle_faults(void (*handler)(int, siginfo_t *, void *), int flags) {
  struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags};
  page = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(page != MAP_FAILED && sigaction(SIGSEGV, &action, NULL) == 0);
}

KEEP static void repair(int number, siginfo_t *info, void *context) {
  const greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
  CHECK(number == SIGSEGV && info->si_code == SEGV_ACCERR && info->si_addr == page + 5);
  CHECK(registers[REG_RIP] == (greg_t)store_instruction && registers[REG_RCX] == 77);
  CHECK(mprotect(page, PAGE, PROT_READ | PROT_WRITE) == 0);
}

SCENARIO(retry) {
  handle_faults(repair, 0);
  for (int i = 0; i < ROUNDS; i++) {
    store_one(page + 5);
    CHECK(page[5] == 1 && mprotect(page, PAGE, PROT_NONE) == 0);
  }
}

KEEP static void jump_out(int number, siginfo_t *info, void *context) {
  CHECK(number == SIGSEGV && info && context);
  siglongjmp(escape, 1);
}

KEEP static void try_store(void) {
  if (!sigsetjmp(escape, 1))
    store_one(page);
}

SCENARIO(jump) {
  handle_faults(jump_out, 0);
  for (int i = 0; i < ROUNDS; i++) {
    try_store();
    tick();
  }
}

KEEP static void trace_back(int number, siginfo_t *info, void *context) {
  void *frames[8];
  CHECK(backtrace(frames, 8) > 3 && frames[2] == store_instruction);
  jump_out(number, info, context);
}

SCENARIO(unwind_through_handler) {
  handle_faults(trace_back, 0);
  try_store();
}

KEEP static void on_signal_stack(int number, siginfo_t *info, void *context) {
  stack_t now;
  CHECK(sigaltstack(NULL, &now) == 0 && now.ss_sp == signal_stack && now.ss_flags == SS_ONSTACK);
  CHECK((size_t)((char *)&now - signal_stack) < sizeof signal_stack);
  jump_out(number, info, context);
}

KEEP static int recurse(const volatile char *above) {
  volatile char frame[256] = {1};
  return *above ? recurse(frame) + frame[0] : 0;
}

SCENARIO(overflow) {
  stack_t stack;
  CHECK(sigaltstack(NULL, &stack) == 0 && stack.ss_flags == SS_DISABLE);
  stack = (stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack};
  CHECK(sigaltstack(&stack, NULL) == 0);
  handle_faults(on_signal_stack, SA_ONSTACK);
  for (volatile int i = 0; i < 2; i++)
    if (!sigsetjmp(escape, 1))
      recurse("x");
  tick();
}

// The alternate stack lies above the calls that the handler jumps back to.
SCENARIO(disarming_stack) {
  const int disarm_on_use = (int)(1U << 31);
  char memory[sizeof signal_stack];
  stack_t stack = {.ss_sp = memory, .ss_size = sizeof memory, .ss_flags = disarm_on_use}, now;
  handle_faults(jump_out, SA_ONSTACK);
  for (int i = 0; i < ROUNDS; i++) {
    CHECK(sigaltstack(&stack, NULL) == 0);
    try_store();
    CHECK(sigaltstack(NULL, &now) == 0 && now.ss_flags == SS_DISABLE);
    tick();
  }
}

// The handler has no stack to run on, so the program dies.
SCENARIO(fatal_overflow) {
  tick();
  handle_faults(jump_out, 0);
  recurse("x");
}

KEEP static void expect_fetch_fault(int number, siginfo_t *info, void *context) {
  CHECK(info->si_code == SEGV_ACCERR && info->si_addr == page);
  CHECK(((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP] == (greg_t)page);
  jump_out(number, info, context);
}

SCENARIO(not_executable) {
  handle_faults(expect_fetch_fault, 0);
  CHECK(mprotect(page, PAGE, PROT_READ | PROT_WRITE) == 0);
  page[0] = '\xc3'; // ret
  if (!sigsetjmp(escape, 1)) {
    ((void (*)(void))page)();
    CHECK(false);
  }
}

// The carry crosses an indirect jump, and is then overwritten unread, after a store that can fault.
void store_with_carry(char *address);
__asm__(".pushsection .text\n"
        ".type store_with_carry, @function\n"
        "store_with_carry:\n"
        "  lea 1f(%rip), %rax\n"
        "  stc\n"
        "  jmp *%rax\n"
        "1:mov %al, (%rdi)\n"
        "  xor %eax, %eax\n"
        "  ret\n"
        ".size store_with_carry, . - store_with_carry\n"
        ".popsection");

KEEP static void expect_carry(int number, siginfo_t *info, void *context) {
  enum { CARRY_FLAG = 0x1 };
  CHECK(number == SIGSEGV && info);
  CHECK(((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] & CARRY_FLAG);
  CHECK(mprotect(page, PAGE, PROT_READ | PROT_WRITE) == 0);
}

SCENARIO(late_handler) {
  char writable;
  store_with_carry(&writable);
  handle_faults(expect_carry, 0);
  store_with_carry(page);
}

enum { TRAP_FLAG = 0x100 };

KEEP static void allow_one_step(int number, siginfo_t *info, void *context) {
  CHECK(number == SIGSEGV && info && mprotect(page, PAGE, PROT_READ | PROT_WRITE) == 0);
  ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] |= TRAP_FLAG;
}

KEEP static void protect_again(int number, siginfo_t *info, void *context) {
  greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
  CHECK(number == SIGTRAP && info->si_code == TRAP_TRACE && page[0] == 1);
  CHECK(registers[REG_RIP] == (greg_t)store_instruction + 2 && registers[REG_EFL] & TRAP_FLAG);
  registers[REG_EFL] &= ~TRAP_FLAG;
  CHECK(mprotect(page, PAGE, PROT_NONE) == 0);
}

static void handle_traps(void (*handler)(int, siginfo_t *, void *)) {
  struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO};
  CHECK(sigaction(SIGTRAP, &action, NULL) == 0);
}

SCENARIO(watchpoint) {
  handle_faults(allow_one_step, 0);
  handle_traps(protect_again);
  for (int i = 0; i < ROUNDS; i++)
    store_one(page);
}

KEEP static void print_step(int number, siginfo_t *info, void *context) {
  const greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
  CHECK(number == SIGTRAP && info->si_addr == (void *)registers[REG_RIP]);
  printf("%lld %lld\n", registers[REG_RIP] - (greg_t)tick, registers[REG_RDX]);
}

// Prints each step through calls, returns, a system call and a loop.
SCENARIO(steps) {
  handle_traps(print_step);
  __asm__ volatile("  lea -128(%%rsp), %%rsp\n"
                   "  mov $10, %%edx\n"
                   "  pushf\n"
                   "  orl %0, (%%rsp)\n"
                   "  popf\n"
                   "1:call tick\n"
                   "  lea tick(%%rip), %%rax\n"
                   "  call *%%rax\n"
                   "  mov %1, %%eax\n"
                   "  syscall\n"
                   "  dec %%edx\n"
                   "  jnz 1b\n"
                   "  pushf\n"
                   "  xorl %0, (%%rsp)\n"
                   "  popf\n"
                   "  lea 128(%%rsp), %%rsp"
                   :
                   : "i"(TRAP_FLAG), "i"(SYS_getppid)
                   : "rax", "rcx", "rdx", "r11", "cc", "memory");
}

// As a crash reporter does, once it has written its report.
KEEP static void send_again(int number, siginfo_t *info, void *context) {
  static int times;
  CHECK(context && info->si_code == SEGV_ACCERR && info->si_addr == page);
  CHECK(mprotect(page, PAGE, PROT_READ | PROT_WRITE) == 0);
  if (times++ == 0)
    CHECK(syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), number, info) == 0);
}

SCENARIO(fault_sent_again) {
  handle_faults(send_again, 0);
  store_one(page);
}

KEEP static void call_garbage(void) {
  __asm__ volatile("garbage_call: call *%0" : : "r"(0x4141414141414141) : "memory");
}

KEEP static void expect_protection_fault(int number, siginfo_t *info, void *context) {
  extern const char garbage_call[];
  CHECK(info->si_code == SI_KERNEL && !info->si_addr);
  CHECK(((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP] == (greg_t)garbage_call);
  jump_out(number, info, context);
}

SCENARIO(not_an_address) {
  handle_faults(expect_protection_fault, 0);
  if (!sigsetjmp(escape, 1))
    call_garbage();
}
