#include "translator/guest/shadow.h"

#include "translator/host/table.h"

// No return address has this bit, so translated code leaves such a frame to us.
static const uint64_t NEVER_MATCHES = WORD(1) << 63;

static Table calls_by_site;

static Frame *bottom(const Thread *thread) {
  return (Frame *)((char *)thread->area + AREA_SIZE) - 1;
}

static uint64_t *depth_of(const Thread *thread, FunctionId function) {
  return thread_counter(thread, function_get(function)->depth);
}

static void push(Thread *thread, Frame frame) {
  Frame *top = shadow_top(thread) - 1;
  *top = frame;
  thread->area->top = WORD(top);
  if (frame.call) {
    top->total = thread->area->total;
    ++*depth_of(thread, journal->calls[frame.call].callee);
  }
}

static void pop(Thread *thread, bool has_returned) {
  const Frame *frame = shadow_top(thread);
  thread->area->top = WORD(frame + 1);
  if (!frame->call)
    return;
  const JournalCall *call = &journal->calls[frame->call];
  if (--*depth_of(thread, call->callee) == 0)
    *thread_counter(thread, call->slot + CALL_INCLUSIVE) += thread->area->total - frame->total;
  else
    *thread_counter(thread, call->slot + CALL_RECURSIVE) += has_returned;
}

void shadow_init(Thread *thread) {
  thread->area->top = WORD(bottom(thread) + 1);
  shadow_mark(thread, MARK_BOTTOM, 0, 0);
}

static CallId count_call(Thread *thread, CallSite site, FunctionId callee) {
  CallId id = table_get(&calls_by_site, site.address, callee);
  if (!id || journal->calls[id].caller != site.function) {
    id = journal_add_call(site.address, site.function, callee);
    table_set(&calls_by_site, site.address, callee, id);
  }
  *thread_counter(thread, journal->calls[id].slot + CALL_COUNT) += site.function != NO_FUNCTION;
  return id;
}

void shadow_call(Thread *thread, CallSite site, FunctionId callee, uint64_t stack_pointer) {
  push(thread, (Frame){.return_address = NEVER_MATCHES,
                       .stack_pointer = stack_pointer,
                       .call = count_call(thread, site, callee)});
}

void shadow_tail_call(Thread *thread, CallSite site, FunctionId callee, uint64_t stack_pointer) {
  if (*depth_of(thread, callee) == 0) {
    shadow_call(thread, site, callee, stack_pointer);
  } else if (site.function != NO_FUNCTION) {
    CallId id = count_call(thread, site, callee);
    ++*thread_counter(thread, journal->calls[id].slot + CALL_RECURSIVE);
  }
}

void shadow_mark(Thread *thread, Mark mark, uint64_t note, uint64_t stack_pointer) {
  push(thread, (Frame){note, NEVER_MATCHES, stack_pointer, mark, 0});
}

void shadow_pop_to(Thread *thread, const Frame *frame) {
  while (shadow_top(thread) < frame)
    pop(thread, true);
}

void shadow_forget_landings(Thread *thread) {
  for (Frame *frame = shadow_top(thread); frame < bottom(thread); frame++)
    frame->return_address |= NEVER_MATCHES;
}

size_t shadow_depth(const Thread *thread) {
  return bottom(thread) - shadow_top(thread);
}

void shadow_suspend(Thread *thread) {
  while (shadow_top(thread) < bottom(thread))
    pop(thread, false);
}

void shadow_resume(Thread *thread, SavedStack stack) {
  while (stack.count)
    push(thread, stack.frames[--stack.count]);
}
