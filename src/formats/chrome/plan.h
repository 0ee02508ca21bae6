// Decides where an export's frames lie in time. The first event gives their lengths.
#pragma once
#include "model/profile.h"

// Any time that is written is nearer to zero than twice this.
#define PLAN_TIME_LIMIT_NS (INT64_C(1) << 60)

typedef enum {
  LAYOUT_SPANS,   // Each call, at its time.
  LAYOUT_SAMPLES, // Each sample, at its time or as soon after as the one before has ended.
  LAYOUT_FLAME,   // Each stack once, side by side.
} Layout;

typedef struct {
  Layout layout;
  long double ns_per_value; // As it is stored. This type holds any 64-bit integer.
  bool is_time;             // The event is a time, and keeps its length.
  bool has_negatives;
} Plan;

// Real times are used where they account for the event's whole total.
Plan plan_choose(const Profile *profile);

// What the user must know to read the picture; empty if it is as it happened.
Str plan_describe(Arena *arena, const Profile *profile, Plan plan);

static inline bool plan_holds_time(int64_t time_ns) {
  return time_ns > -PLAN_TIME_LIMIT_NS && time_ns < PLAN_TIME_LIMIT_NS;
}
