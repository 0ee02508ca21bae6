#include "query/heap_chart.h"

#include "query/site_rows.h"

const char *const HOLDER_NAMES[HOLDER_COUNT] = {"own", "allocator", "site"};
const char *const HEAP_CLOCK_NAMES[HEAP_CLOCK_COUNT] = {"ns", "instructions", "bytes"};

typedef struct {
  Arena *arena;
  const Graph *graph;
  const Profile *profile;
  const Scope *marked;
  const bool *marked_callers; // By stack.
  size_t *first_holdings;     // By moment, and one more.
  int64_t *held, *most_held;  // By holder; zero between uses.
} Charter;

static size_t count_holders(const Graph *graph, HolderKind kind) {
  return kind == HOLDER_SITE ? graph_heap_sites(graph)->count : graph->profile->functions.count;
}

static HolderId holder_of(const Graph *graph, HolderKind kind, size_t row) {
  const Profile *profile = graph->profile;
  if (kind == HOLDER_ALLOCATOR)
    return profile->stacks.items[profile->holdings.items[row].stack].function;
  const HeapSites *sites = graph_heap_sites(graph);
  return kind == HOLDER_SITE ? sites->of_holding[row] : sites->items[sites->of_holding[row]].host;
}

static bool is_known(const Graph *graph, HolderKind kind, HolderId holder) {
  return (kind == HOLDER_SITE ? graph_heap_sites(graph)->items[holder].host : holder) !=
         FUNCTION_UNKNOWN;
}

Row heap_holder_row(const Graph *graph, HolderKind kind, HolderId holder) {
  return kind == HOLDER_SITE ? site_row(graph, &graph_heap_sites(graph)->items[holder])
                             : row_of_function(graph, holder);
}

// Keeps `bands` in falling order of `heights`, and takes the holder if it is among the highest.
static void rank(HeapChart *chart, int64_t *heights, HolderId holder, int64_t height) {
  if (chart->band_count == MOST_BANDS && height <= heights[MOST_BANDS - 1])
    return;
  size_t at = chart->band_count < MOST_BANDS ? chart->band_count++ : MOST_BANDS - 1;
  for (; at && heights[at - 1] < height; at--) {
    heights[at] = heights[at - 1];
    chart->bands[at] = chart->bands[at - 1];
  }
  heights[at] = height;
  chart->bands[at] = holder;
}

// Those who ever hold the most, so that one whose time is not the peak's is seen too.
static void choose_bands(Charter *charter, HeapChart *chart, MomentId first) {
  const Holding *holdings = charter->profile->holdings.items;
  const size_t *starts = charter->first_holdings;
  for (MomentId moment = first; moment < first + chart->count; moment++) {
    for (size_t row = starts[moment]; row < starts[moment + 1]; row++) {
      HolderId holder = holder_of(charter->graph, chart->kind, row);
      charter->held[holder] += holdings[row].bytes;
      if (charter->held[holder] > charter->most_held[holder])
        charter->most_held[holder] = charter->held[holder];
    }
    for (size_t row = starts[moment]; row < starts[moment + 1]; row++)
      charter->held[holder_of(charter->graph, chart->kind, row)] = 0;
  }
  int64_t heights[MOST_BANDS] = {0};
  for (size_t row = starts[first]; row < starts[first + chart->count]; row++) {
    HolderId holder = holder_of(charter->graph, chart->kind, row);
    if (is_known(charter->graph, chart->kind, holder) && charter->most_held[holder])
      rank(chart, heights, holder, charter->most_held[holder]);
    charter->most_held[holder] = 0;
  }
}

static Division divide(const Charter *charter, const HeapChart *chart, MomentId moment) {
  const size_t *starts = charter->first_holdings;
  Division division = {.rest = charter->profile->moments.items[moment].live_bytes};
  for (size_t row = starts[moment]; row < starts[moment + 1]; row++) {
    const Holding *holding = &charter->profile->holdings.items[row];
    HolderId holder = holder_of(charter->graph, chart->kind, row);
    for (size_t band = 0; band < chart->band_count; band++)
      if (chart->bands[band] == holder) {
        division.bands[band] += holding->bytes;
        division.rest -= holding->bytes;
      }
    if (charter->marked && (charter->marked_callers[holding->stack] ||
                            scope_holds(charter->marked, holding->location)))
      division.marked += holding->bytes;
  }
  return division;
}

static void order_by_peak(const Charter *charter, HeapChart *chart, MomentId first) {
  HeapChart chosen = *chart;
  Division at_peak = divide(charter, &chosen, first + (MomentId)chart->peak);
  int64_t heights[MOST_BANDS] = {0};
  chart->band_count = 0;
  for (size_t band = 0; band < chosen.band_count; band++)
    rank(chart, heights, chosen.bands[band], at_peak.bands[band]);
}

static int64_t blend(int64_t before, int64_t after, const double weights[2], int64_t most) {
  double bytes = (double)before * weights[0] + (double)after * weights[1];
  return bytes < (double)most ? (int64_t)bytes : most;
}

// Gives the moments between two detailed ones their shares, the nearer's the more.
static void estimate(const Moment *moments, Division *divisions, size_t before, size_t after,
                     size_t at) {
  int64_t span = moments[after].time - moments[before].time, live = moments[at].live_bytes;
  double way = span ? (double)(moments[at].time - moments[before].time) / (double)span : 0;
  double weights[2] = {(1 - way) * (double)live / (double)moments[before].live_bytes,
                       way * (double)live / (double)moments[after].live_bytes};
  Division *division = &divisions[at];
  for (size_t band = 0; band < MOST_BANDS; band++) {
    division->bands[band] =
        blend(divisions[before].bands[band], divisions[after].bands[band], weights, division->rest);
    division->rest -= division->bands[band];
  }
  division->marked = blend(divisions[before].marked, divisions[after].marked, weights, live);
}

static void estimate_all(const HeapChart *chart, Division *divisions) {
  const Moment *moments = chart->moments;
  size_t before = SIZE_MAX;
  for (size_t after = 0, at = 0; after <= chart->count; after++) {
    bool is_end = after == chart->count;
    if (is_end ? before == SIZE_MAX
               : !(moments[after].flags & MOMENT_IS_DETAILED) || !moments[after].live_bytes)
      continue;
    for (; at < after; at++)
      if (!(moments[at].flags & MOMENT_IS_DETAILED)) {
        divisions[at] = (Division){.rest = moments[at].live_bytes};
        estimate(moments, divisions, before == SIZE_MAX ? after : before, is_end ? before : after,
                 at);
      }
    before = after;
  }
}

static void fill(Charter *charter, HeapChart *chart) {
  MomentId first = (MomentId)(chart->moments - charter->profile->moments.items);
  choose_bands(charter, chart, first);
  order_by_peak(charter, chart, first);
  Division *divisions = arena_new(charter->arena, chart->count, sizeof *divisions);
  for (MomentId at = 0; at < chart->count; at++)
    divisions[at] = divide(charter, chart, first + at);
  estimate_all(chart, divisions);
  chart->divisions = divisions;
}

size_t heap_chart_count(const Profile *profile) {
  size_t count = 0;
  VEC_EACH (moment, &profile->moments)
    count += moment == profile->moments.items || moment->part != moment[-1].part;
  return count;
}

static int compare_peaks(const void *left, const void *right) {
  const HeapChart *a = left, *b = right;
  int64_t first = a->moments[a->peak].live_bytes, second = b->moments[b->peak].live_bytes;
  return first != second ? (first > second ? -1 : 1) : (a->part > b->part) - (a->part < b->part);
}

static HeapCharts split_by_part(Arena *arena, const Profile *profile, HolderKind kind) {
  HeapCharts charts = {arena_new(arena, heap_chart_count(profile), sizeof(HeapChart)), 0};
  VEC_EACH (moment, &profile->moments) {
    if (!charts.count || moment->part != moment[-1].part)
      charts.items[charts.count++] = (HeapChart){moment->part, kind, .moments = moment};
    HeapChart *chart = &charts.items[charts.count - 1];
    if (moment->flags & MOMENT_IS_PEAK)
      chart->peak = chart->count;
    chart->count++;
  }
  qsort(charts.items, charts.count, sizeof *charts.items, compare_peaks);
  return charts;
}

HeapCharts heap_charts(Arena *arena, const Graph *graph, HolderKind kind, const Scope *marked,
                       size_t most) {
  const Profile *profile = graph->profile;
  if (!profile->moments.count)
    return (HeapCharts){0};
  Charter charter = {
      arena,
      graph,
      profile,
      marked,
      .marked_callers = marked ? scope_mark_stacks(arena, marked) : NULL,
      .first_holdings = arena_new(arena, profile->moments.count + 1, sizeof(size_t)),
      .held = values_new(arena, count_holders(graph, kind), 1),
      .most_held = values_new(arena, count_holders(graph, kind), 1),
  };
  VEC_EACH (holding, &profile->holdings)
    charter.first_holdings[holding->moment + 1]++;
  for (size_t moment = 0; moment < profile->moments.count; moment++)
    charter.first_holdings[moment + 1] += charter.first_holdings[moment];

  HeapCharts charts = split_by_part(arena, profile, kind);
  charts.count = charts.count < most ? charts.count : most;
  for (size_t i = 0; i < charts.count; i++)
    fill(&charter, &charts.items[i]);
  return charts;
}

static int compare_held(const void *left, const void *right) {
  const Held *a = left, *b = right;
  return a->bytes != b->bytes ? (a->bytes > b->bytes ? -1 : 1)
                              : (a->holder > b->holder) - (a->holder < b->holder);
}

HeldList heap_chart_held(Arena *arena, const Graph *graph, const HeapChart *chart, size_t at) {
  const Profile *profile = graph->profile;
  size_t holder_count = count_holders(graph, chart->kind);
  HeldList list = {arena_new(arena, holder_count, sizeof(Held)), 0};
  for (size_t row = 0; row < profile->holdings.count; row++)
    if (&profile->moments.items[profile->holdings.items[row].moment] == &chart->moments[at])
      list.items[holder_of(graph, chart->kind, row)].bytes += profile->holdings.items[row].bytes;
  for (HolderId holder = 0; holder < holder_count; holder++)
    if (list.items[holder].bytes && is_known(graph, chart->kind, holder))
      list.items[list.count++] = (Held){list.items[holder].bytes, holder};
  qsort(list.items, list.count, sizeof *list.items, compare_held);
  return list;
}
