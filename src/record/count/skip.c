#include "record/count/skip.h"

#include "analysis/view.h"
#include "base/memory.h"
#include "query/pattern.h"
#include "record/count/tally_stacks.h"

#include <string.h>

static bool is_skipped(const Profile *profile, const Function *function, char *const *patterns) {
  for (; *patterns; patterns++)
    if (pattern_matches(str_from(*patterns), profile_string(profile, function->name)) ||
        pattern_matches(str_from(*patterns), profile_string(profile, function->full_name)))
      return true;
  return false;
}

#define COPY_ROWS(to, from)                                                                        \
  (VEC_RESIZE(to, (from)->count),                                                                  \
   (from)->count ? memcpy((to)->items, (from)->items, (from)->count * sizeof *(from)->items)       \
                 : NULL)

static void drop_jumps(Profile *profile, const bool *functions) {
  size_t kept = 0;
  VEC_EACH (jump, &profile->jumps)
    if (!functions[profile->locations.items[jump->from].function])
      profile->jumps.items[kept++] = *jump;
  profile->jumps.count = kept;
}

static void skip_in_stacks(Profile *profile, const bool *functions) {
  AUTO_FREE bool *is_removed = memory_new(profile->stacks.count, sizeof *is_removed);
  for (StackId id = 1; id < profile->stacks.count; id++) {
    const Stack *stack = &profile->stacks.items[id];
    is_removed[id] = functions[stack->function] && stack->parent != STACK_EMPTY;
  }
  stack_rows_remove(profile, is_removed);
}

void skip_functions(Profile *profile, char *const *patterns) {
  if (!patterns || !*patterns)
    return;
  AUTO_FREE bool *functions = memory_new(profile->functions.count, sizeof *functions);
  AUTO_FREE bool *inlines = memory_new(profile->inlines.count, sizeof *inlines);
  for (FunctionId id = 1; id < profile->functions.count; id++)
    functions[id] = is_skipped(profile, &profile->functions.items[id], patterns);
  AUTO_VIEW View view = view_of(profile);
  view_hide(&view, (Hidden){functions, inlines});
  COPY_ROWS(&profile->costs, &view.profile.costs);
  COPY_ROWS(&profile->cost_values, &view.profile.cost_values);
  COPY_ROWS(&profile->calls, &view.profile.calls);
  COPY_ROWS(&profile->call_values, &view.profile.call_values);
  drop_jumps(profile, functions);
  skip_in_stacks(profile, functions);
  if (view.apportioned_locations)
    profile_warn(profile, "a skipped function that calls others is called from several places; "
                          "what it called is shared among them in proportion, as an estimate");
}
