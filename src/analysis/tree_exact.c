// A node is made of paths, its members, and dividing it sorts them by the next function on each.
// Towards callees those are the members' children. Towards callers they are the members
// themselves, seen one frame further out, so all nodes share one list of them.
#include "analysis/tree_growth.h"

#include <string.h>

typedef struct {
  uint32_t origin; // The path whose cost it carries.
  uint32_t frame;  // The path that ends `steps` frames further out.
  uint32_t steps;
} Member;

typedef struct {
  const Paths *paths;
  const TreeRequest *request;
  VEC(Member) members;
  VEC(Member) unsorted;
  VEC(uint32_t) groups; // By unsorted member.
  uint32_t *child_of;   // By slot: one more than the index of its child, or 0.
  Values costs;         // By group: the node's own, and then each child's.
} Sorter;

// Merged calls take the slot of INLINE_NONE.
static size_t slot_of(const Paths *paths, FunctionId function) {
  return function == MERGED_FUNCTION ? paths->profile->functions.count : function;
}

// Some functions and inlined calls, by id. The latter may be null.
typedef struct {
  const bool *functions, *inlines;
} Chosen;

static bool is_among(const Paths *paths, Chosen chosen, FunctionId function) {
  InlineId inlined = inline_of_function(paths->profile, function);
  return inlined ? chosen.inlines && chosen.inlines[inlined]
                 : function < paths->profile->functions.count && chosen.functions[function];
}

static Chosen sought_of(const Sorter *sorter) {
  const bool *sought = sorter->request->sought;
  return (Chosen){sought, sought + sorter->paths->profile->functions.count};
}

// The callers of the whole profile divide self cost, and all other trees inclusive cost.
static void add_cost(const Sorter *sorter, uint32_t origin, int64_t *sum) {
  bool is_self = sorter->request->direction == TO_CALLERS && !sorter->request->root;
  paths_add_range(sorter->paths, origin, is_self ? origin + 1 : sorter->paths->items[origin].end,
                  sum);
}

static void add_member(Sorter *sorter, uint32_t path) {
  VEC_PUSH(&sorter->members, (Member){path, path, 0});
}

// Brings each member to the frame that its node's children are told apart by.
static void step_out(const Sorter *sorter, const Shoot *shoot) {
  uint32_t steps = shoot->node.depth + (sorter->request->root ? 1 : 0);
  for (uint32_t i = shoot->first; i < shoot->first + shoot->count; i++)
    for (Member *member = &sorter->members.items[i]; member->steps < steps; member->steps++)
      member->frame = sorter->paths->items[member->frame].parent;
}

static uint32_t group_of(Sorter *sorter, Member member, Division *division) {
  if (!member.frame)
    return 0;
  const Paths *paths = sorter->paths;
  const Path *frame = &paths->items[member.frame];
  bool has_counts = paths->profile->flags & PROFILE_HAS_CALL_COUNTS;
  uint32_t *group = &sorter->child_of[slot_of(paths, frame->function)];
  if (!*group) {
    Shoot child = {.node = {.calls = has_counts ? 0 : -1, .function = frame->function}};
    *group = (uint32_t)VEC_PUSH(&division->children, child) + 1;
    VEC_RESIZE(&sorter->costs, (*group + 1) * paths->width);
  }
  Shoot *child = &division->children.items[*group - 1];
  child->count++;
  child->node.calls += has_counts ? paths->items[member.origin].calls : 0;
  child->node.is_folded |= frame->is_folded;
  return *group;
}

// Makes a child of each function among some members. Those with no frame left are the node's own.
static void sort_members(Sorter *sorter, size_t first, size_t count, Division *division) {
  size_t width = sorter->paths->width;
  sorter->unsorted.count = sorter->groups.count = 0;
  for (size_t i = first; i < first + count; i++) {
    Member member = sorter->members.items[i];
    uint32_t group = group_of(sorter, member, division);
    add_cost(sorter, member.origin, sorter->costs.items + group * width);
    VEC_PUSH(&sorter->unsorted, member);
    VEC_PUSH(&sorter->groups, group);
  }
  division->own = sorter->costs.items;
  const int64_t *cost = division->own;
  uint32_t end = (uint32_t)first;
  VEC_EACH (child, &division->children) {
    child->node.cost = cost += width;
    child->first = end += child->count;
    sorter->child_of[slot_of(sorter->paths, child->node.function)] = 0;
  }
  // Filling backwards turns each child's end into its start.
  size_t own_end = first + count;
  for (size_t i = count; i--;) {
    uint32_t group = sorter->groups.items[i];
    size_t place = group ? --division->children.items[group - 1].first : --own_end;
    sorter->members.items[place] = sorter->unsorted.items[i];
  }
}

static void divide(void *source, const Shoot *shoots, uint32_t index, Division *division) {
  Sorter *sorter = source;
  const Shoot *shoot = &shoots[index];
  const Paths *paths = sorter->paths;
  sorter->costs.count = 0;
  VEC_RESIZE(&sorter->costs, paths->width);
  if (sorter->request->direction == TO_CALLERS) {
    step_out(sorter, shoot);
    sort_members(sorter, shoot->first, shoot->count, division);
    return;
  }
  size_t first = sorter->members.count;
  for (uint32_t i = shoot->first; i < shoot->first + shoot->count; i++) {
    uint32_t path = sorter->members.items[i].origin;
    paths_add_range(paths, path, path + 1, sorter->costs.items);
    for (uint32_t child = path + 1; child < paths->items[path].end; child = paths->items[child].end)
      add_member(sorter, child);
  }
  sort_members(sorter, first, sorter->members.count - first, division);
}

static bool has_self_figures(const Paths *paths, uint32_t path) {
  const int64_t *before = paths->before + path * paths->width;
  return paths->items[path].calls ||
         memcmp(before, before + paths->width, paths->width * sizeof *before);
}

// Returns the first path from `path` on that ends in one of the functions, or else `end`.
static uint32_t find_among(const Paths *paths, Chosen chosen, uint32_t path, uint32_t end) {
  while (path < end && !(path && is_among(paths, chosen, paths->items[path].function)))
    path++;
  return path;
}

static Shoot find_root(Arena *arena, Sorter *sorter) {
  const Paths *paths = sorter->paths;
  const Anchor *anchor = sorter->request->root;
  uint32_t end = (uint32_t)paths->count;
  if (anchor) {
    Chosen held = {anchor->holds, anchor->holds_inlines};
    for (uint32_t path = 0; (path = find_among(paths, held, path, end)) < end;
         path = paths->items[path].end)
      add_member(sorter, path);
  } else if (sorter->request->direction == TO_CALLERS) {
    for (uint32_t path = 0; path < end; path++)
      if (has_self_figures(paths, path))
        add_member(sorter, path);
  } else {
    add_member(sorter, 0);
  }

  int64_t *cost = values_new(arena, 1, paths->width);
  TreeNode node = {.cost = cost, .function = anchor ? anchor->function : NO_FUNCTION};
  VEC_EACH (member, &sorter->members) {
    add_cost(sorter, member->origin, cost);
    node.calls += paths->items[member->origin].calls;
    node.is_folded |= anchor && paths->items[member->origin].is_folded;
  }
  if (!anchor || !(paths->profile->flags & PROFILE_HAS_CALL_COUNTS))
    node.calls = -1;
  return (Shoot){node, 0, (uint32_t)sorter->members.count};
}

static void add_sought_below(const Sorter *sorter, const Shoot *focus, int64_t *sum) {
  const Paths *paths = sorter->paths;
  for (uint32_t i = focus->first; i < focus->first + focus->count; i++) {
    uint32_t path = sorter->members.items[i].origin, end = paths->items[path].end;
    for (; (path = find_among(paths, sought_of(sorter), path, end)) < end;
         path = paths->items[path].end)
      add_cost(sorter, path, sum);
  }
}

static void add_sought_above(const Sorter *sorter, const Shoot *focus, int64_t *sum) {
  const Paths *paths = sorter->paths;
  Chosen sought = sought_of(sorter);
  AUTO_ARENA Arena scratch = {0};
  bool *is_under = arena_new(&scratch, paths->count, sizeof *is_under);
  for (uint32_t path = 1; path < paths->count; path++)
    is_under[path] =
        is_under[paths->items[path].parent] || is_among(paths, sought, paths->items[path].function);
  bool is_sought = is_among(paths, sought, focus->node.function);
  step_out(sorter, focus);
  for (uint32_t i = focus->first; i < focus->first + focus->count; i++)
    if (is_sought || is_under[sorter->members.items[i].frame])
      add_cost(sorter, sorter->members.items[i].origin, sum);
}

static const int64_t *measure_sought(Arena *arena, const Sorter *sorter, Shoot focus) {
  int64_t *sum = values_new(arena, 1, sorter->paths->width);
  (sorter->request->direction == TO_CALLEES ? add_sought_below : add_sought_above)(sorter, &focus,
                                                                                   sum);
  return values_are_zero(sum, sorter->paths->width) ? NULL : sum;
}

CallTree call_tree_exact(Arena *arena, const Paths *paths, const TreeRequest *request) {
  size_t slots = paths->profile->functions.count + paths->profile->inlines.count;
  Sorter sorter = {paths, request, .child_of = arena_new(arena, slots, sizeof(uint32_t))};
  TreeGrowth *growth =
      tree_growth_start(arena, request, paths->width, find_root(arena, &sorter), divide, &sorter);
  const int64_t *found =
      request->sought ? measure_sought(arena, &sorter, tree_growth_focus(growth)) : NULL;
  CallTree tree = tree_growth_finish(growth);
  tree.is_exact = true;
  tree.found = found;
  VEC_FREE(&sorter.members);
  VEC_FREE(&sorter.unsorted);
  VEC_FREE(&sorter.groups);
  VEC_FREE(&sorter.costs);
  return tree;
}
