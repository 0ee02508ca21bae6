#include "symbols/process/place_rows.h"

#include "symbols/demangle.h"

#include <glib.h>
#include <string.h>

void place_rows_free(PlaceRows *rows) {
  map_free(&rows->objects);
  map_free(&rows->functions);
  map_free(&rows->locations);
}

ObjectId place_rows_object(PlaceRows *rows, const char *path, const char *build_id,
                           uint32_t flags) {
  Object object = {.path = profile_intern(rows->profile, str_from(path)),
                   .build_id = profile_intern(rows->profile, str_from(build_id))};
  uint32_t *id = map_slot(&rows->objects, (MapKey){object.path, object.build_id});
  if (*id == MAP_ABSENT)
    *id = (ObjectId)VEC_PUSH(&rows->profile->objects, object);
  rows->profile->objects.items[*id].flags |= flags;
  return *id;
}

static FunctionId find_function(PlaceRows *rows, Function function) {
  MapKey key = {function.address, map_pack(function.object, function.full_name)};
  uint32_t *id = map_slot(&rows->functions, key);
  if (*id == MAP_ABSENT)
    *id = (FunctionId)VEC_PUSH(&rows->profile->functions, function);
  return *id;
}

FunctionId place_rows_function(PlaceRows *rows, ObjectId object, uint64_t entry) {
  return find_function(rows, (Function){.address = entry, .object = object});
}

FunctionId place_rows_named(PlaceRows *rows, ObjectId object, uint64_t entry, Str name) {
  AUTO_ARENA Arena arena = {0};
  // Most runtimes write names for people, in which a dot or an at sign is no symbol's suffix.
  bool is_mangled = str_starts_with(name, STR("_Z")) || str_starts_with(name, STR("_R"));
  FunctionNames names = is_mangled ? demangle_symbol(&arena, name) : (FunctionNames){name, name};
  return find_function(rows, (Function){.address = entry,
                                        .name = profile_intern(rows->profile, names.name),
                                        .full_name = profile_intern(rows->profile, names.full_name),
                                        .object = object});
}

FunctionId place_rows_rest(PlaceRows *rows, ObjectId object) {
  AUTO_ARENA Arena arena = {0};
  const char *path = profile_string(rows->profile, rows->profile->objects.items[object].path).data;
  g_autofree char *file_name = g_path_get_basename(path);
  Str name = str_from(file_name);
  if (name.size > 2 && str_starts_with(name, STR("[")) && str_ends_with(name, STR("]")))
    name = (Str){name.data + 1, name.size - 2};
  return place_rows_named(rows, object, 0, str_format(&arena, "(%.*s)", STR_ARGS(name)));
}

LocationId place_rows_location(PlaceRows *rows, FunctionId function, uint64_t address) {
  uint32_t *id = map_slot(&rows->locations, (MapKey){address, function});
  if (*id == MAP_ABSENT)
    *id = (LocationId)VEC_PUSH(&rows->profile->locations,
                               (Location){.address = address, .function = function});
  return *id;
}
