#include "analysis/outline.h"

#include "analysis/graph.h"

// A negative cost must not vanish in a sum, since it changes what can be said of inclusive costs.
static bool has_negative(const Profile *profile, size_t row) {
  int64_t any = 0;
  for (EventId event = 0; event < profile->events.count; event++)
    any |= profile_cost_values(profile, row)[event];
  return any < 0;
}

static bool continues_row_before(const Profile *profile, size_t row) {
  const Cost *cost = &profile->costs.items[row];
  return cost->thread == cost[-1].thread &&
         location_has_same_position(&profile->locations.items[cost->location],
                                    &profile->locations.items[cost[-1].location]) &&
         !has_negative(profile, row) && !has_negative(profile, row - 1);
}

Outline outline_new(const Profile *detail) {
  Outline outline = {.profile = *detail, .detail = detail};
  Profile *profile = &outline.profile;
  profile->costs = (typeof(profile->costs)){0};
  profile->cost_values = (Values){0};
  profile->jumps.count = 0;
  int64_t *sum = NULL;
  for (size_t row = 0; row < detail->costs.count; row++) {
    if (!sum || !continues_row_before(detail, row))
      sum = profile_add_cost(profile, detail->costs.items[row]);
    values_add(sum, profile_cost_values(detail, row), detail->events.count);
  }
  outline.costs = graph_costs_by_function(&outline.arena, detail);
  outline.jumps = graph_jumps_by_function(&outline.arena, detail);
  return outline;
}

void outline_free(Outline *outline) {
  VEC_FREE(&outline->profile.costs);
  VEC_FREE(&outline->profile.cost_values);
  arena_free(&outline->arena);
}
