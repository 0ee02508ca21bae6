#include "record/valgrind/contexts.h"

#include "analysis/values.h"
#include "base/map.h"
#include "base/memory.h"
#include "record/count/tally_stacks.h"

#include <glib.h>

static void append_name(GString *text, const Profile *profile, const Stack *stack) {
  Str name = stack->function
                 ? profile_string(profile, profile->functions.items[stack->function].full_name)
                 : STR("(merged calls)");
  g_string_append_len(text, name.data, (gssize)name.size);
}

static StringId name_of(Profile *profile, const Stack *stack, int64_t callers) {
  g_autoptr(GString) text = g_string_new(NULL);
  append_name(text, profile, stack);
  for (; callers > 0 && stack->parent != STACK_EMPTY; callers--) {
    stack = &profile->stacks.items[stack->parent];
    append_name(g_string_append_c(text, '\''), profile, stack);
  }
  return profile_intern(profile, (Str){text->str, text->len});
}

// Each context has one location. It is its function's first line, since callgrind_annotate trips
// over a source file whose costs are all on line 0.
static LocationId context_of(Profile *profile, Map *contexts, StackId id, int64_t callers) {
  const Stack *stack = &profile->stacks.items[id];
  StringId name = name_of(profile, stack, callers);
  uint32_t *location = map_slot(contexts, (MapKey){name, stack->function});
  if (*location == MAP_ABSENT) {
    Function function = profile->functions.items[stack->function];
    function.name = function.full_name = name;
    FunctionId row = (FunctionId)VEC_PUSH(&profile->functions, function);
    *location = (LocationId)VEC_PUSH(
        &profile->locations,
        (Location){.function = row, .file = function.file, .line = function.line});
  }
  return *location;
}

void contexts_separate(Profile *profile, int64_t callers) {
  size_t width = profile->events.count;
  profile->costs.count = profile->cost_values.count = profile->jumps.count = 0;
  profile->calls.count = profile->call_values.count = 0;
  AUTO_MAP Map contexts = {0};
  AUTO_FREE LocationId *locations = memory_new(profile->stacks.count, sizeof *locations);
  for (StackId id = 1; id < profile->stacks.count; id++) {
    locations[id] = context_of(profile, &contexts, id, callers);
    if (!values_are_zero(stack_row_values(profile, id), width))
      values_add(profile_add_cost(profile, (Cost){stack_row(profile, id)->thread, locations[id]}),
                 stack_row_values(profile, id), width);
  }
  // Children come last, so a stack's values are inclusive by the time that it is reached.
  for (StackId id = (StackId)profile->stacks.count - 1; id > 0; id--) {
    StackId parent = profile->stacks.items[id].parent;
    if (parent == STACK_EMPTY)
      continue;
    Call call = {.count = stack_row(profile, id)->calls,
                 .thread = stack_row(profile, id)->thread,
                 .site = locations[parent],
                 .callee = profile->locations.items[locations[id]].function};
    values_add(profile_add_call(profile, call), stack_row_values(profile, id), width);
    values_add(stack_row_values(profile, parent), stack_row_values(profile, id), width);
  }
}
