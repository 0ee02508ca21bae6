#include "query/lock_rows.h"

#include "query/pattern.h"

const Profile *profile_with_waits(const View *view) {
  return view->unhidden ? view->unhidden : &view->profile;
}

LockRows lock_rows(Arena *arena, const View *view) {
  return locks_find(arena, profile_with_waits(view));
}

static bool passes_filters(const LockRow *row, char **filters) {
  for (char **filter = filters; filter && *filter; filter++)
    if (pattern_finds(str_from(*filter), row->name))
      return true;
  return !filters;
}

LockRows lock_rows_page(Arena *arena, const Graph *graph, const Paging *paging, size_t *left_out) {
  LockRows all = lock_rows(arena, graph->view), page = {all.profile, all.items, 0};
  int64_t wall_ns = time_events_wall(graph->times, graph->total);
  double least_ns = paging->threshold / 100 * (double)wall_ns;
  *left_out = 0;
  for (const LockRow *row = all.items; row < all.items + all.count; row++) {
    if (!passes_filters(row, paging->filters))
      continue;
    if (page.count == paging->top || (double)row->waiters.wait_ns < least_ns)
      ++*left_out;
    else
      page.items[page.count++] = *row;
  }
  return page;
}

typedef struct {
  const View *view;
  VEC(StringId) names;
  Map seen_names, seen_stacks;
} Lister;

static bool is_new(Map *seen, uint32_t id) {
  uint32_t *slot = map_slot(seen, (MapKey){id, 0});
  bool is_absent = *slot == MAP_ABSENT;
  *slot = 0;
  return is_absent;
}

static void add_name(Lister *lister, StringId name) {
  if (name && is_new(&lister->seen_names, name))
    VEC_PUSH(&lister->names, name);
}

// Functions and locations keep their ids under hiding, and a location loses its hidden inlines.
static void add_frame(Lister *lister, FunctionId function, LocationId location) {
  const Profile *profile = &lister->view->profile;
  const bool *hidden = lister->view->hidden_functions;
  if (profile_is_state(profile, function) || (hidden && hidden[function]))
    return;
  for (InlineId id = profile->locations.items[location].inlined; id;
       id = profile->inlines.items[id].parent)
    add_name(lister, profile->inlines.items[id].name);
  add_name(lister, profile->functions.items[function].name);
}

NameList lock_rows_functions(Arena *arena, const View *view, WaitGroups groups) {
  const Stack *stacks = profile_with_waits(view)->stacks.items;
  Lister lister = {.view = view};
  for (const WaitGroup *group = groups.items; group < groups.items + groups.count; group++) {
    add_frame(&lister, stacks[group->stack].function, group->location);
    for (StackId id = group->stack; id && is_new(&lister.seen_stacks, id); id = stacks[id].parent)
      add_frame(&lister, stacks[stacks[id].parent].function, stacks[id].site);
  }
  NameList list = {arena_new(arena, lister.names.count, sizeof(StringId)), 0};
  VEC_EACH (name, &lister.names)
    list.items[list.count++] = *name;
  VEC_FREE(&lister.names);
  map_free(&lister.seen_names);
  map_free(&lister.seen_stacks);
  return list;
}

const char *wait_cause_key(WaitCause cause) {
  static const char *const KEYS[WAIT_CAUSE_COUNT + 1] = {
      [WAIT_LOCK] = "lock",           [WAIT_SLEEP] = "sleep", [WAIT_IO] = "io",
      [WAIT_CHILD] = "child",         [WAIT_OTHER] = "other", [WAIT_RUNNABLE] = "runnable",
      [WAIT_CAUSE_COUNT] = "running",
  };
  return KEYS[cause];
}
