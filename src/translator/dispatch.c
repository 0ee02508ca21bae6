#include "translator/dispatch.h"

#include "translator/cache/edges.h"
#include "translator/cache/flush.h"
#include "translator/cache/indirect.h"
#include "translator/cache/translate.h"
#include "translator/evidence/tripwires.h"
#include "translator/guest/bad_code.h"
#include "translator/guest/binding.h"
#include "translator/guest/collection.h"
#include "translator/guest/memory.h"
#include "translator/guest/new_code.h"
#include "translator/guest/presence.h"
#include "translator/guest/requests.h"
#include "translator/guest/transfer.h"
#include "translator/kernel/rseq.h"
#include "translator/kernel/signal_catch.h"
#include "translator/kernel/signal_frame.h"
#include "translator/kernel/signal_trace.h"
#include "translator/kernel/system_calls.h"
#include "translator/simulation/replay.h"
#include "translator/x86/opcodes.h"

// A flush waits for lazy binding, which may be this very thread's.
enum { MOST_TRIES_TO_FLUSH = 16 };

static void restore_saved(Thread *thread) {
  restore_saved_registers(&thread->registers[RAX], &thread->registers[R11], &thread->flags,
                          thread->area);
}

static void stop_within(Thread *thread, BlockId block, uint32_t executed) {
  exit_count(thread, block, executed);
  thread->pc = block_address_after(block, executed);
  thread->function = block_get(block)->function;
}

// The jump or call itself faults, where it would otherwise be its target that does.
static void refuse_target(Thread *thread, const Exit *exit) {
  restore_saved(thread);
  thread->registers[RSP] += exit->kind == EXIT_INDIRECT_CALL ? sizeof(uint64_t) : 0;
  if (simulation_is_on())
    replay_take_back(thread, exit->block, exit->executed - 1);
  stop_within(thread, exit->block, exit->executed - 1);
  signal_raise_fault(thread, SIGSEGV, SI_KERNEL, 0);
}

// Such a jump may skip frames or change stacks, which only the translator can follow.
static bool may_leave_frame(const Thread *thread, const Exit *exit, uint64_t target) {
  const Block *from = block_get(exit->block);
  if (exit->kind != EXIT_INDIRECT_JUMP || from->stub.kind != STUB_NONE)
    return false;
  Place place = place_of(target, from->function);
  bool is_own = place.function == from->function &&
                place.is_bounded == place_of(from->address, from->function).is_bounded;
  if (is_own)
    return false;
  uint64_t stack_pointer = thread->registers[RSP];
  uint64_t frame = frame_return_slot(shadow_top(thread));
  bool may_switch = transfer_may_switch(thread, from->function, target);
  return stack_pointer > frame ||
         (may_switch && place.function != from->function && stack_pointer != frame);
}

// Generated code has no bounds, but a jump with nothing on the stack is to another function.
static void note_generated_tail_call(const Thread *thread, const Exit *exit, uint64_t target) {
  const Region *region = regions_find(target);
  if (exit->kind == EXIT_INDIRECT_JUMP && region && region->image == IMAGE_GENERATED &&
      thread->registers[RSP] == frame_return_slot(shadow_top(thread)))
    function_at(target, NO_FUNCTION);
}

static const uint8_t *take_indirect_exit(Thread *thread, ExitId id) {
  const Exit *exit = exit_get(id);
  uint64_t target = thread->registers[R11];
  if (!is_canonical_address(target) && block_get(exit->block)->stub.kind == STUB_NONE) {
    refuse_target(thread, exit);
    return NULL;
  }
  note_generated_tail_call(thread, exit, target);
  bool is_binding = binding_is_step(thread, exit, target);
  bool is_call_elsewhere = exit->kind == EXIT_INDIRECT_CALL &&
                           transfer_is_call_elsewhere(thread, block_get(exit->block), target);
  if (!is_binding && !is_call_elsewhere && !may_leave_frame(thread, exit, target))
    return indirect_link(id, target);

  restore_saved(thread);
  exit_count(thread, exit->block, exit->executed);
  thread->pc = target;
  if (is_binding)
    return binding_step(thread, id);
  (is_call_elsewhere ? transfer_call : transfer_jump)(thread, edge_site(exit));
  return NULL;
}

static void take_unmatched_return(Thread *thread, CallSite site) {
  uint64_t return_slot = thread->registers[RSP] - sizeof(uint64_t);
  thread->registers[RAX] = thread->area->saved_rax;
  thread->flags = x86_merge_flags(thread->flags, thread->area->saved_flags);
  if (!guest_read(&thread->pc, return_slot, sizeof thread->pc))
    thread->pc = return_slot;
  transfer_return(thread, site, return_slot);
}

static void enter_watched(Thread *thread, const Exit *exit) {
  exit_count(thread, exit->block, exit->executed);
  thread->pc = exit->target;
  thread->function = function_at(thread->pc, NO_FUNCTION);
  (exit->kind == EXIT_WATCHED_CALL ? shadow_call : shadow_tail_call)(
      thread, edge_site(exit), thread->function, thread->registers[RSP]);
}

// A child that stays on its parent's stack begins within its parent's calls.
static void start(Thread *thread) {
  if (shadow_depth(thread))
    return;
  thread->function = function_at(thread->pc, NO_FUNCTION);
  shadow_call(thread, (CallSite){0}, thread->function, thread->registers[RSP]);
}

// Returns where to go on, or null to go on at the thread's `pc`.
static const uint8_t *take_exit(Thread *thread, ExitId id, uint32_t *request) {
  Exit *exit = exit_get(id);
  if (id == EXIT_ID_CHANGED_RETURN) {
    take_unmatched_return(thread, (CallSite){0});
  } else if (id == EXIT_ID_SIGNAL) {
    if (simulation_is_on())
      replay_interrupted(thread, thread->interrupted_block, thread->interrupted_after,
                         thread->is_within_instruction);
    stop_within(thread, thread->interrupted_block, thread->interrupted_after);
  } else if (id == EXIT_ID_START) {
    start(thread);
  } else if (exit->kind == EXIT_INDIRECT_JUMP || exit->kind == EXIT_INDIRECT_CALL) {
    return take_indirect_exit(thread, id);
  } else if (exit->kind == EXIT_STRAY_RETURN) {
    take_unmatched_return(thread, edge_site(exit));
  } else if (exit->kind == EXIT_CALL &&
             transfer_is_call_elsewhere(thread, block_get(exit->block), exit->target)) {
    exit_count(thread, exit->block, exit->executed);
    thread->pc = exit->target;
    transfer_call(thread, edge_site(exit));
  } else if (exit->kind == EXIT_WATCHED_CALL || exit->kind == EXIT_WATCHED_JUMP) {
    enter_watched(thread, exit);
  } else if (exit->kind == EXIT_REQUEST) {
    stop_within(thread, exit->block, exit->executed);
    *request = exit->detail;
  } else if (exit->kind == EXIT_BAD_CODE) {
    stop_within(thread, exit->block, exit->executed);
    signal_trace_drop(thread);
    bad_code_reached(thread, exit->block);
  } else if (exit->kind != EXIT_CHANGED_CODE || !new_code_takes_call(thread, exit)) {
    return edge_link(exit);
  }
  return NULL;
}

static const uint8_t *code_at_pc(const Thread *thread) {
  return cache_pointer(block_get(translate_root(thread->pc, thread->function, false))->code);
}

// Most system calls need no lock, so threads do not queue for them.
static const uint8_t *take_system_call(Thread *thread, Exit *exit) {
  signal_trace_drop(thread);
  thread->may_block_faults |= (int)thread->registers[RAX] == SYS_rt_sigprocmask;
  if (!system_calls_run(thread, exit) || thread->pending.number)
    return NULL;
  if (!exit->linked) {
    system_lock();
    exit->linked = cache_offset(code_at_pc(thread));
    system_unlock();
  }
  return cache_pointer(exit->linked);
}

static const uint8_t *take_other_exit(Thread *thread, ExitId id) {
  if (id == EXIT_ID_START)
    presence_enter(thread);
  system_lock();
  rseq_note_thread(thread);
  uint32_t request = 0;
  const uint8_t *code = take_exit(thread, id, &request);
  if (!code && are_allocations_followed)
    allocations_follow(thread);
  bool is_flush_due = flush_is_due();
  system_unlock();
  if (request)
    requests_run(thread, request);
  if (code && is_flush_due)
    presence_nudge_self(thread);
  return code;
}

static const uint8_t *take_any_exit(Thread *thread, ExitId id) {
  if (id >= FIRST_EXIT_ID && exit_get(id)->kind == EXIT_SYSTEM_CALL)
    return take_system_call(thread, exit_get(id));
  if (id >= FIRST_EXIT_ID && exit_get(id)->kind == EXIT_TRIPWIRE)
    return tripwire_take(thread, exit_get(id));
  return take_other_exit(thread, id);
}

static const uint8_t *go_on_at_pc(Thread *thread) {
  for (collection_settle(thread); thread->pending.number; collection_settle(thread))
    signal_deliver(thread);
  system_lock();
  // Simulation may have become due while the thread waited, and must not start late.
  for (int tries = 0; tries < MOST_TRIES_TO_FLUSH; tries++) {
    bool is_flush_due = flush_is_due() && (tries == 0 || collection_needs_flush());
    if (!is_flush_due && !presence_is_wanted_outside(thread))
      break;
    system_unlock();
    presence_leave(thread);
    if (is_flush_due)
      flush_run();
    presence_enter(thread);
    collection_settle(thread);
    system_lock();
  }
  const uint8_t *code = code_at_pc(thread);
  system_unlock();
  return code;
}

const uint8_t *dispatch(Thread *thread) {
  thread->fs_base = system_enter_host();
  ExitId id = (ExitId)thread->area->exit;
  const uint8_t *code = take_any_exit(thread, id);
  if (!code)
    code = go_on_at_pc(thread);
  thread->flags |= thread->is_tracing ? FLAG_TRAP : 0;
  if (simulation_is_on())
    simulator_prepare(thread->area, thread->fs_base);
  system_leave_host(thread->fs_base);
  return code;
}
