#include "translator/kernel/signal_frame.h"

#include "translator/guest/memory.h"
#include "translator/guest/presence.h"
#include "translator/guest/transfer.h"
#include "translator/host/channel.h"
#include "translator/kernel/lifetime.h"
#include "translator/kernel/rseq.h"
#include "translator/kernel/signal_actions.h"
#include "translator/kernel/signal_mask.h"
#include "translator/kernel/signal_trace.h"
#include "translator/repeatable/repeatable.h"
#include "translator/x86/opcodes.h"

#include <errno.h>
#include <string.h>
#include <ucontext.h>

enum { RED_ZONE = 128, STACK_ALIGNMENT = 16, SMALLEST_SIGNAL_STACK = 2048 };
enum { CONTEXT_FLAGS = 0x7 }; // It has extended state, and a stack segment to restore.
enum { X87_AND_SSE = 0x3 };
enum { CODE_SECCOMP = 1 };
static const uint64_t USER_SEGMENTS = 0x002b000000000033;
static const uint32_t DISARM_ON_USE = 1U << 31;

const uint8_t SIGNAL_CONTEXT_INDEX[REGISTER_COUNT] = {
    REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
    REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};

typedef struct {
  uint64_t flags, link;
  stack_t stack;
  mcontext_t machine;
  SignalMask mask;
} Context;

typedef struct {
  uint64_t return_address;
  Context context;
  siginfo_t info;
} SignalFrame;

static bool holds(const stack_t *stack, uint64_t address) {
  return address - WORD(stack->ss_sp) - 1 < stack->ss_size;
}

bool signal_stack_holds(const Thread *thread, uint64_t address) {
  return holds(&thread->alternate_stack, address) || holds(&thread->disarmed_stack, address);
}

static bool is_on_signal_stack(const Thread *thread) {
  return !(thread->alternate_stack.ss_flags & DISARM_ON_USE) &&
         holds(&thread->alternate_stack, thread->registers[RSP]);
}

static int set_signal_stack(Thread *thread, stack_t stack) {
  uint32_t mode = stack.ss_flags & ~DISARM_ON_USE;
  if (is_on_signal_stack(thread))
    return -EPERM;
  if (mode != 0 && mode != SS_ONSTACK && mode != SS_DISABLE)
    return -EINVAL;
  if (mode != SS_DISABLE && stack.ss_size < SMALLEST_SIGNAL_STACK)
    return -ENOMEM;
  thread->alternate_stack = mode == SS_DISABLE ? (stack_t){.ss_flags = stack.ss_flags} : stack;
  if (!holds(&thread->disarmed_stack, thread->registers[RSP]))
    thread->disarmed_stack.ss_size = 0;
  return 0;
}

int64_t signal_stack_change(Thread *thread, const SystemCall *call) {
  stack_t old = thread->alternate_stack;
  int mode = !old.ss_size ? SS_DISABLE : is_on_signal_stack(thread) ? SS_ONSTACK : 0;
  old.ss_flags = (int)(mode | (old.ss_flags & DISARM_ON_USE));
  if (call->arguments[0]) {
    stack_t stack;
    int error = guest_read(&stack, call->arguments[0], sizeof stack)
                    ? set_signal_stack(thread, stack)
                    : -EFAULT;
    if (error)
      return error;
  }
  return call->arguments[1] && !guest_write(call->arguments[1], &old, sizeof old) ? -EFAULT : 0;
}

static bool write_vector_state(Thread *thread, uint64_t address) {
  VectorState *state = &thread->vector_state;
  uint32_t end_mark = FP_XSTATE_MAGIC2;
  struct _fpx_sw_bytes description = {.magic1 = FP_XSTATE_MAGIC1,
                                      .extended_size = vector_support.size + sizeof end_mark,
                                      .xstate_bv = vector_support.components,
                                      .xstate_size = vector_support.size};
  memcpy(state->for_software, &description, sizeof description);
  // So that a handler's changes to these registers take effect.
  state->components_in_use |= X87_AND_SSE;
  return guest_write(address, state, vector_support.size) &&
         guest_write(address + vector_support.size, &end_mark, sizeof end_mark);
}

static bool read_vector_state(Thread *thread, uint64_t address) {
  VectorState *state = &thread->vector_state;
  vector_state_reset(state);
  if (!address)
    return true;
  if (!guest_read(state, address, VECTOR_LEGACY_SIZE))
    return false;
  struct _fpx_sw_bytes description;
  memcpy(&description, state->for_software, sizeof description);
  state->components_in_use = X87_AND_SSE;
  bool is_read =
      description.magic1 != FP_XSTATE_MAGIC1 || guest_read(state, address, vector_support.size);
  // Stray bits would make restoring it fault in the translator.
  state->components_in_use &= vector_support.components;
  state->mxcsr &= vector_support.mxcsr_mask;
  memset(state->reserved, 0, sizeof state->reserved);
  return is_read;
}

static SignalFrame frame_for(const Thread *thread, const SignalAction *action,
                             uint64_t vector_state) {
  const PendingSignal *signal = &thread->pending;
  SignalFrame frame = {
      action->restorer,
      {.flags = CONTEXT_FLAGS, .stack = thread->alternate_stack, .mask = signal->mask},
      signal->info};
  // A seccomp filter saw the translator make the call.
  if (signal->number == SIGSYS && signal->info.si_code == CODE_SECCOMP)
    frame.info.si_call_addr = (void *)thread->pc;
  if (signal_is_trace(&signal->info))
    frame.info.si_addr = (void *)thread->pc;
  greg_t *fields = frame.context.machine.gregs;
  for (Register name = RAX; name < REGISTER_COUNT; name++)
    fields[SIGNAL_CONTEXT_INDEX[name]] = (greg_t)thread->registers[name];
  fields[REG_RIP] = (greg_t)thread->pc;
  fields[REG_EFL] =
      (greg_t)(thread->flags | signal->resume_flag | (thread->is_tracing ? FLAG_TRAP : 0));
  fields[REG_CSGSFS] = (greg_t)USER_SEGMENTS;
  fields[REG_ERR] = (greg_t)signal->error_code;
  fields[REG_TRAPNO] = (greg_t)signal->trap_number;
  fields[REG_OLDMASK] = (greg_t)signal->mask;
  fields[REG_CR2] = (greg_t)signal->fault_address;
  frame.context.machine.fpregs = (fpregset_t)vector_state;
  return frame;
}

// Returns the frame's address, or 0 if there is no room for it.
static uint64_t write_frame(Thread *thread, const SignalAction *action) {
  const stack_t *alternate = &thread->alternate_stack;
  bool was_on_alternate = is_on_signal_stack(thread);
  bool switches = action->flags & SA_ONSTACK && alternate->ss_size && !was_on_alternate;
  uint64_t top =
      switches ? WORD(alternate->ss_sp) + alternate->ss_size : thread->registers[RSP] - RED_ZONE;
  uint64_t vector_state =
      (top - vector_support.size - FP_XSTATE_MAGIC2_SIZE) & -WORD(VECTOR_STATE_ALIGNMENT);
  uint64_t address =
      ((vector_state - sizeof(SignalFrame)) & -WORD(STACK_ALIGNMENT)) - sizeof(uint64_t);
  if (!(action->flags & ACTION_HAS_RESTORER) ||
      ((switches || was_on_alternate) && !holds(alternate, address)))
    return 0;
  SignalFrame frame = frame_for(thread, action, vector_state);
  bool is_written =
      write_vector_state(thread, vector_state) && guest_write(address, &frame, sizeof frame);
  return is_written ? address : 0;
}

static void enter_handler(Thread *thread, const SignalAction *action, uint64_t frame) {
  system_lock();
  FunctionId handler = function_at(action->handler, NO_FUNCTION);
  shadow_mark(thread, MARK_SIGNAL, thread->function, frame + sizeof(uint64_t));
  shadow_call(thread, (CallSite){thread->pc, thread->function}, handler, frame);
  system_unlock();

  int number = thread->pending.number;
  thread->pc = action->handler;
  thread->function = handler;
  thread->registers[RAX] = 0;
  thread->registers[RDI] = number;
  thread->registers[RSI] = frame + offsetof(SignalFrame, info);
  thread->registers[RDX] = frame + offsetof(SignalFrame, context);
  thread->registers[RSP] = frame;
  thread->flags &= ~WORD(FLAG_DIRECTION);
  thread->is_tracing = false;
  vector_state_reset(&thread->vector_state);
  if (thread->alternate_stack.ss_flags & DISARM_ON_USE) {
    thread->disarmed_stack = thread->alternate_stack;
    thread->alternate_stack = (stack_t){.ss_flags = SS_DISABLE};
  }
  signal_mask_release(thread, thread->pending.mask_in_effect | action->mask |
                                  (action->flags & SA_NODEFER ? 0 : SIGNAL_BIT(number)));
}

// The first process of a namespace is killed only by its own faults.
static bool kills_by_default(const PendingSignal *signal) {
  return !(HARMLESS_BY_DEFAULT & SIGNAL_BIT(signal->number)) &&
         (signal->is_fault || SYSTEM_CALL(SYS_getpid, 0) != 1);
}

// Lets the kernel do what it does by default, which is nearly always to kill the process.
static void take_default_action(Thread *thread) {
  int number = thread->pending.number;
  thread->area->is_settled = true;
  if (channel_session()->settings.stand_in && kills_by_default(&thread->pending)) {
    lifetime_announce_end(thread);
    presence_enter(thread);
  }
  signal_actions_expose(number, &(SignalAction){0});
  signal_send_to_self(&thread->pending.info);
  signal_mask_set(HELD_SIGNALS & ~SIGNAL_BIT(number));
  signal_mask_set(HELD_SIGNALS);
  thread->area->is_settled = false;
  signal_actions_install(number, &thread->actions->of[number]);
  signal_mask_release(thread, thread->pending.mask);
}

// Replaces the pending signal with the one that a bad frame earns.
static void force_segmentation_fault(Thread *thread) {
  if (thread->pending.number == SIGSEGV)
    thread->pending.mask_in_effect |= SIGNAL_BIT(SIGSEGV);
  thread->pending.info = (siginfo_t){.si_signo = SIGSEGV, .si_code = SI_KERNEL};
  thread->pending.is_fault = true;
  thread->pending.number = SIGSEGV;
}

static void abort_restartable_sequence(Thread *thread) {
  system_lock();
  const struct rseq_cs *section = thread->area->rseq_word ? rseq_section_at(thread->pc) : NULL;
  if (section)
    thread->pc = section->abort_ip;
  system_unlock();
}

static SignalAction take_action(Thread *thread, int number) {
  system_lock();
  SignalAction *kept = &thread->actions->of[number];
  SignalAction action = *kept;
  if (action.flags & SA_RESETHAND && action_has_handler(&action)) {
    kept->handler = WORD(SIG_DFL);
    signal_actions_install(number, kept);
  }
  system_unlock();
  return action;
}

void signal_deliver(Thread *thread) {
  const PendingSignal *signal = &thread->pending;
  if (presence_is_nudge(thread, &signal->info)) {
    signal_mask_release(thread, signal->mask);
    return;
  }
  SignalAction action = take_action(thread, signal->number);
  // A fault can be neither blocked nor ignored.
  bool is_fatal = signal->is_fault && (signal->mask_in_effect & SIGNAL_BIT(signal->number) ||
                                       action.handler == WORD(SIG_IGN));
  if (is_fatal || action.handler == WORD(SIG_DFL)) {
    take_default_action(thread);
  } else if (action.handler == WORD(SIG_IGN)) {
    signal_mask_release(thread, signal->mask);
  } else {
    if (is_repeatable)
      repeatable_note_signal(thread);
    abort_restartable_sequence(thread);
    uint64_t frame = write_frame(thread, &action);
    if (frame)
      enter_handler(thread, &action, frame);
    else
      force_segmentation_fault(thread);
  }
}

bool signal_return(Thread *thread) {
  const uint64_t restored_flags = FLAGS_ARITHMETIC | FLAG_DIRECTION | FLAG_ALIGNMENT_CHECK;
  SignalMask mask;
  if (!signal_mask_hold(thread, &mask))
    return false;
  uint64_t frame_end = thread->registers[RSP];
  Context context;
  if (!guest_read(&context, frame_end, sizeof context) ||
      !read_vector_state(thread, WORD(context.machine.fpregs))) {
    thread->pending = (PendingSignal){.mask = mask, .mask_in_effect = mask};
    force_segmentation_fault(thread);
    return true;
  }
  const greg_t *fields = context.machine.gregs;
  for (Register name = RAX; name < REGISTER_COUNT; name++)
    thread->registers[name] = fields[SIGNAL_CONTEXT_INDEX[name]];
  thread->pc = fields[REG_RIP];
  thread->flags = (thread->flags & ~restored_flags) | (fields[REG_EFL] & restored_flags);
  thread->is_tracing = fields[REG_EFL] & FLAG_TRAP;
  set_signal_stack(thread, context.stack);
  system_lock();
  transfer_end_signal(thread, frame_end);
  system_unlock();
  signal_mask_release(thread, context.mask);
  return true;
}
