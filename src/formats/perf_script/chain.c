#include "formats/perf_script/chain.h"

#include "base/clone_suffix.h"

#include <string.h>

ScriptChain script_chain_new(Profile *profile, StackRows *rows) {
  ScriptChain chain = {.profile = profile, .rows = rows};
  strings_init(&chain.texts);
  return chain;
}

void script_chain_free(ScriptChain *chain) {
  strings_free(&chain->texts);
  map_free(&chain->placed_sites);
  map_free(&chain->inlined_locations);
  VEC_FREE(&chain->ranges);
  VEC_FREE(&chain->sites);
  VEC_FREE(&chain->frames);
}

static const char *find(Str text, const char *part) {
  return memmem(text.data, text.size, part, strlen(part));
}

// Java's agents name compiled code "outer->inner->innermost".
static bool lists_inlined_methods(FrameText frame) {
  return str_ends_with(frame.object, STR(".map")) && !find(frame.name, " ") &&
         !find(frame.name, "operator") && !str_starts_with(frame.name, STR("RegExp"));
}

// The sites are outermost first.
static SiteRange add_sites(ScriptChain *chain, Str text) {
  FrameText frame = perf_line_frame(text);
  SiteRange range = {(uint32_t)chain->sites.count, 1, frame.has_object || frame.is_inlined};
  Site site = {.object = stack_rows_object(chain->rows, frame.object, STR("")),
               .is_inlined = frame.is_inlined};
  Str rest = frame.name;
  if (lists_inlined_methods(frame)) {
    for (const char *arrow; (arrow = find(rest, "->")) && range.site_count <= STACK_DEPTH_LIMIT;
         range.site_count++) {
      site.name = (Str){rest.data, (size_t)(arrow - rest.data)};
      VEC_PUSH(&chain->sites, site);
      site.is_inlined = true;
      rest = (Str){arrow + strlen("->"), rest.size - site.name.size - strlen("->")};
    }
  }
  site.name = str_ends_with(frame.object, STR(".map")) ? rest : clone_suffix_drop_cold(rest);
  VEC_PUSH(&chain->sites, site);
  return range;
}

bool script_chain_add(ScriptChain *chain, uint64_t address, Str text, Error *error) {
  StringId text_id = strings_intern(&chain->texts, text);
  if (text_id >= chain->ranges.count)
    VEC_RESIZE(&chain->ranges, (size_t)text_id + 1);
  SiteRange *range = &chain->ranges.items[text_id];
  if (!range->site_count)
    *range = add_sites(chain, strings_get(&chain->texts, text_id));
  if (!stack_rows_check_depth(chain->frames.count + range->site_count, error))
    return false;
  for (uint32_t i = range->site_count; i--;)
    VEC_PUSH(&chain->frames, (ChainFrame){address, range->first_site + i});
  chain->ends_whole = range->is_whole;
  return true;
}

void script_chain_place_last(ScriptChain *chain, SourceLine source) {
  ChainFrame *frame = &chain->frames.items[chain->frames.count - 1];
  StringId file = strings_intern(&chain->texts, source.file);
  MapKey key = {map_pack(frame->site, source.is_inlined), map_pack(file, source.line)};
  uint32_t *placed = map_slot(&chain->placed_sites, key);
  if (*placed == MAP_ABSENT) {
    Site site = chain->sites.items[frame->site];
    site.file = strings_get(&chain->texts, file);
    site.line = file ? source.line : 0;
    site.location = LOCATION_UNKNOWN;
    site.is_inlined |= source.is_inlined;
    *placed = (uint32_t)VEC_PUSH(&chain->sites, site);
  }
  frame->site = *placed;
}

static NamedFrame frame_of(const Site *site) {
  return (NamedFrame){site->name, site->object, .file = site->file, .line = site->line};
}

// perf does not say where a function is defined, so the first file that it is seen in stands in.
static LocationId locate_call(ScriptChain *chain, Site *site) {
  if (!site->location) {
    NamedFrame frame = frame_of(site);
    site->location = stack_rows_locate(chain->rows, LOCATION_UNKNOWN, &frame);
    const Location *location = &chain->profile->locations.items[site->location];
    Function *function = &chain->profile->functions.items[location->function];
    function->file = function->file ?: location->file;
  }
  return site->location;
}

static LocationId locate_inlined(ScriptChain *chain, uint32_t site, LocationId outer) {
  uint32_t *location = map_slot(&chain->inlined_locations, (MapKey){site, outer});
  if (*location == MAP_ABSENT) {
    NamedFrame frame = frame_of(&chain->sites.items[site]);
    frame.defined_file = frame.file;
    frame.is_inlined = true;
    *location = stack_rows_locate(chain->rows, outer, &frame);
  }
  return *location;
}

// perf also calls a function inlined if its symbol and its debug data name it differently. No frame
// at the same address holds that one, unless it is a call of itself.
static bool is_inlined_into(const ScriptChain *chain, ChainFrame frame, ChainFrame host) {
  const Site *inner = &chain->sites.items[frame.site], *outer = &chain->sites.items[host.site];
  return inner->is_inlined && frame.address == host.address &&
         !(outer->is_inlined && str_equal(inner->name, outer->name));
}

bool script_chain_take(ScriptChain *chain, StackPlace *place, Error *error) {
  *place = (StackPlace){0};
  if (!chain->frames.count)
    return stack_rows_enter(chain->rows, place, LOCATION_UNKNOWN, error);
  for (ChainFrame host = {0}; chain->frames.count;) {
    ChainFrame frame = chain->frames.items[--chain->frames.count];
    if (place->depth && is_inlined_into(chain, frame, host)) {
      place->location = locate_inlined(chain, frame.site, place->location);
      continue;
    }
    host = frame;
    if (!stack_rows_enter(chain->rows, place, locate_call(chain, &chain->sites.items[frame.site]),
                          error))
      return false;
  }
  return true;
}
