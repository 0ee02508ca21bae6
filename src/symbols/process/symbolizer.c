#include "symbols/process/symbolizer.h"

#include "base/memory.h"
#include "symbols/process/stack_walk.h"
#include "symbols/sources.h"

enum { DEBUG_ROOM = 64 * 1024 * 1024 };

struct Symbolizer {
  PlaceRows rows;
  Identity identity;
  StackWalker walker;
  Sites sites;
};

Symbolizer *symbolizer_new(Profile *profile, const char *executable) {
  Symbolizer *symbolizer = memory_new(1, sizeof *symbolizer);
  PlaceRows *rows = &symbolizer->rows;
  Identity *identity = &symbolizer->identity;
  rows->profile = profile;
  strings_init(&identity->strings);
  symbolizer->walker.sites = &symbolizer->sites;
  symbolizer->sites.files =
      (MappedFiles){rows, {identity, executable, false}, .debug_room = DEBUG_ROOM};
  symbolizer->sites.kernel = (KernelCode){.rows = rows, .identity = identity};
  symbolizer->sites.generated.rows = rows;
  return symbolizer;
}

void symbolizer_free(Symbolizer *symbolizer) {
  if (!symbolizer)
    return;
  sites_free(&symbolizer->sites);
  arena_free(&symbolizer->walker.arena);
  identity_free(&symbolizer->identity);
  place_rows_free(&symbolizer->rows);
  free(symbolizer);
}

void symbolizer_go_live(Symbolizer *symbolizer, struct timespec since) {
  symbolizer->identity.is_live = symbolizer->sites.generated.is_live = true;
  symbolizer->sites.generated.since = since;
}

void symbolizer_expect_build_id(Symbolizer *symbolizer, Str path, Str build_id) {
  identity_set_build_id(&symbolizer->identity, path, build_id);
}

void symbolizer_expect_kernel(Symbolizer *symbolizer, Str release) {
  symbolizer->identity.kernel_release = strings_intern(&symbolizer->identity.strings, release);
}

void symbolizer_map(Symbolizer *symbolizer, uint32_t process, const Mapping *mapping) {
  sites_map(&symbolizer->sites, process, mapping);
}

void symbolizer_set_inner_id(Symbolizer *symbolizer, uint32_t process, uint32_t inner_id) {
  generated_code_set_inner_id(&symbolizer->sites.generated, process, inner_id);
}

void symbolizer_fork(Symbolizer *symbolizer, uint32_t parent, uint32_t child) {
  AddressSpace *space = sites_space(&symbolizer->sites, parent);
  sites_replace_space(&symbolizer->sites, child, range_tree_copy(&space->regions),
                      space->has_program);
}

void symbolizer_exec(Symbolizer *symbolizer, uint32_t process) {
  sites_replace_space(&symbolizer->sites, process, (RangeTree){0}, false);
}

LocationId symbolizer_locate(Symbolizer *symbolizer, uint32_t process, uint64_t address,
                             bool is_return_address) {
  Sites *sites = &symbolizer->sites;
  Site *site = sites_find(sites, sites_space(sites, process), address, is_return_address);
  return site ? sites_location(sites, site) : sites_stray_location(sites, process);
}

UnwindEnd symbolizer_unwind(Symbolizer *symbolizer, uint32_t process, const Registers *registers,
                            const StackMemory *stack, LocationIds *frames) {
  return stack_walk(&symbolizer->walker, process, *registers, stack, frames);
}

WalkFacts symbolizer_last_walk(const Symbolizer *symbolizer) {
  return symbolizer->walker.last;
}

const char *symbolizer_symbol(const Symbolizer *symbolizer, LocationId location) {
  const Profile *profile = symbolizer->rows.profile;
  return mapped_files_symbol(
      &symbolizer->sites.files,
      &profile->functions.items[profile->locations.items[location].function]);
}

FileAddress symbolizer_find_data(Symbolizer *symbolizer, uint32_t process, uint64_t address) {
  return sites_find_data(&symbolizer->sites, process, address);
}

void symbolizer_prepare(Symbolizer *symbolizer) {
  if (!mapped_files_prepare(&symbolizer->sites.files))
    kernel_code_prepare(&symbolizer->sites.kernel);
}

void symbolizer_finish(Symbolizer *symbolizer) {
  while (mapped_files_prepare(&symbolizer->sites.files))
    continue;
  kernel_code_finish(&symbolizer->sites.kernel);
  generated_code_finish(&symbolizer->sites.generated);
  mapped_files_finish(&symbolizer->sites.files);
  if (!symbolizer->identity.is_live)
    stack_walk_warn(&symbolizer->walker, symbolizer->rows.profile);
  sources_embed(symbolizer->rows.profile);
}
