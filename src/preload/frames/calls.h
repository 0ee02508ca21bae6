// What the agent does around each call that it stands in front of.
#pragma once
#include "preload/frames/gpu_timer.h"
#include "preload/frames/hooks.h"

// Calls `real` with eleven words, which is the most that any takes.
Word calls_make(const Hook *hook, void *real, const Word *arguments);

typedef struct {
  GlTotals totals;
  bool is_in_call; // What a library calls in its turn is not the program's.
  bool is_in_list;
  Word drawable; // The last that was made current, or 0.
} ThreadCalls;

extern __thread ThreadCalls own_calls;

// The same, quicker, for the calls that come by the thousand. None has more than seven arguments.
static inline __attribute__((always_inline)) Word calls_draw(void *real, const Word *a) {
  typedef Word Draw(Word, Word, Word, Word, Word, Word, Word);
  bool was_in_call = own_calls.is_in_call;
  own_calls.is_in_call = true;
  if (!was_in_call && !own_calls.is_in_list) {
    own_calls.totals.draw_calls++;
    gpu_timer_note_drawing();
  }
  Word result = ((Draw *)real)(a[0], a[1], a[2], a[3], a[4], a[5], a[6]); // NOLINT(*-magic-numbers)
  own_calls.is_in_call = was_in_call;
  return result;
}

void calls_note_missed_hook(void);
