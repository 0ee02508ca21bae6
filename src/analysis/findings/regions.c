#include "analysis/findings/regions.h"

#include "analysis/findings/inquiry.h"

enum { MOST_FOREIGN_FRAMES = 2 };

// A function that does less itself only passes its cost on.
static const double LEAST_SELF_SHARE = 0.03;

static int compare_steps(const void *left, const void *right) {
  const Step *a = left, *b = right;
  return (a->location > b->location) - (a->location < b->location);
}

static int compare_with_form(const void *step, const void *form) {
  return compare_steps(step, &(Step){.location = ((const Form *)form)->location});
}

Steps regions_steps_of(Inquiry *inquiry, FunctionId function) {
  const Profile *profile = inquiry->profile;
  if (!own_place_is_compiled(&inquiry->state->own, function))
    return (Steps){0};
  const Buckets *costs = &graph_index(inquiry->graph)->costs;
  size_t row_count = 0, width = inquiry->graph->width;
  Step *rows = arena_new(inquiry->arena, buckets_size(costs, function), sizeof *rows);
  BUCKET_EACH (row, costs, function)
    rows[row_count++] = (Step){.location = profile->costs.items[*row].location,
                               .values = profile_cost_values(profile, *row)};
  qsort(rows, row_count, sizeof *rows, compare_steps);

  Steps steps = {rows, 0};
  for (size_t next = 0; next < row_count;) {
    Step step = rows[next];
    int64_t *sum = values_new(inquiry->arena, 1, width);
    for (; next < row_count && rows[next].location == step.location; next++)
      values_add(sum, rows[next].values, width);
    step.values = sum;
    if (profile->forms.count)
      step.form = bsearch(&step, profile->forms.items, profile->forms.count, sizeof(Form),
                          compare_with_form);
    steps.items[steps.count++] = step;
  }
  return steps;
}

typedef VEC(Region) RegionList;

// A function's regions are numbered as its loops are, and the rest of it comes last.
static uint32_t region_index(const Inquiry *inquiry, const Loops *loops, LocationId location) {
  const Loop *loop = loop_at(inquiry->loops, location);
  return (uint32_t)(loop ? (size_t)(loop - loops->items) : loops->count);
}

static void add_regions(Inquiry *inquiry, FunctionId function, RegionList *regions) {
  const Graph *graph = inquiry->graph;
  Steps steps = regions_steps_of(inquiry, function);
  if (!steps.count)
    return;
  const Loops *loops = loops_of(inquiry->loops, function);
  AUTO_ARENA Arena scratch = {0};
  int64_t *costs = values_new(&scratch, loops->count + 1, graph->width);
  uint32_t *indexes = arena_new(&scratch, steps.count, sizeof *indexes);
  for (size_t i = 0; i < steps.count; i++) {
    indexes[i] = region_index(inquiry, loops, steps.items[i].location);
    values_add(costs + indexes[i] * graph->width, steps.items[i].values, graph->width);
  }
  BUCKET_EACH (row, &graph_index(graph)->links.edges_from, function) {
    const Call *call = &graph->profile->calls.items[*row];
    if (!call->recursive_count && call->callee != function)
      values_add(costs + region_index(inquiry, loops, call->site) * graph->width,
                 graph_call_values(graph, *row), graph->width);
  }

  Buckets members = buckets_new(&scratch, indexes, steps.count, loops->count + 1);
  for (uint32_t index = 0; index <= loops->count; index++) {
    Region region = {.function = function,
                     .loop = index < loops->count ? &loops->items[index] : NULL,
                     .share = inquiry_share(inquiry, costs + index * graph->width),
                     .instructions = (double)costs[index * graph->width]};
    if (region.share < FINDING_LEAST_SHARE)
      continue;
    region.steps.items = arena_new(inquiry->arena, buckets_size(&members, index), sizeof(Step));
    BUCKET_EACH (member, &members, index)
      region.steps.items[region.steps.count++] = steps.items[*member];
    VEC_PUSH(regions, region);
  }
}

Regions regions_hot(Inquiry *inquiry) {
  if (inquiry->state->regions)
    return *inquiry->state->regions;
  AUTO_VEC RegionList found = {0};
  for (size_t i = 0; i < inquiry->hot.count; i++)
    if (inquiry_share(inquiry, graph_self(inquiry->graph, inquiry->hot.items[i])) >=
        LEAST_SELF_SHARE)
      add_regions(inquiry, inquiry->hot.items[i], &found);
  Regions *regions = arena_new(inquiry->arena, 1, sizeof *regions);
  regions->items = arena_new(inquiry->arena, found.count, sizeof(Region));
  VEC_EACH (region, &found)
    regions->items[regions->count++] = *region;
  inquiry->state->regions = regions;
  return *regions;
}

bool step_is_users(const Inquiry *inquiry, const Step *step) {
  const Profile *profile = inquiry->profile;
  OwnPlace place;
  if (!own_place_at(&inquiry->state->own, step->location, &place))
    return false;
  InlineId inlined = profile->locations.items[step->location].inlined;
  for (size_t depth = 0; inlined && inlined != place.inlined; depth++) {
    if (depth == MOST_FOREIGN_FRAMES)
      return false;
    inlined = profile->inlines.items[inlined].parent;
  }
  return true;
}

InstructionClass step_class(const Inquiry *inquiry, const Step *step) {
  return inquiry->profile->locations.items[step->location].instruction_class;
}

const char *region_name(Inquiry *inquiry, const Region *region) {
  if (region->loop)
    return inquiry_loop_name(inquiry, region->loop);
  const Profile *profile = inquiry->profile;
  return profile_string(profile, profile->functions.items[region->function].name).data;
}
