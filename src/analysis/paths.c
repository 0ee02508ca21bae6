#include "analysis/paths.h"

#include "analysis/values.h"

// Returns each stack's index. Parents come first, so two passes do what a walk would.
static const uint32_t *place_stacks(Arena *scratch, Paths *paths, const Stack *stacks) {
  uint32_t *places = arena_new(scratch, paths->count, sizeof *places);
  uint32_t *below = arena_new(scratch, paths->count, sizeof *below);
  for (size_t id = paths->count; --id;)
    below[stacks[id].parent] += below[id] + 1;

  // Until its children are placed, a path's `end` is where the next one goes.
  paths->items[0].end = 1;
  for (size_t id = 1; id < paths->count; id++) {
    uint32_t parent = places[stacks[id].parent];
    uint32_t place = places[id] = paths->items[parent].end;
    paths->items[parent].end += below[id] + 1;
    paths->items[place] = (Path){.parent = parent,
                                 .end = place + 1,
                                 .function = paths_function_of(&stacks[id]),
                                 .is_folded = stacks[id].flags & STACK_IS_FOLDED};
  }
  return places;
}

const Paths *paths_new(Arena *arena, const Profile *profile) {
  AUTO_ARENA Arena scratch = {0};
  Unfolded unfolded = whole_stacks_unfold(&scratch, profile);
  size_t count = unfolded.count, width = profile->events.count;
  Paths *paths = arena_new(arena, 1, sizeof *paths);
  *paths = (Paths){profile, arena_new(arena, count, sizeof(Path)), count,
                   width,   values_new(arena, count + 1, width),   values_new(arena, 1, width)};
  const uint32_t *places = place_stacks(&scratch, paths, unfolded.stacks);
  for (size_t row = 0; row < profile->stack_costs.count; row++) {
    size_t place = places[unfolded.of_cost[row]];
    paths->items[places[unfolded.of_call[row]]].calls += profile->stack_costs.items[row].calls;
    values_add(paths->before + (place + 1) * width, profile_stack_values(profile, row), width);
  }
  for (size_t place = 0; place < count; place++)
    values_add(paths->before + (place + 1) * width, paths->before + place * width, width);

  for (uint32_t place = 1; place < count;) {
    const Path *path = &paths->items[place];
    if (path->function == MERGED_FUNCTION)
      paths_add_range(paths, place, path->end, paths->merged);
    place = path->function == MERGED_FUNCTION ? path->end : place + 1;
  }
  return paths;
}
