#include "translator/guest/shadow.h"

#include "translator/guest/collection.h"
#include "translator/host/table.h"
#include "translator/stacks/frames.h"

// No stack pointer has this bit, so translated code leaves such a frame to us.
static const uint64_t NEVER_MATCHES = WORD(1) << 63;

static Table calls_by_site;
static JournalCall *kept;
static Table kept_ids;

static Frame *bottom(const Thread *thread) {
  return (Frame *)((char *)thread->area + AREA_SIZE) - 1;
}

static uint64_t *depth_of(const Thread *thread, FunctionId function) {
  return thread_counter(thread, function_get(function)->depth);
}

const JournalCall *frame_call(const Frame *frame) {
  CallId id = 0;
  if (frame->landing & FRAME_NAMES_CALL)
    id = (CallId)frame->landing;
  else if (frame_is_call(frame))
    id = journal_call_landing_at(frame->landing);
  return &journal->calls[id];
}

// Settles what a deferred call has put off, or with -1 puts it off again.
static void settle(Thread *thread, const JournalCall *call, int64_t times) {
  *thread_counter(thread, call->slot + CALL_COUNT) += times * call->is_deferred;
  thread->area->total += times * call->pending;
}

static uint64_t *event_at_entry(const Thread *thread, FunctionId function, EventKind event) {
  return thread_counter(thread,
                        journal_event_slot(journal->functions[function].events_at_entry, event));
}

// A call's total is its detour here, or 0.
static void push(Thread *thread, Frame frame) {
  const JournalCall *call = frame_call(&frame);
  uint64_t detour = frame_is_call(&frame) ? frame.total : 0;
  if (frame_is_call(&frame)) {
    settle(thread, call, -1);
    frame.total = thread->area->total;
    if (++*depth_of(thread, call->callee) == 1)
      EACH_EVENT (event, journal_events)
        *event_at_entry(thread, call->callee, event) = thread->area->events[event];
    collection_note_frame(thread, call->callee, *depth_of(thread, call->callee), 1);
  }
  shadow_top(thread)[-1] = frame;
  if (stacks_are_on())
    stack_frames_open(thread, shadow_top(thread) - 1, call->callee, detour);
  thread->area->top -= sizeof frame;
}

static void recount(const Thread *thread, int64_t times) {
  if (stacks_are_on())
    stack_frames_recount(thread, times);
}

// For a frame that is no new call.
static void push_uncounted(Thread *thread, Frame frame) {
  push(thread, frame);
  recount(thread, frame_is_mark(&frame, MARK_BOTTOM) ? 0 : -1);
}

// Returns the frame as it must be to be pushed again.
static Frame set_aside(const Thread *thread, const Frame *frame) {
  Frame copy = *frame;
  if (stacks_are_on() && frame_is_call(frame))
    copy.total = stack_frames_detour(thread, frame, frame_call(frame)->callee);
  return copy;
}

static void add_inclusive(Thread *thread, const JournalCall *call, const Frame *frame) {
  *thread_counter(thread, call->slot + CALL_INCLUSIVE) += thread->area->total - frame->total;
  EACH_EVENT (event, journal_events)
    *thread_counter(thread, journal_event_slot(call->slot + CALL_EVENTS, event)) +=
        thread->area->events[event] - *event_at_entry(thread, call->callee, event);
}

static void pop(Thread *thread, bool has_returned) {
  const Frame *frame = shadow_top(thread);
  thread->area->top = WORD(frame + 1);
  if (stacks_are_on())
    stack_frames_close(thread, frame);
  if (!frame_is_call(frame))
    return;
  const JournalCall *call = frame_call(frame);
  collection_note_frame(thread, call->callee, *depth_of(thread, call->callee), -1);
  if (--*depth_of(thread, call->callee) == 0)
    add_inclusive(thread, call, frame);
  else
    *thread_counter(thread, call->slot + CALL_RECURSIVE) += has_returned;
  settle(thread, call, 1);
}

void shadow_init(Thread *thread) {
  thread->area->top = WORD(bottom(thread) + 1);
  shadow_mark(thread, MARK_BOTTOM, 0, 0);
}

static CallId count_call(Thread *thread, CallSite site, FunctionId callee) {
  CallId id = table_get(&calls_by_site, site.address, callee);
  if (!id || journal->calls[id].caller != site.function) {
    id = journal_add_call(
        (JournalCall){.site = site.address, .caller = site.function, .callee = callee});
    table_set(&calls_by_site, site.address, callee, id);
  }
  *thread_counter(thread, journal->calls[id].slot + CALL_COUNT) += site.function != NO_FUNCTION;
  return id;
}

static uint64_t unmatched(uint64_t return_slot) {
  return (return_slot + sizeof(uint64_t)) | NEVER_MATCHES;
}

uint64_t frame_return_slot(const Frame *frame) {
  return (frame->stack_pointer & ~NEVER_MATCHES) - sizeof(uint64_t);
}

void shadow_call(Thread *thread, CallSite site, FunctionId callee, uint64_t stack_pointer) {
  push(thread, (Frame){.landing = FRAME_NAMES_CALL | count_call(thread, site, callee),
                       .stack_pointer = unmatched(stack_pointer)});
  recount(thread, site.function == NO_FUNCTION ? -1 : 0);
  if (function_is_watched(callee))
    collection_note_call(thread, callee, *depth_of(thread, callee));
}

void shadow_recount_call(Thread *thread, int64_t times) {
  const JournalCall *call = frame_call(shadow_top(thread));
  if (call->caller != NO_FUNCTION) {
    *thread_counter(thread, call->slot + CALL_COUNT) += times;
    recount(thread, times);
  }
}

void shadow_tail_call(Thread *thread, CallSite site, FunctionId callee, uint64_t stack_pointer) {
  if (*depth_of(thread, callee) == 0) {
    shadow_call(thread, site, callee, stack_pointer);
  } else if (site.function != NO_FUNCTION) {
    CallId id = count_call(thread, site, callee);
    ++*thread_counter(thread, journal->calls[id].slot + CALL_RECURSIVE);
    if (stacks_are_on())
      stack_frames_jump(thread, callee);
  } else {
    shadow_go_on_in(thread, callee);
  }
}

void shadow_go_on_in(Thread *thread, FunctionId function) {
  if (stacks_are_on() && stack_frames_function(thread) != function) {
    stack_frames_jump(thread, function);
    stack_frames_recount(thread, -1);
  }
}

void shadow_mark(Thread *thread, Mark mark, uint64_t note, uint64_t stack_pointer) {
  push_uncounted(thread, (Frame){mark, note, unmatched(stack_pointer)});
}

void shadow_pop_to(Thread *thread, const Frame *frame) {
  while (shadow_top(thread) < frame) {
    FunctionId callee = frame_call(shadow_top(thread))->callee;
    pop(thread, true);
    if (function_is_watched(callee))
      collection_note_return(thread, callee, *depth_of(thread, callee));
  }
}

size_t shadow_depth(const Thread *thread) {
  return bottom(thread) - shadow_top(thread);
}

SavedStack shadow_copy(const Thread *thread, Frame *to) {
  for (size_t i = 0; i < shadow_depth(thread); i++)
    to[i] = set_aside(thread, shadow_top(thread) + i);
  return (SavedStack){to, shadow_depth(thread)};
}

void shadow_suspend(Thread *thread) {
  while (shadow_top(thread) < bottom(thread))
    pop(thread, false);
}

void shadow_resume(Thread *thread, SavedStack stack) {
  while (stack.count)
    push_uncounted(thread, stack.frames[--stack.count]);
}

SavedStack shadow_close(Thread *thread) {
  SavedStack stack = {shadow_top(thread), shadow_depth(thread)};
  for (Frame *frame = stack.frames; frame < bottom(thread); frame++) {
    Frame closed = set_aside(thread, frame);
    pop(thread, true);
    *frame = closed;
  }
  return stack;
}

void shadow_reopen(Thread *thread, SavedStack stack) {
  while (stack.count) {
    push_uncounted(thread, stack.frames[--stack.count]);
    const JournalCall *call = frame_call(shadow_top(thread));
    if (frame_is_call(shadow_top(thread)) && *depth_of(thread, call->callee) > 1)
      --*thread_counter(thread, call->slot + CALL_RECURSIVE);
  }
}

void shadow_redirect_call(Thread *thread, FunctionId callee) {
  JournalCall call = *frame_call(shadow_top(thread));
  uint64_t return_slot = frame_return_slot(shadow_top(thread));
  CallSite site = {call.site, call.caller};
  recount(thread, call.caller != NO_FUNCTION ? -1 : 0);
  pop(thread, false);
  // Its own counter also counts a way out of a block, so another row takes the call back.
  CallId taken_back = count_call(thread, site, call.callee);
  *thread_counter(thread, journal->calls[taken_back].slot + CALL_COUNT) -=
      call.caller != NO_FUNCTION ? 2 : 0;
  shadow_call(thread, site, callee, return_slot);
}

static CallId keep_call(const JournalCall *call) {
  CallId id = table_get(&kept_ids, call->slot, 0);
  if (!id) {
    kept = kept_ids.count ? kept : system_reserve(CALL_LIMIT * sizeof *kept);
    id = kept_ids.count + 1;
    kept[id] = (JournalCall){.site = call->site,
                             .caller = functions_keep(call->caller),
                             .callee = functions_keep(call->callee)};
    table_set(&kept_ids, call->slot, 0, id);
  }
  return id;
}

void shadow_keep(SavedStack stack) {
  for (Frame *frame = stack.frames; frame < stack.frames + stack.count; frame++) {
    frame->stack_pointer |= NEVER_MATCHES;
    if (frame_is_call(frame)) {
      frame->landing = FRAME_NAMES_CALL | keep_call(frame_call(frame));
      frame->total = stacks_are_on() ? stack_frames_keep(frame->total) : 0;
    } else if (frame_is_mark(frame, MARK_SIGNAL)) {
      frame->total = functions_keep((FunctionId)frame->total);
    }
  }
}

void shadow_restart(void) {
  for (CallId id = 1; id <= kept_ids.count; id++)
    journal_add_call(kept[id]);
  if (kept_ids.count)
    system_release(kept, CALL_LIMIT * sizeof *kept);
  table_clear(&kept_ids);
  table_clear(&calls_by_site);
  stack_frames_restart();
}
