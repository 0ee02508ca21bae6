#include "formats/pprof/mappings.h"

#include "base/memory.h"
#include "symbols/elf_file.h"
#include "symbols/process/symbolizer.h"

#include <glib.h>
#include <inttypes.h>

// Linkers place a program that cannot move no higher than this, and loaders nothing else so low.
enum { HIGHEST_FIXED_BASE = 0x8048000 };

typedef struct {
  uint64_t start, limit, offset;
  Str path, build_id;
  ObjectId object;
  bool is_tried;
  uint64_t mapped_start, mapped_size; // What the symbolizer knows of.
} Region;

struct PprofMappings {
  PprofTables *tables;
  Profile *profile;
  StackRows *rows;
  Symbolizer *symbolizer; // Null until it is needed.
  VEC(Region) regions;    // The file's, of which the first is the program; then one for the rest.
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
  symbolizer_free(mappings->symbolizer);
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
  if (region->object && region == mappings->regions.items)
    mappings->profile->objects.items[region->object].flags |= OBJECT_IS_PROGRAM;
  uint64_t base = region->start - region->offset;
  bool has_moved = base > HIGHEST_FIXED_BASE && address >= region->start;
  return (NamedFrame){.object = region->object, .address = has_moved ? address - base : address};
}

// Go's own ids are no hexadecimal numbers, and count as none.
static Str decode_build_id(Arena *arena, Str text) {
  enum { DIGIT_BITS = 4 };
  char *bytes = arena_new(arena, text.size / 2 + 1, 1);
  for (size_t i = 0; i < text.size; i++) {
    if (!g_ascii_isxdigit(text.data[i]) || text.size % 2)
      return STR("");
    bytes[i / 2] = (char)((uint8_t)bytes[i / 2] << DIGIT_BITS | g_ascii_xdigit_value(text.data[i]));
  }
  return (Str){bytes, text.size / 2};
}

// A mapping without bounds says that addresses are the file's own.
static bool find_bounds(Mapping *mapping) {
  AUTO_ARENA Arena scratch = {0};
  ElfFile *file = elf_file_try(str_copy(&scratch, mapping->path).data);
  if (!file)
    return false;
  bool is_found = false;
  VEC_EACH (segment, &file->segments)
    if (!is_found && segment->p_type == PT_LOAD && segment->p_flags & PF_X) {
      mapping->start = segment->p_vaddr;
      mapping->size = segment->p_memsz;
      mapping->offset = segment->p_offset;
      is_found = true;
    }
  elf_file_close(file);
  return is_found;
}

// Mappings of several processes can overlap, so each is a process of its own to the symbolizer.
static uint32_t process_of(const PprofMappings *mappings, const Region *region) {
  return (uint32_t)(region - mappings->regions.items) + 1;
}

static void map_region(PprofMappings *mappings, Region *region) {
  region->is_tried = true;
  AUTO_ARENA Arena scratch = {0};
  const char *executable = input_options(mappings->tables->input)->executable;
  bool is_program = region == mappings->regions.items;
  Mapping mapping = {.start = region->start,
                     .size = region->limit - region->start,
                     .offset = region->offset,
                     .path = is_program && executable ? str_from(executable) : region->path,
                     .build_id = decode_build_id(&scratch, region->build_id)};
  bool has_bounds = region->limit > region->start && (region->start || ~region->limit);
  if (!mapping.path.size || !(has_bounds || find_bounds(&mapping)))
    return;
  if (!mappings->symbolizer)
    mappings->symbolizer = symbolizer_new(mappings->profile, executable);
  if (is_program)
    symbolizer_exec(mappings->symbolizer, process_of(mappings, region));
  symbolizer_map(mappings->symbolizer, process_of(mappings, region), &mapping);
  region->mapped_start = mapping.start;
  region->mapped_size = mapping.size;
}

// A caller's address is somewhere in its call, which one more makes a return address.
LocationId pprof_mappings_locate(PprofMappings *mappings, uint64_t id, uint64_t address,
                                 bool is_leaf) {
  Region *region = find_region(mappings, id);
  if (address && !region->is_tried)
    map_region(mappings, region);
  if (address && address - region->mapped_start < region->mapped_size)
    return symbolizer_locate(mappings->symbolizer, process_of(mappings, region), address + !is_leaf,
                             !is_leaf);
  AUTO_ARENA Arena scratch = {0};
  NamedFrame frame = pprof_mappings_place(mappings, id, address);
  if (address) {
    frame.name = str_format(&scratch, "0x%" PRIx64, frame.address);
    profile_warn(mappings->profile, "some frames have only addresses; --exe names the program");
  }
  return stack_rows_locate(mappings->rows, LOCATION_UNKNOWN, &frame);
}

void pprof_mappings_finish(PprofMappings *mappings) {
  if (mappings->symbolizer)
    symbolizer_finish(mappings->symbolizer);
}
