#include "translator/kernel/signal_catch.h"

#include "translator/cache/emit.h"
#include "translator/cache/exits.h"
#include "translator/guest/presence.h"
#include "translator/host/channel.h"
#include "translator/kernel/signal_frame.h"
#include "translator/kernel/signal_mask.h"
#include "translator/kernel/signal_trace.h"
#include "translator/x86/interpret.h"
#include "translator/x86/opcodes.h"

#include <string.h>
#include <ucontext.h>

static uint64_t *field(ucontext_t *context, int name) {
  return (uint64_t *)&context->uc_mcontext.gregs[name];
}

static bool is_between(uint64_t pc, const void *start, const void *end) {
  return pc >= WORD(start) && pc < WORD(end);
}

static void make_pending(Thread *thread, const siginfo_t *info, ucontext_t *context,
                         bool is_fault) {
  SignalMask mask;
  memcpy(&mask, &context->uc_sigmask, sizeof mask);
  thread->pending = (PendingSignal){
      .number = info->si_signo,
      .info = *info,
      .mask = mask,
      .mask_in_effect = mask,
      .error_code = is_fault ? *field(context, REG_ERR) : 0,
      .trap_number = is_fault ? *field(context, REG_TRAPNO) : 0,
      .fault_address = *field(context, REG_CR2),
      .resume_flag = is_fault ? *field(context, REG_EFL) & FLAG_RESUME : 0,
      .is_fault = is_fault,
  };
  thread->is_tracing |= (*field(context, REG_EFL) & FLAG_TRAP) != 0;
  mask = HELD_SIGNALS;
  memcpy(&context->uc_sigmask, &mask, sizeof mask);
}

static void leave_at(Thread *thread, ucontext_t *context, BlockPosition position) {
  thread->interrupted_block = position.block;
  thread->interrupted_after = position.executed;
  thread->is_within_instruction = position.has_captured;
  thread->area->exit = EXIT_ID_SIGNAL;
  *field(context, REG_RIP) = WORD(switch_leave);
}

static bool is_own_memory(uint64_t address, uint64_t gs_base) {
  return address - gs_base < journal_area_size || cache_overlaps(address, address + 1);
}

// A stub could not be resumed: its last jump belongs to the call before it.
static bool can_leave_at(BlockPosition position) {
  return position.is_whole && block_get(position.block)->stub.kind == STUB_NONE;
}

// Runs on through our own instructions, as far as that can be done here.
static void finish_sequence(const Thread *thread, ucontext_t *context) {
  Machine machine = {.pc = *field(context, REG_RIP),
                     .flags = *field(context, REG_EFL),
                     .gs_base = WORD(thread->area),
                     .is_own_memory = is_own_memory};
  for (Register name = RAX; name < REGISTER_COUNT; name++)
    machine.registers[name] = *field(context, SIGNAL_CONTEXT_INDEX[name]);
  while (cache_overlaps(machine.pc, machine.pc + 1)) {
    BlockPosition position = block_position((const uint8_t *)machine.pc);
    if (can_leave_at(position) || position.is_copied || !interpret_one(&machine))
      break;
  }
  for (Register name = RAX; name < REGISTER_COUNT; name++)
    *field(context, SIGNAL_CONTEXT_INDEX[name]) = machine.registers[name];
  *field(context, REG_RIP) = machine.pc;
  *field(context, REG_EFL) = machine.flags;
}

static void head_for_translator(Thread *thread, ucontext_t *context) {
  uint64_t *pc = field(context, REG_RIP);
  *field(context, REG_EFL) &= ~WORD(FLAG_TRAP);
  finish_sequence(thread, context);
  if (cache_overlaps(*pc, *pc + 1)) {
    BlockPosition position = block_position((const uint8_t *)*pc);
    if (can_leave_at(position))
      leave_at(thread, context, position);
    else
      *field(context, REG_EFL) |= FLAG_TRAP;
  } else if (is_between(*pc, switch_entered, switch_end) ||
             is_between(*pc, switch_replayed, switch_replay_end) ||
             is_between(*pc, switch_found_node, switch_find_node_end)) {
    *field(context, REG_EFL) |= FLAG_TRAP;
  } else if (is_between(*pc, switch_enter, switch_entered)) {
    *pc = WORD(switch_enter);
  } else if (is_between(*pc, switch_system_call, switch_call_instruction + 1)) {
    // Before its first instruction has run, rcx may hold anything.
    *field(context, REG_RCX) *= *pc != WORD(switch_system_call);
    *pc = WORD(switch_call_cancelled);
  }
}

static _Noreturn void fail_in_translator(const Thread *thread, const siginfo_t *info, uint64_t pc) {
  system_enter_host();
  if (page_floor(WORD(info->si_addr)) == WORD(thread->area) + AREA_SLOTS_END)
    channel_fail("the program's calls are nested more than %zu deep",
                 (AREA_SIZE - AREA_SLOTS_END - PAGE_BYTES) / sizeof(Frame));
  channel_fail("the translator crashed with signal %d at %#lx (%+ld from its entry), touching %p",
               info->si_signo, pc, (long)(pc - WORD(switch_leave)), info->si_addr);
}

static void catch_fault(Thread *thread, siginfo_t *info, ucontext_t *context) {
  uint64_t pc = *field(context, REG_RIP);
  if (pc == WORD(switch_copy_instruction)) {
    *field(context, REG_RIP) = WORD(switch_copy_done);
    return;
  }
  bool is_on_shadow_stack = *field(context, REG_RSP) - WORD(thread->area) < AREA_SIZE;
  // A landing could not read the return address, which ends where rax points.
  if (is_on_shadow_stack && *field(context, REG_RAX) - WORD(info->si_addr) - 1 < sizeof pc) {
    *field(context, REG_RSP) = *field(context, REG_RAX);
    *field(context, REG_EFL) &= ~WORD(FLAG_TRAP);
    *field(context, REG_RIP) = WORD(switch_leave);
    thread->area->exit = EXIT_ID_CHANGED_RETURN;
    return;
  }
  if (!cache_overlaps(pc, pc + 1) || is_on_shadow_stack)
    fail_in_translator(thread, info, pc);

  BlockPosition position = block_position((const uint8_t *)pc);
  if (position.is_checking)
    restore_saved_registers(field(context, REG_RAX), field(context, REG_R11),
                            field(context, REG_EFL), thread->area);
  if (position.borrowed != NO_REGISTER)
    *field(context, SIGNAL_CONTEXT_INDEX[position.borrowed]) = thread->area->saved_scratch;
  if (WORD(info->si_addr) == pc)
    info->si_addr = (void *)block_address_after(position.block, position.executed);
  // After a signal that came first, the instruction runs again and faults again.
  if (!thread->pending.number)
    make_pending(thread, info, context, true);
  *field(context, REG_EFL) &= ~WORD(FLAG_TRAP);
  leave_at(thread, context, position);
}

// The step is ours if a signal is pending, and otherwise the program's.
static void catch_step(Thread *thread, const siginfo_t *info, ucontext_t *context) {
  if (!thread->pending.number) {
    if (signal_trace_is_early(thread, *field(context, REG_RIP)))
      return;
    // The instruction may have cleared the flag.
    thread->is_tracing = false;
    make_pending(thread, info, context, true);
  }
  head_for_translator(thread, context);
}

// A crash reporter sends itself a fault again, with the code that only the kernel gives
// otherwise. That arrives as a system call returns, which leaves its next address in rcx.
static bool is_sent(const siginfo_t *info, ucontext_t *context) {
  uint64_t pc = *field(context, REG_RIP);
  return info->si_code <= 0 || (*field(context, REG_RCX) == pc && !cache_overlaps(pc, pc + 1));
}

void signal_catch(int number, siginfo_t *info, void *context) {
  // The kernel leaves this flag as the program had it.
  __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() & ~WORD(FLAG_ALIGNMENT_CHECK));
  Thread *thread = thread_current();
  bool is_fault_signal = SIGNAL_BIT(number) & FAULT_SIGNALS;
  if (signal_is_trace(info)) {
    catch_step(thread, info, context);
  } else if (is_fault_signal && !is_sent(info, context)) {
    catch_fault(thread, info, context);
  } else if (is_fault_signal && (thread->pending.number || thread->is_holding_signals)) {
    if (!presence_is_nudge(thread, info))
      signal_mask_postpone(thread, info);
  } else {
    make_pending(thread, info, context, false);
    head_for_translator(thread, context);
  }
}

bool signal_raise_fault(Thread *thread, int number, int code, uint64_t address) {
  enum { TRAP_INVALID_OPCODE = 6, TRAP_PROTECTION = 13, TRAP_PAGE_FAULT = 14 };
  enum { PAGE_WAS_PRESENT = 0x1, FROM_USER_FETCH = 0x14 };
  SignalMask mask;
  if (!signal_mask_hold(thread, &mask))
    return false;
  if (code == SEGV_MAPERR && number == SIGSEGV && !is_canonical_address(address)) {
    code = SI_KERNEL;
    address = 0;
  }
  thread->pending = (PendingSignal){.number = number,
                                    .info = {.si_signo = number, .si_code = code},
                                    .mask = mask,
                                    .mask_in_effect = mask,
                                    .trap_number = TRAP_INVALID_OPCODE,
                                    .resume_flag = FLAG_RESUME,
                                    .is_fault = true};
  thread->pending.info.si_addr = (void *)address;
  if (code == SI_KERNEL) {
    thread->pending.trap_number = TRAP_PROTECTION;
  } else if (number == SIGSEGV) {
    thread->pending.trap_number = TRAP_PAGE_FAULT;
    thread->pending.error_code = FROM_USER_FETCH | (code == SEGV_ACCERR ? PAGE_WAS_PRESENT : 0);
    thread->pending.fault_address = address;
  }
  return true;
}
