// The line of the user's own code that answers for the most cost: its own instructions, and
// the foreign code that it calls or inlines, but not the user's other functions.
#pragma once
#include "model/profile.h"

typedef struct {
  StringId file;
  uint32_t line;
  StringId function; // The name of the innermost function, which may have been inlined.
  int64_t cost;
  bool is_estimate;
  StringId helper; // The name of the foreign function, called or inlined, that costs it most.
  int64_t helper_cost;
} HotLine;

// Returns false if no line of the user's has any cost.
bool hot_line_find(const Profile *profile, EventId event, HotLine *result);
