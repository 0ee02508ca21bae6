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
  if (is_on_stack(thread, thread->function))
    shadow_go_on_in(thread, thread->function);
  else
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

// A jump up the same stack, as by longjmp or an exception, lands in the function that
// made the outermost of the calls that it skips.
static bool stays_on_stack(const Thread *thread) {
  const Frame *live = innermost_live_frame(thread);
  if (live == shadow_top(thread) || !frame_is_call(live))
    return false;
  const Frame *skipped = live - 1;
  FunctionId caller = frame_is_mark(skipped, MARK_SIGNAL) ? (FunctionId)skipped->total
                                                          : frame_call(skipped)->caller;
  return place_of(thread->pc, caller).function == caller &&
         journal->functions[caller].entry != thread->pc;
}

// Gives the thread the frames of the stack that it is now on, or none if that is a new one.
static bool find_stack(Thread *thread) {
  uint64_t stack_pointer = thread->registers[RSP];
  if (parked_switch(thread, stack_pointer, thread->pc) || stays_on_stack(thread) ||
      parked_follow_move(thread, stack_pointer, thread->pc))
    return true;
  parked_add(thread);
  return false;
}

bool transfer_may_switch(const Thread *thread, FunctionId from, uint64_t target) {
  enum { LARGEST_FRAME = MEBIBYTE };
  if (!function_get(from)->loads_stack_pointer)
    return false;
  // A virtual machine loads the stack pointer all the time, as it moves between its own frames.
  const Region *region = regions_find(target);
  bool is_generated =
      function_get(from)->image == IMAGE_GENERATED && region && region->image == IMAGE_GENERATED;
  uint64_t distance = thread->registers[RSP] - frame_return_slot(shadow_top(thread));
  return !is_generated || distance + LARGEST_FRAME > 2 * WORD(LARGEST_FRAME);
}

void transfer_jump(Thread *thread, CallSite site) {
  uint64_t stack_pointer = thread->registers[RSP];
  const Frame *top = shadow_top(thread);
  bool may_have_switched = transfer_may_switch(thread, site.function, thread->pc);
  if (stack_pointer == frame_return_slot(top) ||
      (!may_have_switched && stack_pointer < frame_return_slot(top))) {
    thread->function = function_at(thread->pc, site.function);
    if (thread->function != site.function)
      shadow_tail_call(thread, site, thread->function, stack_pointer);
    return;
  }

  if (!may_have_switched || find_stack(thread))
    unwind_to(thread, innermost_live_frame(thread));
  else
    arrive(thread, (CallSite){0});
}

bool transfer_is_call_elsewhere(const Thread *thread, const Block *from, uint64_t target) {
  Function *function = function_get(from->function);
  if (!from->loads_stack_pointer || function->image == IMAGE_GENERATED ||
      place_of(target, NO_FUNCTION).is_stubs)
    return false;
  // The next stack that it switches to may lie right beside the one that it leaves.
  function->calls_elsewhere |=
      frame_return_slot(shadow_top(thread)) - thread->registers[RSP] > PAGE_BYTES;
  return function->calls_elsewhere;
}

void transfer_call(Thread *thread, CallSite site) {
  parked_add_copy(thread);
  thread->function = function_at(thread->pc, NO_FUNCTION);
  shadow_call(thread, site, thread->function, thread->registers[RSP]);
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
