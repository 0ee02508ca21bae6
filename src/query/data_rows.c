#include "query/data_rows.h"

#include "analysis/frames.h"
#include "analysis/own_code.h"
#include "base/decimal.h"
#include "base/map.h"
#include "query/derived.h"

static const struct {
  const char *name, *unnamed;
} KINDS[DATUM_KIND_COUNT] = {
    [DATUM_OTHER] = {"other", "(other memory)"},
    [DATUM_GLOBAL] = {"global", "(data with no symbol)"},
    [DATUM_HEAP] = {"heap", "(other blocks)"},
    [DATUM_STACK] = {"stack", "(stacks)"},
    [DATUM_THREAD_LOCAL] = {"thread-local", "(thread-local storage)"},
};

// A later release may know more kinds.
static DatumKind kind_of(const Datum *datum) {
  return datum->kind < DATUM_KIND_COUNT ? datum->kind : DATUM_OTHER;
}

Str data_kind_name(const Datum *datum) {
  return str_from(KINDS[kind_of(datum)].name);
}

Str data_describe_size(Arena *arena, const Datum *datum) {
  const double step = 1024;
  if (!datum->size)
    return STR("");
  const char *const *unit = (const char *const[]){"B", "KiB", "MiB", "GiB", "TiB", NULL};
  double size = (double)datum->size;
  for (; size >= step && unit[1]; unit++)
    size /= step;
  Str text = str_format(arena, "%.*f %s", size != (double)(int64_t)size, size, *unit);
  if (datum->blocks > 1)
    text = str_format(arena, "%s in %s blocks", text.data, decimal_grouped(datum->blocks, 0).text);
  return text;
}

static Row site_row(const Graph *graph, const OwnCode *own, const Location *site) {
  Frame frame = frame_innermost(graph->profile, site);
  while (!own->files[frame.file] && frame_step_out(graph->profile, &frame))
    continue;
  Row row = row_of_frame(graph, site->function, frame);
  row.object = row_of_function(graph, site->function).object;
  return row;
}

static Row datum_row(const Graph *graph, const OwnCode *own, const Datum *datum) {
  const Profile *profile = graph->profile;
  if (datum->site)
    return site_row(graph, own, &profile->locations.items[datum->site]);
  Str name =
      datum->name ? profile_string(profile, datum->name) : str_from(KINDS[kind_of(datum)].unnamed);
  return (Row){.name = name,
               .full_name = name,
               .object = profile_string(profile, profile->objects.items[datum->object].path)};
}

static MapKey key_of(const Row *row, const Datum *datum, DatumId id) {
  if (!datum->site)
    return (MapKey){0, id};
  return row->line ? (MapKey){1, map_pack(row->file_id, row->line)} : (MapKey){2, row->function};
}

RowList data_rows(Arena *arena, const Graph *graph) {
  const Profile *profile = graph->profile;
  size_t count = profile->data.count, width = graph->width;
  AUTO_ARENA Arena scratch = {0};
  OwnCode own = own_code_find(&scratch, profile);
  RowList rows = {arena_new(arena, count, sizeof(Row)), 0};
  Datum *merged = arena_new(arena, count, sizeof *merged);
  int64_t *values = values_new(arena, count, width);
  uint32_t *row_of_datum = arena_new(&scratch, count, sizeof *row_of_datum);
  AUTO_MAP Map by_key = {0};
  for (DatumId id = 0; id < count; id++) {
    const Datum *datum = &profile->data.items[id];
    Row row = datum_row(graph, &own, datum);
    uint32_t *at = map_slot(&by_key, key_of(&row, datum, id));
    if (*at == MAP_ABSENT) {
      *at = (uint32_t)rows.count;
      row.self = row.inclusive = values + *at * width;
      row.datum = &merged[*at];
      row.calls = CALLS_UNKNOWN;
      row.recursive_calls = row.estimates = 0;
      rows.items[rows.count++] = row;
    }
    merged[*at].kind = datum->kind;
    merged[*at].size = value_sum(merged[*at].size, datum->size);
    merged[*at].blocks = value_sum(merged[*at].blocks, datum->blocks);
    row_of_datum[id] = *at;
  }
  for (size_t row = 0; row < profile->data_costs.count; row++)
    values_add(values + row_of_datum[profile->data_costs.items[row].datum] * width,
               profile_data_values(profile, row), width);

  size_t kept = 0;
  for (size_t i = 0; i < rows.count; i++)
    if (!values_are_zero(rows.items[i].self, width))
      rows.items[kept++] = rows.items[i];
  return (RowList){rows.items, kept};
}

const Measure *data_ranking(Arena *arena, const Graph *graph, EventId event) {
  const Profile *profile = graph->profile;
  bool is_carried = false;
  for (size_t row = 0; row < profile->data_costs.count && !is_carried; row++)
    is_carried = profile_data_values(profile, row)[event];
  AUTO_VEC Measures measures = derived_measures(arena, profile, graph->total, NULL);
  Measure *chosen = arena_new(arena, 1, sizeof *chosen);
  const Measure *cycles = formula_find(&measures, STR(ESTIMATED_CYCLES));
  *chosen = is_carried || !cycles ? measures.items[event] : *cycles;
  return chosen;
}
