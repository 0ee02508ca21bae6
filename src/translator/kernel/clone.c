#include "translator/kernel/clone.h"

#include "translator/data/storage.h"
#include "translator/guest/collection.h"
#include "translator/guest/memory.h"
#include "translator/guest/presence.h"
#include "translator/guest/shadow.h"
#include "translator/heap/telling.h"
#include "translator/host/channel.h"
#include "translator/kernel/signal_actions.h"
#include "translator/kernel/signal_mask.h"
#include "translator/repeatable/repeatable.h"

#include <errno.h>
#include <linux/sched.h>
#include <string.h>

// The call in one form, whichever system call it was.
typedef struct {
  SystemCall call;
  union {
    struct clone_args fields;
    char room_for_newer_fields[256];
  } arguments;
  uint64_t flags, stack_pointer, fs_base;
  uint64_t seed; // In a repeatable run.
} Clone;

static int read_clone(Clone *clone, const SystemCall *call) {
  *clone = (Clone){.call = *call};
  if (call->number == SYS_fork)
    clone->call = (SystemCall){SYS_clone, {SIGCHLD}};
  if (call->number == SYS_vfork)
    clone->call = (SystemCall){SYS_clone, {CLONE_VM | CLONE_VFORK | SIGCHLD}};
  if (clone->call.number == SYS_clone) {
    clone->flags = (uint32_t)clone->call.arguments[0];
    clone->stack_pointer = clone->call.arguments[1];
    clone->fs_base = clone->call.arguments[4];
    clone->call.arguments[1] = 0;
    return 0;
  }
  struct clone_args *fields = &clone->arguments.fields;
  if (call->arguments[1] > sizeof clone->arguments)
    return -E2BIG;
  if (!guest_read(fields, call->arguments[0], call->arguments[1]))
    return -EFAULT;
  if (!fields->stack != !fields->stack_size)
    return -EINVAL;
  clone->flags = fields->flags;
  clone->stack_pointer = fields->stack + fields->stack_size;
  clone->fs_base = fields->tls;
  fields->stack = fields->stack_size = 0;
  // The child needs our handlers, so it clears the program's by itself.
  if (!(fields->flags & CLONE_SIGHAND))
    fields->flags &= ~CLONE_CLEAR_SIGHAND;
  clone->call.arguments[0] = WORD(fields);
  return 0;
}

static void clear_handlers(Thread *child) {
  for (int number = 1; number <= LAST_SIGNAL; number++) {
    SignalAction *action = &child->actions->of[number];
    if (action_has_handler(action))
      *action = (SignalAction){0};
  }
}

static void set_up_child(Thread *child, const Clone *clone) {
  if (clone->stack_pointer)
    child->registers[RSP] = clone->stack_pointer;
  if (clone->flags & CLONE_SETTLS)
    child->fs_base = clone->fs_base;
  if (clone->flags & CLONE_CLEAR_SIGHAND && !(clone->flags & CLONE_SIGHAND))
    clear_handlers(child);
  if (is_repeatable)
    repeatable_begin_child(child, clone->flags, clone->seed);
}

static SavedStack copy_stack(const Thread *thread) {
  return shadow_copy(thread, system_reserve(shadow_depth(thread) * sizeof(Frame)));
}

static void release_stack(SavedStack stack) {
  system_release(stack.frames, stack.count * sizeof(Frame));
}

static int64_t share_memory(Thread *parent, const Clone *clone, SignalMask mask) {
  system_lock();
  Thread *child = thread_new();
  telling_note_thread(child);
  if (clone->stack_pointer && clone->flags & CLONE_SETTLS)
    storage_note_thread(clone->stack_pointer, clone->fs_base);
  child->own_actions = *parent->actions;
  if (!clone->stack_pointer) {
    SavedStack stack = copy_stack(parent);
    shadow_resume(child, stack);
    release_stack(stack);
    child->function = parent->function;
  }
  collection_begin_child(child, collection_legacy(parent, clone->flags & CLONE_THREAD));
  system_unlock();
  memcpy(child->registers, parent->registers, sizeof child->registers);
  child->registers[RAX] = 0;
  child->registers[RCX] = child->pc = parent->pc;
  child->registers[R11] = child->flags = parent->flags;
  child->vector_state = parent->vector_state;
  child->fs_base = parent->fs_base;
  child->area->guest_gs_base = parent->area->guest_gs_base;
  child->mask_at_start = mask;
  child->actions = clone->flags & CLONE_SIGHAND ? parent->actions : &child->own_actions;
  bool is_vfork = clone->flags & CLONE_VFORK;
  child->is_vfork_child = is_vfork;
  if (is_vfork)
    child->alternate_stack = parent->alternate_stack;
  if (!(clone->flags & CLONE_THREAD))
    child->area->number = 1;
  set_up_child(child, clone);

  int64_t result = switch_clone(&clone->call, child);
  if (result < 0 || is_vfork)
    thread_discard(child);
  return result;
}

static int64_t copy_memory(Thread *thread, const Clone *clone) {
  system_lock();
  // The parent goes on using its shadow stack, which the child would share.
  SavedStack stack = copy_stack(thread);
  uint64_t guest_gs_base = thread->area->guest_gs_base;
  uint64_t rseq_word = thread->area->rseq_word;
  Legacy legacy = collection_legacy(thread, false);
  int64_t result = system_call(&clone->call);
  if (result == 0) {
    system_enter_host();
    thread->actions = signal_actions_adopt(thread->actions);
    thread->is_vfork_child = false;
    journal_fork();
    telling_note_fork();
    presence_open_cache();
    collection_begin_process(&legacy);
    thread_fork(thread);
    channel_forget_segments();
    thread->area->guest_gs_base = guest_gs_base;
    thread->area->rseq_word = rseq_word;
    shadow_resume(thread, stack);
    collection_begin_child(thread, legacy);
    set_up_child(thread, clone);
  }
  system_unlock();
  release_stack(stack);
  return result;
}

int64_t clone_run(Thread *thread, const SystemCall *call) {
  Clone clone;
  int error = read_clone(&clone, call);
  if (error)
    return error;
  SignalMask mask;
  if (!signal_mask_hold(thread, &mask))
    return CALL_NOT_STARTED;
  // Until it has moved in, a child would take a signal for its parent's.
  signal_mask_set(ALL_SIGNALS);
  if (is_repeatable)
    clone.seed = repeatable_plan_child(thread, clone.flags);
  int64_t result =
      clone.flags & CLONE_VM ? share_memory(thread, &clone, mask) : copy_memory(thread, &clone);
  signal_mask_release(thread, mask);
  return result;
}
