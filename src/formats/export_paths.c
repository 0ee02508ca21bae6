#include "formats/export_paths.h"

#include "analysis/estimated_stacks.h"
#include "analysis/values.h"
#include "base/buckets.h"
#include "base/map.h"

#include <string.h>

// A path with at least one such part of an event's total gets its share of every line. Smaller
// ones take the lines in turn, or there would be a sample for each pair of path and line.
enum { PARTS_OF_TOTAL = 2000 };

// Rows of costs, in groups: one for each function, and with real stacks for each thread too.
typedef struct {
  VEC(StackCost) costs;
  Values values;
  VEC(uint32_t) groups;
  Buckets by_group;
} Rows;

typedef struct {
  ExportPaths *out;
  size_t width;
  Map group_ids;
  Rows lines, paths;
  int64_t *large;       // By event: the least cost of a path that gets some of every line.
  size_t *next_line;    // By event, within the group at hand: the first that has cost left.
  VEC(size_t) of_line;  // The latest row of the result for each line, plus one.
  size_t first_of_path; // The first row of the result for the path at hand.
} Joiner;

void export_paths_free(ExportPaths *paths) {
  VEC_FREE(&paths->costs);
  VEC_FREE(&paths->values);
  arena_free(&paths->arena);
}

static int64_t *emit(ExportPaths *out, StackCost cost) {
  size_t width = out->profile->events.count, row = VEC_PUSH(&out->costs, cost);
  VEC_RESIZE(&out->values, (row + 1) * width);
  return out->values.items + row * width;
}

static uint32_t group_of(Joiner *joiner, ThreadId thread, FunctionId function) {
  uint32_t *id = map_slot(&joiner->group_ids, (MapKey){thread, function});
  if (*id == MAP_ABSENT)
    *id = (uint32_t)joiner->group_ids.count - 1;
  return *id;
}

static int64_t *values_of(const Joiner *joiner, const Rows *rows, size_t row) {
  return rows->values.items + row * joiner->width;
}

static uint32_t add_row(Joiner *joiner, Rows *rows, StackCost cost, FunctionId function) {
  VEC_PUSH(&rows->groups, group_of(joiner, cost.thread, function));
  VEC_RESIZE(&rows->values, rows->groups.count * joiner->width);
  return (uint32_t)VEC_PUSH(&rows->costs, cost);
}

static void find_lines(Joiner *joiner) {
  const Profile *profile = joiner->out->profile;
  AUTO_MAP Map ids = {0};
  for (size_t row = 0; row < profile->costs.count; row++) {
    Cost cost = profile->costs.items[row];
    const Location *at = &profile->locations.items[cost.location];
    StackCost line = {.thread = profile_has_stacks(profile) ? cost.thread : 0,
                      .location = cost.location};
    uint32_t *id =
        map_slot(&ids, (MapKey){map_pack(group_of(joiner, line.thread, at->function), at->inlined),
                                map_pack(at->file, at->line)});
    if (*id == MAP_ABSENT)
      *id = add_row(joiner, &joiner->lines, line, at->function);
    values_add(values_of(joiner, &joiner->lines, *id), profile_cost_values(profile, row),
               joiner->width);
    values_add(joiner->large, profile_cost_values(profile, row), joiner->width);
  }
  for (size_t event = 0; event < joiner->width; event++)
    joiner->large[event] /= PARTS_OF_TOTAL;
  VEC_RESIZE(&joiner->of_line, joiner->lines.costs.count);
}

static void add_path(Joiner *joiner, ThreadId thread, StackId stack, const int64_t *values) {
  if (values_are_zero(values, joiner->width))
    return;
  uint32_t row = add_row(joiner, &joiner->paths, (StackCost){.thread = thread, .stack = stack},
                         joiner->out->stacks[stack].function);
  values_add(values_of(joiner, &joiner->paths, row), values, joiner->width);
}

static void estimate_paths(Joiner *joiner) {
  ExportPaths *out = joiner->out;
  EstimatedStacks estimate = estimated_stacks_new(&out->arena, out->profile);
  out->stacks = estimate.stacks;
  out->stack_count = estimate.count;
  for (StackId id = 1; id < estimate.count; id++)
    add_path(joiner, 0, id, estimate.values + id * joiner->width);
}

static uint64_t sum_positive(const Joiner *joiner, const Rows *rows, uint32_t group, size_t event) {
  uint64_t sum = 0;
  BUCKET_EACH (row, &rows->by_group, group)
    sum += (uint64_t)value_max(0, values_of(joiner, rows, *row)[event]);
  return sum;
}

static void move_cost(Joiner *joiner, uint32_t path, uint32_t line, size_t event, int64_t cost) {
  if (!cost)
    return;
  size_t *row = &joiner->of_line.items[line];
  if (*row <= joiner->first_of_path) {
    StackCost joined = joiner->paths.costs.items[path];
    joined.location = joiner->lines.costs.items[line].location;
    emit(joiner->out, joined);
    *row = joiner->out->costs.count;
  }
  joiner->out->values.items[(*row - 1) * joiner->width + event] += cost;
  values_of(joiner, &joiner->paths, path)[event] -= cost;
  values_of(joiner, &joiner->lines, line)[event] -= cost;
}

static void take_lines(Joiner *joiner, uint32_t group, uint32_t path, size_t event) {
  const Rows *lines = &joiner->lines;
  const int64_t *wanted = &values_of(joiner, &joiner->paths, path)[event];
  if (*wanted > 0 && *wanted >= joiner->large[event]) {
    uint64_t left = sum_positive(joiner, lines, group, event);
    int64_t amount = value_min(*wanted, (int64_t)left);
    BUCKET_EACH (line, &lines->by_group, group) {
      uint64_t weight = (uint64_t)value_max(0, values_of(joiner, lines, *line)[event]);
      move_cost(joiner, path, *line, event, value_take_share(&amount, weight, &left));
    }
  }
  size_t *next = &joiner->next_line[event];
  while (*wanted > 0 && *next < buckets_size(&lines->by_group, group)) {
    uint32_t line = lines->by_group.items[lines->by_group.starts[group] + *next];
    int64_t left = value_max(0, values_of(joiner, lines, line)[event]);
    *next += left <= *wanted;
    move_cost(joiner, path, line, event, value_min(*wanted, left));
  }
}

static void emit_rest(Joiner *joiner, StackCost cost, const int64_t *values) {
  if (!values_are_zero(values, joiner->width))
    values_add(emit(joiner->out, cost), values, joiner->width);
}

// What real stacks leave of a line is on a stack of merged calls, and so is counted there. What
// estimated ones leave, which takes negative costs, goes to the first.
static void join_group(Joiner *joiner, uint32_t group, bool is_estimate) {
  memset(joiner->next_line, 0, joiner->width * sizeof *joiner->next_line);
  StackId first_stack = STACK_EMPTY;
  BUCKET_EACH (path, &joiner->paths.by_group, group) {
    joiner->first_of_path = joiner->out->costs.count;
    for (size_t event = 0; event < joiner->width; event++)
      take_lines(joiner, group, *path, event);
    if (!is_estimate)
      emit_rest(joiner, joiner->paths.costs.items[*path], values_of(joiner, &joiner->paths, *path));
    first_stack = first_stack ? first_stack : joiner->paths.costs.items[*path].stack;
  }
  if (!is_estimate)
    return;
  BUCKET_EACH (line, &joiner->lines.by_group, group) {
    StackCost rest = joiner->lines.costs.items[*line];
    rest.stack = first_stack;
    emit_rest(joiner, rest, values_of(joiner, &joiner->lines, *line));
  }
}

static void rows_free(Rows *rows) {
  VEC_FREE(&rows->costs);
  VEC_FREE(&rows->values);
  VEC_FREE(&rows->groups);
}

static void share_out(ExportPaths *out) {
  const Profile *profile = out->profile;
  AUTO_ARENA Arena arena = {0};
  Joiner joiner = {.out = out,
                   .width = profile->events.count,
                   .large = values_new(&arena, 1, profile->events.count),
                   .next_line = arena_new(&arena, profile->events.count, sizeof(size_t))};
  find_lines(&joiner);
  bool is_estimate = !profile_has_stacks(profile);
  if (is_estimate)
    estimate_paths(&joiner);
  for (size_t row = 0; !is_estimate && row < profile->stack_costs.count; row++) {
    const StackCost *cost = &profile->stack_costs.items[row];
    add_path(&joiner, cost->thread, cost->stack, profile_stack_values(profile, row));
  }
  size_t count = joiner.group_ids.count;
  joiner.lines.by_group =
      buckets_new(&arena, joiner.lines.groups.items, joiner.lines.groups.count, count);
  joiner.paths.by_group =
      buckets_new(&arena, joiner.paths.groups.items, joiner.paths.groups.count, count);
  for (uint32_t group = 0; group < count; group++)
    join_group(&joiner, group, is_estimate);
  rows_free(&joiner.lines);
  rows_free(&joiner.paths);
  VEC_FREE(&joiner.of_line);
  map_free(&joiner.group_ids);
}

static bool stacks_have_locations(const Profile *profile) {
  VEC_EACH (cost, &profile->stack_costs)
    if (cost->location)
      return true;
  return false;
}

ExportPaths export_paths_new(const Profile *profile) {
  ExportPaths paths = {.profile = profile,
                       .stacks = profile->stacks.items,
                       .stack_count = profile->stacks.count,
                       .is_shared_out =
                           !profile_has_stacks(profile) || !stacks_have_locations(profile)};
  if (paths.is_shared_out)
    share_out(&paths);
  for (size_t row = 0; !paths.is_shared_out && row < profile->stack_costs.count; row++)
    if (!values_are_zero(profile_stack_values(profile, row), profile->events.count))
      values_add(emit(&paths, profile->stack_costs.items[row]), profile_stack_values(profile, row),
                 profile->events.count);
  return paths;
}
