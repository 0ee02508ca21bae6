// Notes one call of the allocator. Only a thread's outermost call counts: an allocator may call
// itself, and so may the agent.
//
//   Tracker *tracker = tracker_enter(CALLER);
//   void *block = next_malloc()(size);
//   return tracker_leave_with(tracker, block, size, CALLER);
//
// Each function does nothing for a null tracker.
#pragma once
#include "preload/heap/stacks.h"

typedef struct Tracker Tracker;

// Takes a ring for the calling thread, and announces the program.
bool tracker_start(HeapSession *shared, const char *command, size_t size, uint32_t flags);

// Whether a recording is going on.
bool tracker_is_busy(void);

Tracker *tracker_enter(Caller caller);
void tracker_leave(Tracker *tracker);

// Returns the block, which may be null.
void *tracker_leave_with(Tracker *tracker, void *block, size_t size, Caller caller);

// Returns the block that this thread last noted, once.
void *tracker_take_last_block(void);

// Before the block is given back.
void tracker_free(Tracker *tracker, void *block);

// For `realloc`, which may or may not give the block back: the first before it, the second after.
void tracker_offer(Tracker *tracker);
void tracker_settle_offer(Tracker *tracker, void *freed_block, bool is_replaced);

// These two enter and leave by themselves.
void tracker_note_pool(PoolRequest request, HeapPoolCall call, Caller caller);
void tracker_note_map(HeapMapKind kind, HeapMapCall call);

// Tells that the process has lived until now.
void tracker_note_life(void);

// After the unloading of a library.
void tracker_forget_code(void);
