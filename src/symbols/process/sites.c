#include "symbols/process/sites.h"

#include "base/memory.h"

// A mapping holds a file, a part of the kernel, or else generated code.
struct Region {
  MappedFile *file;
  KernelPart *kernel_part;
  uint64_t bias; // An address less this is an offset in the file.
  uint32_t creator;
};

void sites_free(Sites *sites) {
  mapped_files_free(&sites->files);
  kernel_code_free(&sites->kernel);
  generated_code_free(&sites->generated);
  arena_free(&sites->forest.arena);
  VEC_FREE(&sites->regions);
  VEC_FREE(&sites->spaces);
  VEC_FREE(&sites->all);
  map_free(&sites->spaces_by_process);
  map_free(&sites->by_place);
}

static void note_change(Sites *sites, AddressSpace *space) {
  sites->last_version += 2;
  space->version = sites->last_version;
}

AddressSpace *sites_space(Sites *sites, uint32_t process) {
  uint32_t *id = map_slot(&sites->spaces_by_process, (MapKey){.first = process});
  if (*id == MAP_ABSENT) {
    *id = (uint32_t)VEC_PUSH(&sites->spaces, (AddressSpace){.process = process});
    note_change(sites, &sites->spaces.items[*id]);
  }
  return &sites->spaces.items[*id];
}

void sites_replace_space(Sites *sites, uint32_t process, RangeTree regions, bool has_program) {
  AddressSpace *space = sites_space(sites, process);
  space->regions = regions;
  space->has_program = has_program;
  note_change(sites, space);
}

static bool is_anonymous(Str path) {
  static const char *const PREFIXES[] = {"//anon",  "/dev/zero", "/anon_hugepage", "/SYSV",
                                         "/memfd:", "[heap]",    "[stack",         "[anon"};
  for (size_t i = 0; i < COUNT_OF(PREFIXES); i++)
    if (str_starts_with(path, str_from(PREFIXES[i])))
      return true;
  return !path.size ||
         (str_starts_with(path, STR("/tmp/perf-")) && str_ends_with(path, STR(".map")));
}

void sites_map(Sites *sites, uint32_t process, const Mapping *mapping) {
  AddressSpace *space = sites_space(sites, process);
  Mapping file = *mapping;
  if (str_equal(file.path, STR(VDSO_PATH))) {
    file.offset = 0; // Old kernels give its address.
    file.path = file.start <= UINT32_MAX ? STR(VDSO_32_PATH) : file.path;
  }
  Region region = {.bias = file.start - file.offset, .creator = process};
  if (process == KERNEL_PROCESS) {
    region.kernel_part = kernel_code_add(&sites->kernel, mapping);
  } else if (file.descriptor || !is_anonymous(file.path)) {
    bool is_program = !space->has_program && !str_starts_with(file.path, STR("["));
    region.file = mapped_files_add(&sites->files, &file, is_program);
    space->has_program |= is_program;
  }
  uint32_t id = (uint32_t)VEC_PUSH(&sites->regions, region);
  range_tree_set(&sites->forest, &space->regions, file.start, file.size, id);
  note_change(sites, space);
}

Site *sites_search(Sites *sites, const AddressSpace *space, uint64_t address,
                   bool is_return_address) {
  uint64_t within = address - is_return_address;
  uint32_t region_id;
  if (!range_tree_find(&space->regions, within, &region_id))
    return NULL;
  const Region *region = &sites->regions.items[region_id];
  uint64_t offset = within - region->bias;
  // Only generated code is a process's own. The lowest bits of a file's address are free.
  MapKey key = region->file ? (MapKey){offset, (uintptr_t)region->file | is_return_address << 1}
                            : (MapKey){within, map_pack(space->process, region_id << 1) | 1};
  uint32_t *id = map_slot(&sites->by_place, key);
  if (*id != MAP_ABSENT)
    return sites->all.items[*id];
  Site *site = arena_new(&sites->forest.arena, 1, sizeof *site);
  *id = (uint32_t)VEC_PUSH(&sites->all, site);
  *site = (Site){.process = space->process, .region = region_id, .place.address = within};
  if (region->file)
    site->place = mapped_files_place(&sites->files, region->file, offset, is_return_address);
  return site;
}

// A file's variables lie after its code, and before the next file's.
FileAddress sites_find_data(Sites *sites, uint32_t process, uint64_t address) {
  uint64_t start;
  uint32_t id;
  if (!range_tree_find_last_start(&sites_space(sites, process)->regions, address, &start, &id) ||
      !sites->regions.items[id].file)
    return (FileAddress){0};
  const Region *region = &sites->regions.items[id];
  FilePlace code = mapped_files_place(&sites->files, region->file, start - region->bias, false);
  return (FileAddress){code.is_known ? mapped_files_binary(code.file) : NULL,
                       code.address + (address - start)};
}

LocationId sites_add_location(Sites *sites, const Site *site) {
  const Region *region = &sites->regions.items[site->region];
  if (region->file)
    return mapped_files_locate(&sites->files, &site->place);
  if (region->kernel_part)
    return kernel_code_locate(&sites->kernel, region->kernel_part, site->place.address);
  return generated_code_locate(&sites->generated, site->process, region->creator,
                               site->place.address);
}

LocationId sites_stray_location(Sites *sites, uint32_t process) {
  PlaceRows *rows = sites->files.rows;
  if (process == KERNEL_PROCESS)
    return kernel_code_locate(&sites->kernel, NULL, 0);
  return place_rows_location(rows, place_rows_named(rows, OBJECT_UNKNOWN, 0, STR("(unknown)")), 0);
}
