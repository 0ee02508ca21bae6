#include "formats/oprofile/report.h"

#include "base/buckets.h"
#include "formats/graph_rows.h"

#include <glib.h>
#include <inttypes.h>

typedef struct {
  Opreport *report;
  GraphRows graph;
  Location *entries; // By symbol: its function, at no address.
  Arena arena;
} Builder;

void opreport_free(Opreport *report) {
  VEC_FREE(&report->symbols);
  VEC_FREE(&report->classes);
  VEC_FREE(&report->mentions);
  VEC_FREE(&report->counts);
  VEC_FREE(&report->details);
  VEC_FREE(&report->arcs);
}

static Location locate_symbol(Builder *builder, const OpreportSymbol *symbol) {
  Profile *profile = builder->report->profile;
  NamedFrame frame = {.name = profile_string(profile, symbol->name),
                      .object = symbol->object,
                      .defined_file = profile_string(profile, symbol->file),
                      .defined_line = symbol->line};
  if (!symbol->is_listed) {
    frame.name = str_format(&builder->arena, "[symbol %" PRIu64 "]", symbol->id);
    profile_warn(profile, "the table of symbols lacks some names, so their numbers are shown");
  }
  FunctionId function = stack_rows_function(builder->report->rows, &frame);
  profile->functions.items[function].address = symbol->address;
  return (Location){.function = function, .file = symbol->file};
}

static void add_count(const Opreport *report, int64_t *values, ClassRow class, int64_t count) {
  EventId event = report->classes.items[class].event;
  values[0] += count;
  if (event)
    values[event] += count;
}

static void add_cost(Builder *builder, OwnCount *own, Location location, int64_t count) {
  Cost cost = {own->thread, graph_rows_location(&builder->graph, location)};
  size_t row = graph_rows_cost(&builder->graph, cost);
  add_count(builder->report, profile_cost_values(builder->report->profile, row), own->class, count);
  own->count -= count;
}

static void add_detail(Builder *builder, OwnCount *own, const Detail *detail) {
  uint64_t start = builder->report->symbols.items[detail->symbol].address;
  Location location = builder->entries[detail->symbol];
  // The schema calls it an offset, but opreport writes the whole address.
  location.address = detail->address < start ? start + detail->address : detail->address;
  location.file = detail->file ?: location.file;
  location.line = detail->line;
  add_cost(builder, own, location, MIN(detail->count, own->count));
}

// A symbol's mentions and its details are both in the order of the details' ids.
static void add_details(Builder *builder) {
  Opreport *report = builder->report;
  AUTO_MAP Map count_rows = {0};
  for (uint32_t row = 0; row < report->counts.count; row++)
    *map_slot(&count_rows,
              (MapKey){report->counts.items[row].mention, report->counts.items[row].class}) = row;
  const Mention *mentions = report->mentions.items;
  SymbolRow *symbols = arena_new(&builder->arena, report->mentions.count, sizeof *symbols);
  for (size_t row = 0; row < report->mentions.count; row++)
    symbols[row] = mentions[row].has_details ? mentions[row].symbol : BUCKET_NONE;
  Buckets by_symbol =
      buckets_new(&builder->arena, symbols, report->mentions.count, report->symbols.count);
  uint32_t *passed = arena_new(&builder->arena, report->symbols.count, sizeof *passed);
  VEC_EACH (detail, &report->details) {
    const uint32_t *rows = by_symbol.items + by_symbol.starts[detail->symbol];
    uint32_t *next = &passed[detail->symbol], count = buckets_size(&by_symbol, detail->symbol);
    while (*next < count && mentions[rows[*next]].last_detail < detail->id)
      ++*next;
    if (*next == count || mentions[rows[*next]].first_detail > detail->id)
      continue;
    uint32_t own = map_get(&count_rows, (MapKey){rows[*next], detail->class});
    if (own != MAP_ABSENT)
      add_detail(builder, &report->counts.items[own], detail);
  }
}

void opreport_build_profile(Opreport *report) {
  Builder builder = {report, .graph = {.profile = report->profile}};
  builder.entries = arena_new(&builder.arena, report->symbols.count, sizeof *builder.entries);
  for (SymbolRow row = 0; row < report->symbols.count; row++)
    builder.entries[row] = locate_symbol(&builder, &report->symbols.items[row]);
  add_details(&builder);
  VEC_EACH (own, &report->counts)
    if (own->count)
      add_cost(&builder, own, builder.entries[report->mentions.items[own->mention].symbol],
               own->count);
  VEC_EACH (arc, &report->arcs) {
    LocationId site = graph_rows_location(&builder.graph, builder.entries[arc->caller]);
    size_t row =
        graph_rows_call(&builder.graph, arc->thread, site, builder.entries[arc->callee].function);
    add_count(report, profile_call_values(report->profile, row), arc->class,
              MAX(arc->by_caller, arc->by_callee));
  }
  graph_rows_free(&builder.graph);
  arena_free(&builder.arena);
}
