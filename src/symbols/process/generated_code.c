#include "symbols/process/generated_code.h"

#include "symbols/perf_map.h"

struct ProcessMap {
  uint32_t inner_id;
  FILE *file; // Opened early in a live recording, as it may be out of reach later.
  bool was_read;
  RangeTree ranges; // Their values are indices of `names`.
};

struct UnnamedPlace {
  LocationId location;
  uint32_t process, creator;
};

void generated_code_free(GeneratedCode *code) {
  VEC_EACH (map, &code->maps)
    if (map->file)
      fclose(map->file);
  map_free(&code->by_process);
  VEC_FREE(&code->maps);
  VEC_FREE(&code->names);
  VEC_FREE(&code->unnamed);
  arena_free(&code->forest.arena);
}

static ProcessMap *map_of(GeneratedCode *code, uint32_t process) {
  uint32_t *id = map_slot(&code->by_process, (MapKey){.first = process});
  if (*id == MAP_ABSENT)
    *id = (uint32_t)VEC_PUSH(&code->maps, (ProcessMap){.inner_id = process});
  return &code->maps.items[*id];
}

void generated_code_set_inner_id(GeneratedCode *code, uint32_t process, uint32_t inner_id) {
  map_of(code, process)->inner_id = inner_id;
}

static ProcessMap *open_map(GeneratedCode *code, uint32_t process) {
  ProcessMap *map = map_of(code, process);
  if (!map->file && !map->was_read && code->is_live)
    map->file = perf_map_open_within(process, map->inner_id, code->since);
  if (!map->file && !map->was_read && map->inner_id == process)
    map->file = perf_map_open(process, code->since);
  return map;
}

static bool find_name(GeneratedCode *code, uint32_t process, uint64_t address, uint32_t *name) {
  ProcessMap *map = open_map(code, process);
  map->was_read = true;
  if (map->file) {
    JitRange range;
    for (Str text; perf_map_next(map->file, &range, &text, &code->forest.arena);)
      range_tree_set(&code->forest, &map->ranges, range.start, range.size,
                     (uint32_t)VEC_PUSH(&code->names, text));
    fclose(map->file);
    map->file = NULL;
  }
  return range_tree_find(&map->ranges, address, name);
}

static FunctionId find_function(GeneratedCode *code, uint32_t process, uint32_t creator,
                                uint64_t address) {
  uint32_t name;
  bool is_named =
      find_name(code, process, address, &name) || find_name(code, creator, address, &name);
  ObjectId object = place_rows_object(code->rows, "[generated code]", "",
                                      OBJECT_LACKS_LINES | (is_named ? 0 : OBJECT_LACKS_SYMBOLS));
  if (is_named)
    return place_rows_named(code->rows, object, 0, code->names.items[name]);
  Profile *profile = code->rows->profile;
  profile->objects.items[object].debug_advice = profile_intern(
      profile, STR("have its runtime write /tmp/perf-PID.map, as `node --perf-basic-prof` does"));
  return place_rows_rest(code->rows, object);
}

LocationId generated_code_locate(GeneratedCode *code, uint32_t process, uint32_t creator,
                                 uint64_t address) {
  if (!code->is_live)
    return place_rows_location(code->rows, find_function(code, process, creator, address), address);
  open_map(code, process);
  LocationId location =
      (LocationId)VEC_PUSH(&code->rows->profile->locations, (Location){.address = address});
  VEC_PUSH(&code->unnamed, (UnnamedPlace){location, process, creator});
  return location;
}

void generated_code_finish(GeneratedCode *code) {
  VEC_EACH (place, &code->unnamed) {
    Location *location = &code->rows->profile->locations.items[place->location];
    location->function = find_function(code, place->process, place->creator, location->address);
  }
}
