// Marks the profile where something happened that a repeatable run cannot repeat.
#pragma once
#include <stdbool.h>

typedef enum {
  CAVEAT_THREADS,
  CAVEAT_CHILDREN,
  CAVEAT_POLLED_CHILD,
  CAVEAT_PROCESS_ID,
  CAVEAT_SIGNALS,
  CAVEAT_STREAMS,
  CAVEAT_WAITS,
  CAVEAT_RINGS,
  CAVEAT_ADDRESSES,
  CAVEAT_PROCESSOR,
} Caveat;

// These three must not have the lock.
void caveat_note(Caveat caveat);
void caveats_note_clone(bool is_thread);
void caveats_note_call(int number);

void caveats_note_reaped(void);
void caveats_begin_process(void);
