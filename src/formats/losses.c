#include "formats/losses.h"

#include "analysis/whole_stacks.h"
#include "base/memory.h"

enum { MOST_EVENTS_NAMED = 4 };

static bool has_several_threads(const Profile *profile) {
  VEC_EACH (cost, &profile->costs)
    if (cost->thread != profile->costs.items->thread)
      return true;
  return false;
}

static bool has_calls(const Profile *profile) {
  VEC_EACH (call, &profile->calls)
    if (call->site)
      return true;
  return false;
}

static bool has_lines(const Profile *profile) {
  VEC_EACH (location, &profile->locations)
    if (location->line)
      return true;
  return false;
}

static bool has_negatives(const Profile *profile) {
  VEC_EACH (value, &profile->cost_values)
    if (*value < 0)
      return true;
  return false;
}

static bool has_first_event(const Profile *profile) {
  for (size_t row = 0; row < profile->costs.count; row++)
    if (*profile_cost_values(profile, row))
      return true;
  return false;
}

static Str name_of_event(const Profile *profile, size_t event) {
  return profile_string(profile, profile->events.items[event].name);
}

static Str list_other_events(Arena *arena, const Profile *profile) {
  size_t others = profile->events.count - 1;
  if (others > MOST_EVENTS_NAMED)
    return str_format(arena, "the %zu events other than %s (--event chooses)", others,
                      name_of_event(profile, 0).data);
  Str list = STR("");
  for (size_t i = 1; i <= others; i++) {
    const char *separator = i == others ? " and " : ", ";
    list = str_format(arena, "%s%s%s", list.data, i == 1 ? "" : separator,
                      name_of_event(profile, i).data);
  }
  return str_format(arena, "the event%s %s (--event chooses)", others > 1 ? "s" : "", list.data);
}

bool losses_threads_are_labels(const Profile *profile) {
  return profile->labels.count && profile->parts.count == 1;
}

static Str list_dropped(Arena *arena, const Profile *profile, Contents held) {
  bool calls = has_calls(profile);
  const struct {
    Content content;
    bool is_present;
    const char *name;
  } kinds[] = {
      {CONTENT_EVENTS, profile->events.count > 1, list_other_events(arena, profile).data},
      {CONTENT_CALLS, calls, "callers"},
      {CONTENT_CALL_COUNTS, calls && profile->flags & PROFILE_HAS_CALL_COUNTS, "call counts"},
      {CONTENT_STACKS, calls && profile_has_stacks(profile), "stacks"},
      {CONTENT_SMALL_FUNCTIONS, true, "the smaller functions and calls"},
      {CONTENT_THREADS, has_several_threads(profile) && !losses_threads_are_labels(profile),
       "threads"},
      {CONTENT_LABELS, profile->labels.count, "labels"},
      {CONTENT_LINES, has_lines(profile), "costs by line"},
      {CONTENT_INLINES, profile->inlines.count > 1, "inlined functions"},
      {CONTENT_JUMPS, profile->jumps.count, "jumps"},
      {CONTENT_DATA, profile->data_costs.count, "misses by data"},
      {CONTENT_TIMES, profile->samples.count || profile->spans.count, "times"},
      {CONTENT_FRAMES, profile->screen_frames.count, "frames"},
      {CONTENT_TRACKS, profile->track_points.count, "counters"},
      {CONTENT_HEAP_OVER_TIME, profile->moments.count, "the heap over time"},
      {CONTENT_BASE, profile->base_costs.count, "the base column"},
      {CONTENT_SOURCE, profile->sources.count, "source"},
      {CONTENT_CODE, profile->code.count, "machine code"},
  };
  Str list = STR("");
  for (size_t i = 0; i < COUNT_OF(kinds); i++)
    if (kinds[i].is_present && !(held & kinds[i].content))
      list = str_format(arena, "%s%s%s", list.data, list.size ? "; " : "", kinds[i].name);
  return list;
}

Contents losses_of_paths(const Profile *profile) {
  return whole_stacks_exist(profile) ? 0 : CONTENT_INLINES;
}

Losses losses_describe(Arena *arena, const Profile *profile, Contents held, const char *title) {
  Losses losses = {0};
  Str dropped = list_dropped(arena, profile, held);
  if (dropped.size)
    VEC_PUSH(&losses, str_format(arena, "the %s export drops: %s", title, dropped.data));
  if (!(held & (CONTENT_EVENTS | CONTENT_CALL_COUNTS | CONTENT_TRACKS)) &&
      !has_first_event(profile))
    VEC_PUSH(&losses, str_format(arena, "the %s export is empty, since no cost is in %s", title,
                                 name_of_event(profile, 0).data));
  size_t written = held & CONTENT_EVENTS ? profile->events.count : 1;
  for (size_t i = 0; !(held & CONTENT_FRACTIONS) && i < written; i++)
    if (profile->events.items[i].decimals)
      VEC_PUSH(&losses,
               str_format(arena, "the %s export has no fractions, so %s is written times 10^%u",
                          title, name_of_event(profile, i).data,
                          profile->events.items[i].decimals));
  if (held & CONTENT_NEEDS_COUNTS && !(profile->flags & PROFILE_HAS_CALL_COUNTS) &&
      has_calls(profile))
    VEC_PUSH(&losses, str_format(arena,
                                 "the %s export needs call counts, which the profile lacks, so "
                                 "each call site says 1",
                                 title));
  if (!(held & CONTENT_NEGATIVES) && has_negatives(profile))
    VEC_PUSH(&losses, str_format(arena,
                                 "the %s export has negative costs, which some of its readers "
                                 "skip or misread",
                                 title));
  return losses;
}
