#include "formats/pprof/mappings.h"

#include "base/memory.h"

#include <inttypes.h>

// Linkers place a program that cannot move no higher than this, and loaders nothing else so low.
enum { HIGHEST_FIXED_BASE = 0x8048000 };

typedef struct {
  uint64_t start, limit, offset;
  Str path, build_id;
  ObjectId object;
} Region;

struct PprofMappings {
  PprofTables *tables;
  Profile *profile;
  StackRows *rows;
  VEC(Region) regions; // The file's mappings, and last one for addresses that have none.
};

static Region read_region(PprofTables *tables, Str message) {
  uint64_t numbers[MAPPING_FIELDS];
  wire_numbers(message, numbers, MAPPING_FIELDS);
  return (Region){.start = numbers[MAPPING_START],
                  .limit = numbers[MAPPING_LIMIT],
                  .offset = numbers[MAPPING_OFFSET],
                  .path = pprof_string(tables, numbers[MAPPING_PATH], message),
                  .build_id = pprof_string(tables, numbers[MAPPING_BUILD_ID], message)};
}

PprofMappings *pprof_mappings_new(PprofTables *tables, Profile *profile, StackRows *rows) {
  PprofMappings *mappings = memory_new(1, sizeof *mappings);
  *mappings = (PprofMappings){.tables = tables, .profile = profile, .rows = rows};
  VEC_EACH (message, &tables->mappings.messages)
    VEC_PUSH(&mappings->regions, read_region(tables, *message));
  VEC_PUSH(&mappings->regions, (Region){0});
  return mappings;
}

void pprof_mappings_free(PprofMappings *mappings) {
  VEC_FREE(&mappings->regions);
  free(mappings);
}

static Region *find_region(const PprofMappings *mappings, uint64_t id) {
  uint32_t row = map_get(&mappings->tables->mappings.by_id, (MapKey){id, 0});
  return &mappings->regions.items[row == MAP_ABSENT ? mappings->regions.count - 1 : row];
}

NamedFrame pprof_mappings_place(PprofMappings *mappings, uint64_t id, uint64_t address) {
  Region *region = find_region(mappings, id);
  if (!region->object)
    region->object = stack_rows_object(mappings->rows, region->path, region->build_id);
  uint64_t base = region->start - region->offset;
  bool has_moved = base > HIGHEST_FIXED_BASE && address >= region->start;
  return (NamedFrame){.object = region->object, .address = has_moved ? address - base : address};
}

LocationId pprof_mappings_locate(PprofMappings *mappings, uint64_t id, uint64_t address,
                                 bool is_leaf) {
  (void)is_leaf;
  AUTO_ARENA Arena scratch = {0};
  NamedFrame frame = pprof_mappings_place(mappings, id, address);
  if (address)
    frame.name = str_format(&scratch, "0x%" PRIx64, frame.address);
  return stack_rows_locate(mappings->rows, LOCATION_UNKNOWN, &frame);
}

void pprof_mappings_finish(PprofMappings *mappings) {
  (void)mappings;
}
