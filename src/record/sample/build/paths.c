#include "record/sample/build/paths.h"

#include "base/memory.h"

void paths_free(Paths *paths) {
  VEC_FREE(&paths->nodes);
  map_free(&paths->children);
}

PathId paths_enter(Paths *paths, PathId parent, LocationId location) {
  uint32_t *id = map_slot(&paths->children, (MapKey){parent, location});
  if (*id == MAP_ABSENT)
    *id = (PathId)VEC_PUSH(&paths->nodes, (PathNode){parent, location}) + 1;
  return *id;
}

LocationId paths_mark_location(Paths *paths, unsigned mark) {
  static const char *const NAMES[MARK_COUNT] = {[MARK_KERNEL] = "(kernel)",
                                                [MARK_NOT_SAMPLED] = "(not sampled)",
                                                [MARK_CUT_SHORT] = "(cut short)",
                                                [MARK_UNVERIFIED] = "(unverified)"};
  Profile *profile = paths->profile;
  if (paths->marks[mark])
    return paths->marks[mark];
  if (!paths->states) {
    Object object = {.path = profile_intern(profile, STR(STATES_OBJECT)),
                     .flags = OBJECT_IS_SYSTEM};
    paths->states = (ObjectId)VEC_PUSH(&profile->objects, object);
  }
  StringId name = profile_intern(profile, mark < WAIT_CAUSE_COUNT ? WAIT_CAUSE_NAMES[mark]
                                                                  : str_from(NAMES[mark]));
  FunctionId function = (FunctionId)VEC_PUSH(
      &profile->functions, (Function){.name = name, .full_name = name, .object = paths->states});
  return paths->marks[mark] =
             (LocationId)VEC_PUSH(&profile->locations, (Location){.function = function});
}

PathId paths_mark(Paths *paths, PathId parent, unsigned mark) {
  return paths_enter(paths, parent, paths_mark_location(paths, mark));
}

PathId paths_follow(Paths *paths, Trail *trail, const LocationIds *frames) {
  size_t shared = 0;
  while (shared < frames->count && shared < trail->count &&
         paths_node(paths, trail->items[shared]).location ==
             frames->items[frames->count - 1 - shared])
    shared++;
  trail->count = shared;
  PathId path = shared ? trail->items[shared - 1] : PATH_EMPTY;
  for (size_t i = frames->count - shared; i--;) {
    path = paths_enter(paths, path, frames->items[i]);
    VEC_PUSH(trail, path);
  }
  return path;
}

// The unwinder gives up well before the limit of frames, so entering cannot fail.
StackPlace *paths_convert(const Paths *paths, StackRows *rows) {
  StackPlace *places = memory_new(paths->nodes.count + 1, sizeof *places);
  Error unused;
  for (PathId path = 1; path <= paths->nodes.count; path++) {
    PathNode node = paths_node(paths, path);
    places[path] = places[node.parent];
    stack_rows_enter(rows, &places[path], node.location, &unused);
  }
  return places;
}
