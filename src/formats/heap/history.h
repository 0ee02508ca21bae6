// Gathers one part's heap over time in bounded memory. When there are too many moments, every other
// one is dropped, and from then on only half as many are due.
#pragma once
#include "model/profile.h"

typedef VEC(Holding) Holdings;

typedef struct {
  Moment moment;
  Holdings holdings;
  uint64_t order; // How many moments had been offered by then.
} KeptMoment;

// Set `most`, to an even number, and zero the rest.
typedef struct {
  size_t most;
  VEC(KeptMoment) kept;
  uint64_t offered;
  unsigned halvings;
} HeapHistory;

void heap_history_free(HeapHistory *history);

// Offers a moment, and says whether to add it.
static inline bool heap_history_offer(HeapHistory *history) {
  return !(history->offered++ & (((uint64_t)1 << history->halvings) - 1));
}

// Adds the moment that was last offered, and takes over its holdings. The last may come undue.
void heap_history_add(HeapHistory *history, Moment moment, Holdings holdings);

// Moves the moments into the profile, and `peak` among them by its order. If that is the order of a
// kept moment, it replaces that one if `is_offered`, and else follows it.
void heap_history_store(HeapHistory *history, KeptMoment peak, bool is_offered, Profile *profile);
