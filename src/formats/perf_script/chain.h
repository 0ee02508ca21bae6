// The frames of one sample of `perf script`, innermost first. Each distinct text is parsed once.
// Addresses are not kept: some versions of perf print offsets into files, and others do not.
#pragma once
#include "formats/perf_script/line.h"
#include "formats/stack_rows.h"

typedef struct {
  Str name, file;
  uint32_t line;
  ObjectId object;
  LocationId location; // As a frame of its own, once it has been one.
  bool is_inlined;
} Site;

typedef struct {
  uint32_t first_site, site_count;
  bool is_whole; // The text ends in an object or says that it is inlined.
} SiteRange;

typedef struct {
  uint64_t address;
  uint32_t site;
} ChainFrame;

typedef struct {
  Profile *profile;
  StackRows *rows;
  Strings texts;
  Map placed_sites;      // By site, file and line.
  Map inlined_locations; // By site and the location around it.
  VEC(SiteRange) ranges;
  VEC(Site) sites;
  VEC(ChainFrame) frames;
  bool ends_whole; // See SiteRange; of the last frame added.
} ScriptChain;

ScriptChain script_chain_new(Profile *profile, StackRows *rows);
void script_chain_free(ScriptChain *chain);

// `text` is what follows the address. Fails past the limit of frames.
bool script_chain_add(ScriptChain *chain, uint64_t address, Str text, Error *error);

// Gives the last frame its source line.
void script_chain_place_last(ScriptChain *chain, SourceLine source);

// Finds the frames' stack, and empties the chain.
bool script_chain_take(ScriptChain *chain, StackPlace *place, Error *error);
