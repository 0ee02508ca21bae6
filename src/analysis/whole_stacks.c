#include "analysis/whole_stacks.h"

#include "base/map.h"

#include <string.h>

// A file can name a long chain of inlined calls once and use it on every stack.
enum { SPARE_STEPS = 1 << 22, STEPS_FOR_EACH_ROW = 16 };

typedef struct {
  const Profile *profile;
  InlineId *first_copies; // By inlined call.
  VEC(Stack) stacks;
  Map children; // By stack and inlined call: the frame that the call's whole chain leads to.
  VEC(InlineId) chain;
  size_t steps_left;
} Unfolder;

bool whole_stacks_exist(const Profile *profile) {
  VEC_EACH (stack, &profile->stacks)
    if (stack->flags || (stack->parent && !stack->site))
      return false;
  VEC_EACH (cost, &profile->stack_costs)
    if (cost->stack && !cost->location)
      return false;
  return profile_has_stacks(profile);
}

bool whole_stacks_lack_lines(const Profile *profile) {
  VEC_EACH (location, &profile->locations)
    if (location->line)
      return false;
  return whole_stacks_exist(profile);
}

static InlineId *find_first_copies(Arena *arena, const Profile *profile) {
  InlineId *firsts = arena_new(arena, profile->inlines.count, sizeof *firsts);
  AUTO_MAP Map seen = {0};
  for (InlineId id = 1; id < profile->inlines.count; id++) {
    const Inline *call = &profile->inlines.items[id];
    uint32_t *first = map_slot(&seen, (MapKey){map_pack(call->name, call->file), call->line});
    firsts[id] = *first = *first == MAP_ABSENT ? id : *first;
  }
  return firsts;
}

static StackId enter_inlined(Unfolder *unfolder, StackId host, LocationId location) {
  const Profile *profile = unfolder->profile;
  StackId stack = MAP_ABSENT;
  InlineId call = host ? profile->locations.items[location].inlined : INLINE_NONE;
  for (; call && (stack = map_get(&unfolder->children, (MapKey){host, call})) == MAP_ABSENT;
       call = profile->inlines.items[call].parent) {
    if (!unfolder->steps_left)
      return host;
    unfolder->steps_left--;
    VEC_PUSH(&unfolder->chain, call);
  }
  if (stack == MAP_ABSENT)
    stack = host;
  while (unfolder->chain.count) {
    call = unfolder->chain.items[--unfolder->chain.count];
    Stack frame = {stack, .function = function_of_inline(profile, unfolder->first_copies[call])};
    stack = (StackId)VEC_PUSH(&unfolder->stacks, frame);
    *map_slot(&unfolder->children, (MapKey){host, call}) = stack;
  }
  return stack;
}

// Leaves `unfolded` as it is if there would be too many frames.
static void unfold(Arena *arena, Unfolder *unfolder, StackId *of_call, Unfolded *unfolded) {
  const Profile *profile = unfolder->profile;
  AUTO_ARENA Arena scratch = {0};
  unfolder->first_copies = find_first_copies(&scratch, profile);
  StackId *ids = arena_new(&scratch, profile->stacks.count, sizeof *ids);
  VEC_RESIZE(&unfolder->stacks, 1);
  for (StackId id = 1; id < profile->stacks.count && unfolder->steps_left; id++) {
    Stack stack = profile->stacks.items[id];
    stack.parent = enter_inlined(unfolder, ids[stack.parent], stack.site);
    ids[id] = (StackId)VEC_PUSH(&unfolder->stacks, stack);
  }
  StackId *of_cost = arena_new(arena, profile->stack_costs.count, sizeof *of_cost);
  for (size_t row = 0; row < profile->stack_costs.count && unfolder->steps_left; row++)
    of_cost[row] =
        enter_inlined(unfolder, ids[of_call[row]], profile->stack_costs.items[row].location);
  if (!unfolder->steps_left)
    return;
  for (size_t row = 0; row < profile->stack_costs.count; row++)
    of_call[row] = ids[of_call[row]];
  size_t count = unfolder->stacks.count;
  Stack *stacks = arena_new(arena, count, sizeof *stacks);
  memcpy(stacks, unfolder->stacks.items, count * sizeof *stacks);
  *unfolded = (Unfolded){stacks, count, of_cost, of_call};
}

Unfolded whole_stacks_unfold(Arena *arena, const Profile *profile) {
  StackId *of_call = arena_new(arena, profile->stack_costs.count, sizeof *of_call);
  for (size_t row = 0; row < profile->stack_costs.count; row++)
    of_call[row] = profile->stack_costs.items[row].stack;
  Unfolded unfolded = {profile->stacks.items, profile->stacks.count, of_call, of_call};
  if (profile->inlines.count == 1 || !whole_stacks_exist(profile))
    return unfolded;
  size_t rows = profile->stacks.count + profile->stack_costs.count;
  Unfolder unfolder = {profile, .steps_left = SPARE_STEPS + STEPS_FOR_EACH_ROW * rows};
  unfold(arena, &unfolder, of_call, &unfolded);
  VEC_FREE(&unfolder.stacks);
  VEC_FREE(&unfolder.chain);
  map_free(&unfolder.children);
  return unfolded;
}
