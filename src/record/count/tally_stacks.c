#include "record/count/tally_stacks.h"

#include "analysis/values.h"
#include "base/memory.h"
#include "record/count/balance_stacks.h"
#include "record/count/generated.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>

static StackId add_row(Profile *profile, ThreadId thread, Stack stack) {
  StackId id = (StackId)VEC_PUSH(&profile->stacks, stack);
  profile_add_stack_cost(profile, (StackCost){.thread = thread, .stack = id});
  return id;
}

StackId stack_rows_add_somewhere(Profile *profile, ThreadId thread, StackId above,
                                 FunctionId function) {
  StackId unknown = add_row(profile, thread, (Stack){.parent = above, .flags = STACK_IS_REMAINDER});
  return add_row(profile, thread, (Stack){.parent = unknown, .function = function});
}

StackId stack_rows_common_start(const Profile *profile, StackId a, StackId b) {
  while (a != b) {
    StackId *later = a > b ? &a : &b;
    *later = profile->stacks.items[*later].parent;
  }
  return a;
}

static MapKey key_of(TallyStep step) {
  uint32_t process = function_is_provisional(step.function) ? step.process : 0;
  return (MapKey){map_pack(step.parent, step.function), map_pack(process, step.thread)};
}

static StackId add(Tally *tally, TallyStep step) {
  return add_row(tally->profile, step.thread,
                 (Stack){.parent = step.parent,
                         .function = step.function,
                         .flags = step.function ? 0 : STACK_IS_REMAINDER});
}

static StackId intern(Tally *tally, TallyStep step) {
  uint32_t *id = map_slot(&tally->stack_ids, key_of(step));
  if (*id == MAP_ABSENT)
    *id = add(tally, step);
  return *id;
}

StackId tally_remainder(Tally *tally, ThreadId thread) {
  return intern(tally, (TallyStep){.thread = thread});
}

static bool is_merged(const Profile *profile, StackId id) {
  const Stack *stacks = profile->stacks.items;
  return (stacks[id].flags | stacks[stacks[id].parent].flags) & STACK_IS_REMAINDER;
}

StackId tally_stack(Tally *tally, TallyStep step) {
  Profile *profile = tally->profile;
  if (step.function && !is_merged(profile, step.parent)) {
    // A thread that is read once has no path twice, and needs no index.
    if (profile->stacks.count <= tally->stack_limit)
      return tally->is_merging ? intern(tally, step) : add(tally, step);
    StackId known = tally->is_merging ? map_get(&tally->stack_ids, key_of(step)) : MAP_ABSENT;
    if (known != MAP_ABSENT)
      return known;
  }
  tally->has_merged_stacks = true;
  step.parent = tally_remainder(tally, step.thread);
  return step.function ? intern(tally, step) : step.parent;
}

void stack_rows_remove(Profile *profile, const bool *is_removed) {
  size_t width = profile->events.count;
  AUTO_FREE StackId *new_ids = memory_new(profile->stacks.count, sizeof *new_ids);
  StackId count = 1;
  for (StackId id = 1; id < profile->stacks.count; id++) {
    Stack stack = profile->stacks.items[id];
    stack.parent = new_ids[stack.parent];
    new_ids[id] = is_removed[id] ? stack.parent : count++;
    if (!is_removed[id]) {
      profile->stacks.items[new_ids[id]] = stack;
      *stack_row(profile, new_ids[id]) = *stack_row(profile, id);
      stack_row(profile, new_ids[id])->stack = new_ids[id];
      memmove(stack_row_values(profile, new_ids[id]), stack_row_values(profile, id),
              width * sizeof(int64_t));
    } else if (stack.parent != STACK_EMPTY) {
      values_add(stack_row_values(profile, stack.parent), stack_row_values(profile, id), width);
    }
  }
  profile->stacks.count = count;
  profile->stack_costs.count = count - 1;
  profile->stack_values.count = (count - 1) * width;
}

void tally_stacks_move_threads(Profile *profile, const ThreadId *new_ids) {
  AUTO_FREE bool *is_dropped = memory_new(profile->stacks.count, sizeof *is_dropped);
  VEC_EACH (cost, &profile->stack_costs) {
    cost->thread = new_ids[cost->thread];
    is_dropped[cost->stack] = cost->thread >= profile->threads.count;
  }
  stack_rows_remove(profile, is_dropped);
}

void tally_stacks_finish(const Tally *tally) {
  // Less than this for each thread is what counting.md says that a kill may cost.
  enum { SLACK = 1000 };
  Profile *profile = tally->profile;
  if (tally->has_merged_stacks)
    profile_warn(profile,
                 "there were more than %" PRIu32 " call paths; the later ones are counted in full, "
                 "but added together by their last function",
                 tally->stack_limit);
  if (tally->has_cut_cycles)
    profile_warn(profile,
                 "a thread had more than %" PRIu32 " call paths; the later ones leave out the "
                 "functions between two calls of the same one",
                 MIN(tally->stack_limit, (uint32_t)MOST_STACKS_WITH_CYCLES));
  int64_t misplaced = balance_stacks(profile);
  if (misplaced > (tally->needs_balancing ? SLACK * (int64_t)profile->threads.count : 0))
    profile_warn(profile, "the call paths of about %" PRId64 " instructions are estimates",
                 misplaced);
}
