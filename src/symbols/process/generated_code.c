#include "symbols/process/generated_code.h"

#include "symbols/perf_map.h"

void generated_code_free(GeneratedCode *code) {
  map_free(&code->by_process);
  VEC_FREE(&code->maps);
  VEC_FREE(&code->names);
  arena_free(&code->forest.arena);
}

static RangeTree read_map(GeneratedCode *code, uint32_t process) {
  RangeTree tree = {0};
  FILE *map = perf_map_open(process, (struct timespec){0});
  if (!map)
    return tree;
  JitRange range;
  for (Str name; perf_map_next(map, &range, &name, &code->forest.arena);)
    range_tree_set(&code->forest, &tree, range.start, range.size,
                   (uint32_t)VEC_PUSH(&code->names, name));
  fclose(map);
  return tree;
}

static bool find_name(GeneratedCode *code, uint32_t process, uint64_t address, uint32_t *name) {
  uint32_t *id = map_slot(&code->by_process, (MapKey){.first = process});
  if (*id == MAP_ABSENT)
    *id = (uint32_t)VEC_PUSH(&code->maps, read_map(code, process));
  return range_tree_find(&code->maps.items[*id], address, name);
}

LocationId generated_code_locate(GeneratedCode *code, uint32_t process, uint32_t creator,
                                 uint64_t address) {
  uint32_t name;
  bool is_named =
      find_name(code, process, address, &name) || find_name(code, creator, address, &name);
  ObjectId object = place_rows_object(code->rows, "[generated code]", "",
                                      OBJECT_LACKS_LINES | (is_named ? 0 : OBJECT_LACKS_SYMBOLS));
  if (is_named)
    return place_rows_location(
        code->rows, place_rows_named(code->rows, object, 0, code->names.items[name]), address);
  Profile *profile = code->rows->profile;
  profile->objects.items[object].debug_advice = profile_intern(
      profile, STR("have its runtime write /tmp/perf-PID.map, as `node --perf-basic-prof` does"));
  return place_rows_location(code->rows, place_rows_rest(code->rows, object), address);
}
