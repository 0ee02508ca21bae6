// One thread's way to the heap recorder: its ring, and the stacks that it has told of.
#pragma once
#include "preload/heap/outlet.h"
#include "translator/guest/thread.h"

enum { MOST_TOLD_FRAMES = 1 << 18 };

// A frame of the shadow stack, and the stack up to it.
typedef struct {
  uint64_t landing, hash;
  size_t count; // Of addresses.
} TellerFrame;

typedef struct Teller {
  Outlet outlet;
  uint32_t life;       // That of the process when it took its ring; 0 for a new thread.
  uint32_t stack;      // The number of that of the call in progress,
  uint64_t stamp;      // and when that offered its block.
  uint64_t salt;       // With which `known` was hashed.
  uint64_t told_total; // Of the thread's instructions.
  size_t told_count;   // The `addresses` that the recorder has too.
  size_t frame_count;
  uint32_t flushes; // After another, landings mean other calls.
  uint64_t known[HEAP_KNOWN_STACKS];
  uintptr_t addresses[MOST_TOLD_FRAMES]; // The last stack, outermost first.
  TellerFrame frames[MOST_TOLD_FRAMES];
} Teller;

// Returns the number by which the recorder knows the thread's stack. A new `salt` forgets all.
uint32_t teller_find_stack(Teller *teller, const Thread *thread, uint64_t salt);

void teller_tell_progress(Teller *teller, const Thread *thread);
