#include "translator/guest/transfer.h"

#include "translator/guest/parked.h"
#include "translator/kernel/signal_frame.h"

static bool is_on_stack(const Thread *thread, FunctionId function) {
  return *thread_counter(thread, function_get(function)->depth) != 0;
}

static FunctionId innermost_function(const Thread *thread) {
  const Frame *frame = shadow_top(thread);
  while (!frame_is_call(frame) && !frame_is_mark(frame, MARK_BOTTOM))
    frame++;
  return frame_call(frame)->callee;
}

// Goes on in whichever function holds `pc`, as called from `site` if it has no frame.
static void arrive(Thread *thread, CallSite site) {
  thread->function = function_at(thread->pc, site.function);
  if (!is_on_stack(thread, thread->function))
    shadow_call(thread, site, thread->function, thread->registers[RSP]);
}

// Returns the innermost frame that outlives a move of the stack pointer, or the bottom mark.
static const Frame *innermost_live_frame(const Thread *thread) {
  uint64_t stack_pointer = thread->registers[RSP];
  bool stays_on_alternate = signal_stack_holds(thread, stack_pointer);
  const Frame *frame = shadow_top(thread);
  while (!frame_is_mark(frame, MARK_BOTTOM) &&
         (!frame_is_call(frame) || frame_return_slot(frame) < stack_pointer ||
          (!stays_on_alternate && signal_stack_holds(thread, frame_return_slot(frame)))))
    frame++;
  return frame;
}

static void unwind_to(Thread *thread, const Frame *live) {
  CallSite site = {0};
  if (live > shadow_top(thread) && frame_is_call(live - 1))
    site = (CallSite){frame_call(live - 1)->site, frame_call(live - 1)->caller};
  shadow_pop_to(thread, live);
  if (site.function == NO_FUNCTION && frame_is_call(live)) {
    site.function = frame_call(live)->callee;
    site.address = journal->functions[site.function].entry;
  }
  arrive(thread, site);
}

// A jump up the same stack, as by longjmp or an exception, lands within a function that is on it.
static bool stays_on_stack(const Thread *thread) {
  const Frame *live = innermost_live_frame(thread);
  if (live == shadow_top(thread) || !frame_is_call(live))
    return false;
  FunctionId function = place_of(thread->pc, frame_call(live)->callee).function;
  return journal->functions[function].entry != thread->pc && is_on_stack(thread, function);
}

void transfer_jump(Thread *thread, CallSite site) {
  uint64_t stack_pointer = thread->registers[RSP];
  const Frame *top = shadow_top(thread);
  bool may_have_switched = function_get(site.function)->loads_stack_pointer;
  if (stack_pointer == frame_return_slot(top) ||
      (!may_have_switched && stack_pointer < frame_return_slot(top))) {
    thread->function = function_at(thread->pc, site.function);
    if (thread->function != site.function)
      shadow_tail_call(thread, site, thread->function, stack_pointer);
    return;
  }

  if (!may_have_switched || parked_switch(thread, stack_pointer, thread->pc) ||
      stays_on_stack(thread)) {
    unwind_to(thread, innermost_live_frame(thread));
  } else {
    parked_add(thread);
    arrive(thread, (CallSite){0});
  }
}

void transfer_return(Thread *thread, CallSite site, uint64_t stack_pointer) {
  const Frame *live = shadow_top(thread);
  while (frame_is_call(live) && frame_return_slot(live) == stack_pointer)
    live++;
  if (live > shadow_top(thread))
    unwind_to(thread, live);
  else if (site.function == NO_FUNCTION)
    unwind_to(thread, innermost_live_frame(thread));
  else
    transfer_jump(thread, site);
}

void transfer_end_signal(Thread *thread, uint64_t frame_end) {
  const Frame *mark = shadow_top(thread);
  while (!frame_is_mark(mark, MARK_BOTTOM) &&
         !(frame_is_mark(mark, MARK_SIGNAL) && frame_return_slot(mark) == frame_end))
    mark++;
  FunctionId interrupted = innermost_function(thread);
  if (frame_is_mark(mark, MARK_SIGNAL)) {
    interrupted = (FunctionId)mark->total;
    shadow_pop_to(thread, mark + 1);
  }
  thread->function = function_at(thread->pc, interrupted);
  // The handler may have changed the context.
  if (thread->function != interrupted)
    transfer_jump(thread, (CallSite){journal->functions[interrupted].entry, interrupted});
}
