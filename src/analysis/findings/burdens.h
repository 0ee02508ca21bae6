// Gathers what lines answer for by the loop that repeats them, which may be in a caller.
#pragma once
#include "analysis/findings/blame.h"

typedef struct {
  const Loop *loop;    // Null in a profile without jumps,
  FunctionId function; // where a function that calls far more often than it is called stands in.
  double loop_share;   // With all that it calls.
  double share, count; // Of the lines, as far as this loop leads to them.
  OwnPlace place;      // The line with the greatest count.
  bool is_estimate;
} Burden;

typedef struct {
  Burden *items;
  size_t count;
} Burdens;

// With `is_inner_work`, the loop that holds a line's location is the work and not what repeats it.
Burdens burdens_find(Inquiry *inquiry, Blames blames, bool is_inner_work);

// "the loop at list.c:12"
const char *burden_loop_name(Inquiry *inquiry, const Burden *burden);

// "1,000", or "about 997" for a count that was shared out among callers.
const char *burden_count(Inquiry *inquiry, const Burden *burden);
