// Keeps the tree in step with what the translator itself does to the shadow stack, as
// sequences.h does for translated code. Everything here needs the lock, and stacks to be on.
#pragma once
#include "translator/guest/thread.h"
#include "translator/stacks/tree.h"

// For a frame that has just been pushed, or popped. A mark has no callee. `detour` is 0 unless the
// frame is opened again.
void stack_frames_open(const Thread *thread, Frame *frame, FunctionId callee, uint64_t detour);
void stack_frames_close(const Thread *thread, const Frame *frame);

// A call counts toward its node when it ends. This corrects that for the top frame.
void stack_frames_recount(const Thread *thread, int64_t times);

// The function that the top frame is in.
FunctionId stack_frames_function(const Thread *thread);

// Goes on in `function` within the top frame.
void stack_frames_jump(const Thread *thread, FunctionId function);

// A frame that is set aside may be opened again in another tree. Its node then follows from its
// callee, unless it has jumped on since: this returns 0, or else a name for the whole path.
uint64_t stack_frames_detour(const Thread *thread, const Frame *frame, FunctionId callee);

// Before a flush: returns the name that a detour will have after the restart.
uint64_t stack_frames_keep(uint64_t detour);
void stack_frames_restart(void);
