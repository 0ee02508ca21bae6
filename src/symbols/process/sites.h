// The address spaces of a recording's processes, and what is known of each address that a stack
// had. A site is shared by all processes that map its file.
#pragma once
#include "base/hash.h"
#include "symbols/process/generated_code.h"
#include "symbols/process/kernel_code.h"
#include "symbols/process/mapped_files.h"
#include "symbols/process/symbolizer.h"
#include "symbols/unwind/prologue.h"

typedef struct {
  const FrameRule *rule; // Null until the unwinder wants it.
  LocationId location;   // LOCATION_UNKNOWN until it is wanted: a guessed address may never be.
  uint32_t process, region;
  FrameShape shape; // Unknown until the unwinder wants it.
  FilePlace place;  // Outside files it has only the run-time address.
} Site;

typedef struct {
  RangeTree regions;
  uint64_t version; // Even, and new with each change.
  uint32_t process;
  bool has_program;
} AddressSpace;

typedef struct {
  uint64_t address;
  uint64_t tag; // The space's version, plus one for a return address.
  Site *site;
} RecentSite;

enum { RECENT_SITE_COUNT = 1 << 14 };

typedef struct Region Region;

// Set up its three kinds of code, and zero the rest.
typedef struct {
  MappedFiles files;
  KernelCode kernel;
  GeneratedCode generated;
  RangeForest forest;
  VEC(Region) regions;
  VEC(AddressSpace) spaces;
  VEC(Site *) all;
  Map spaces_by_process, by_place;
  uint64_t last_version;
  RecentSite recent[RECENT_SITE_COUNT];
} Sites;

void sites_free(Sites *sites);

// It holds until another process is asked for.
AddressSpace *sites_space(Sites *sites, uint32_t process);

void sites_map(Sites *sites, uint32_t process, const Mapping *mapping);

// Gives `process` these regions in place of its own.
void sites_replace_space(Sites *sites, uint32_t process, RangeTree regions, bool has_program);

Site *sites_search(Sites *sites, const AddressSpace *space, uint64_t address,
                   bool is_return_address);

// Returns null for an address in no mapping.
static inline Site *sites_find(Sites *sites, const AddressSpace *space, uint64_t address,
                               bool is_return_address) {
  uint64_t tag = space->version + is_return_address;
  RecentSite *recent = &sites->recent[(hash_quickly(address) + tag) % RECENT_SITE_COUNT];
  if (recent->address != address || recent->tag != tag)
    *recent = (RecentSite){address, tag, sites_search(sites, space, address, is_return_address)};
  return recent->site;
}

FileAddress sites_find_data(Sites *sites, uint32_t process, uint64_t address);

LocationId sites_add_location(Sites *sites, const Site *site);

static inline LocationId sites_location(Sites *sites, Site *site) {
  if (site->location == LOCATION_UNKNOWN)
    site->location = sites_add_location(sites, site);
  return site->location;
}

// For an address in no mapping.
LocationId sites_stray_location(Sites *sites, uint32_t process);
