// The shadow stack, for all that translated code does not do by itself: the start
// of a stack, signals, lazy binding, and jumps and returns that skip frames.
//
// The function that a thread is running always has a frame, so no function's
// self cost exceeds its inclusive cost. Everything here needs the lock, and acts
// where the thread's running total is exact.
#pragma once
#include "translator/guest/thread.h"

typedef struct {
  uint64_t address;
  FunctionId function;
} CallSite;

// A frame with no call marks a place. Its kind is kept as the landing, and a note as the total.
typedef enum { MARK_BOTTOM, MARK_SIGNAL, MARK_BINDING } Mark;

static inline Frame *shadow_top(const Thread *thread) {
  return (Frame *)thread->area->top;
}

static inline bool frame_is_mark(const Frame *frame, Mark mark) {
  return frame->landing == mark;
}

static inline bool frame_is_call(const Frame *frame) {
  return frame->landing >= FRAME_MARKS;
}

// Where the program keeps the frame's return address.
uint64_t frame_return_slot(const Frame *frame);

// For a mark, a call with no caller and no callee.
const JournalCall *frame_call(const Frame *frame);

void shadow_init(Thread *thread);

// Opens a frame whose return address lies at `stack_pointer`. With no function
// at `site`, it begins a stack.
void shadow_call(Thread *thread, CallSite site, FunctionId callee, uint64_t stack_pointer);

// Like shadow_call, but a function that is on the stack gets no further frame.
void shadow_tail_call(Thread *thread, CallSite site, FunctionId callee, uint64_t stack_pointer);

// For a thread that arrives, by no call, in a function that is on the stack.
void shadow_go_on_in(Thread *thread, FunctionId function);

void shadow_mark(Thread *thread, Mark mark, uint64_t note, uint64_t stack_pointer);

// Closes the frames above `frame`.
void shadow_pop_to(Thread *thread, const Frame *frame);

// The number of frames above the bottom mark.
size_t shadow_depth(const Thread *thread);

// Copies the frames, for shadow_resume.
SavedStack shadow_copy(const Thread *thread, Frame *to);

// Closes every frame for now, without counting it as returned.
void shadow_suspend(Thread *thread);

// Opens the frames again on an empty stack. Their cost counts from now.
void shadow_resume(Thread *thread, SavedStack stack);

// Like those two, for where the counts before and after are not added together: each call counts,
// recursive or not, where it began. The frames stay readable until the area gets new ones.
SavedStack shadow_close(Thread *thread);
void shadow_reopen(Thread *thread, SavedStack stack);

// Adds to the count of the top frame's call, which the translator has made.
void shadow_recount_call(Thread *thread, int64_t times);

// Makes the top frame, in which nothing has run, a call to another function.
void shadow_redirect_call(Thread *thread, FunctionId callee);

// Before a flush: rewrites suspended frames to the ids that they will have after the restart.
void shadow_keep(SavedStack stack);
void shadow_restart(void);
