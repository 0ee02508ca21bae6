// A profile as the user chose to see it: some of its time and threads, with some of its code hidden
// in the callers. The profile itself never changes, and must outlive the view.
#pragma once
#include "analysis/time_range.h"

typedef struct {
  Profile profile; // Borrows its tables, from the original or from `arena`. Never grow or free it.
  const Profile *original;
  // Where hidden cost could only be shared out in proportion. Null while there is none.
  bool *apportioned_functions, *apportioned_locations;
  // Null unless code is hidden: which functions are, and the tables from before.
  const bool *hidden_functions;
  const Profile *unhidden;
  // Set if the profile is an outline. Its last `charge_count` costs are then still an
  // instruction's: the call that hidden code is charged to.
  const struct Outline *outline;
  size_t charge_count;
  bool lacks_threads; // Some were not chosen.
  TimeRange range;    // That was chosen, from the start of the recording. Zeroed if none was.
  Str range_text;     // The same, as a warning.
  VEC(Str) warnings;  // The profile's, and those that arise in reading it.
  Arena arena;
} View;

#define AUTO_VIEW __attribute__((cleanup(view_free)))

// Gives a table empty storage of the view's own, with room enough that it never grows.
#define VIEW_REPLACE_TABLE(view, table, room)                                                      \
  ((table)->items = arena_new(&(view)->arena, (room), sizeof *(table)->items),                     \
   (table)->capacity = (room), (table)->count = 0)

// What to hide, by id. A hidden function's cost becomes the self cost of the calls that led
// to it, and hidden inlined code counts as the line that called it. The outermost function of
// a stack has no caller, and so stays.
typedef struct {
  const bool *functions, *inlines;
} Hidden;

View view_of(const Profile *profile);
void view_free(View *view);

void view_warn(View *view, const char *format, ...) __attribute__((format(printf, 2, 3)));

// `kept` is by thread.
void view_keep_threads(View *view, const bool *kept);

// At most once, and after the threads are chosen.
void view_hide(View *view, Hidden hidden);
