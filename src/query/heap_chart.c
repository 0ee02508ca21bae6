#include "query/heap_chart.h"

#include "analysis/own_code.h"
#include "base/memory.h"

const char *const HOLDER_NAMES[HOLDER_COUNT] = {"own", "allocator"};
const char *const HEAP_CLOCK_NAMES[HEAP_CLOCK_COUNT] = {"ns", "instructions", "bytes"};

typedef struct {
  Arena *arena;
  const Profile *profile;
  const Scope *marked;
  FunctionId *own_functions; // By stack: the innermost, if holders are such.
  bool *marked_callers;      // By stack.
  size_t *first_holdings;    // By moment, and one more.
  int64_t *held, *most_held; // By function; zero between uses.
} Charter;

// Massif names a header without its folder, so the standard libraries are also known by name.
static bool is_standard(Str name) {
  static const char *const prefixes[] = {"std::",   "__gnu_cxx::", "alloc::", "core::", "<alloc::",
                                         "<core::", "hashbrown::", "__rust_", "("};
  for (size_t i = 0; i < COUNT_OF(prefixes); i++)
    if (str_starts_with(name, str_from(prefixes[i])))
      return true;
  return false;
}

static void find_own_functions(Charter *charter) {
  const Profile *profile = charter->profile;
  bool *is_own = own_code_find(charter->arena, profile).functions;
  for (FunctionId id = 0; id < profile->functions.count; id++)
    is_own[id] &= id && !is_standard(profile_string(profile, profile->functions.items[id].name));
  for (StackId id = 1; id < profile->stacks.count; id++) {
    const Stack *stack = &profile->stacks.items[id];
    charter->own_functions[id] =
        is_own[stack->function] ? stack->function : charter->own_functions[stack->parent];
  }
}

static bool is_marked(const Charter *charter, LocationId id) {
  Placement placement;
  return charter->marked && id != LOCATION_UNKNOWN &&
         scope_place(charter->marked, &charter->profile->locations.items[id], &placement);
}

static void find_marked_callers(Charter *charter) {
  const Profile *profile = charter->profile;
  for (StackId id = 1; id < profile->stacks.count; id++) {
    const Stack *stack = &profile->stacks.items[id];
    charter->marked_callers[id] = charter->marked_callers[stack->parent] ||
                                  charter->marked->functions[stack->function] ||
                                  is_marked(charter, stack->site);
  }
}

static FunctionId holder_of(const Charter *charter, const Holding *holding) {
  FunctionId own = charter->own_functions[holding->stack];
  return own ? own : charter->profile->stacks.items[holding->stack].function;
}

// Keeps `bands` in falling order of `heights`, and takes the function if it is among the highest.
static void rank(HeapChart *chart, int64_t *heights, FunctionId function, int64_t height) {
  if (chart->band_count == MOST_BANDS && height <= heights[MOST_BANDS - 1])
    return;
  size_t at = chart->band_count < MOST_BANDS ? chart->band_count++ : MOST_BANDS - 1;
  for (; at && heights[at - 1] < height; at--) {
    heights[at] = heights[at - 1];
    chart->bands[at] = chart->bands[at - 1];
  }
  heights[at] = height;
  chart->bands[at] = function;
}

// The functions that ever hold the most, so that one whose time is not the peak's is seen too.
static void choose_bands(Charter *charter, HeapChart *chart, MomentId first) {
  const Holding *holdings = charter->profile->holdings.items;
  const size_t *starts = charter->first_holdings;
  for (MomentId moment = first; moment < first + chart->count; moment++) {
    for (size_t row = starts[moment]; row < starts[moment + 1]; row++) {
      FunctionId holder = holder_of(charter, &holdings[row]);
      charter->held[holder] += holdings[row].bytes;
      if (charter->held[holder] > charter->most_held[holder])
        charter->most_held[holder] = charter->held[holder];
    }
    for (size_t row = starts[moment]; row < starts[moment + 1]; row++)
      charter->held[holder_of(charter, &holdings[row])] = 0;
  }
  int64_t heights[MOST_BANDS] = {0};
  for (size_t row = starts[first]; row < starts[first + chart->count]; row++) {
    FunctionId holder = holder_of(charter, &holdings[row]);
    if (holder != FUNCTION_UNKNOWN && charter->most_held[holder])
      rank(chart, heights, holder, charter->most_held[holder]);
    charter->most_held[holder] = 0;
  }
}

static Division divide(const Charter *charter, const HeapChart *chart, MomentId moment) {
  const size_t *starts = charter->first_holdings;
  Division division = {.rest = charter->profile->moments.items[moment].live_bytes};
  for (size_t row = starts[moment]; row < starts[moment + 1]; row++) {
    const Holding *holding = &charter->profile->holdings.items[row];
    FunctionId holder = holder_of(charter, holding);
    for (size_t band = 0; band < chart->band_count; band++)
      if (chart->bands[band] == holder) {
        division.bands[band] += holding->bytes;
        division.rest -= holding->bytes;
      }
    if (charter->marked_callers[holding->stack] || is_marked(charter, holding->location))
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

static HeapCharts split_by_part(Arena *arena, const Profile *profile) {
  HeapCharts charts = {arena_new(arena, heap_chart_count(profile), sizeof(HeapChart)), 0};
  VEC_EACH (moment, &profile->moments) {
    if (!charts.count || moment->part != moment[-1].part)
      charts.items[charts.count++] = (HeapChart){.part = moment->part, .moments = moment};
    HeapChart *chart = &charts.items[charts.count - 1];
    if (moment->flags & MOMENT_IS_PEAK)
      chart->peak = chart->count;
    chart->count++;
  }
  qsort(charts.items, charts.count, sizeof *charts.items, compare_peaks);
  return charts;
}

HeapCharts heap_charts(Arena *arena, const Profile *profile, HolderKind holder, const Scope *marked,
                       size_t most) {
  if (!profile->moments.count)
    return (HeapCharts){0};
  Charter charter = {
      arena,
      profile,
      marked,
      .own_functions = arena_new(arena, profile->stacks.count, sizeof(FunctionId)),
      .marked_callers = arena_new(arena, profile->stacks.count, sizeof(bool)),
      .first_holdings = arena_new(arena, profile->moments.count + 1, sizeof(size_t)),
      .held = arena_new(arena, profile->functions.count, sizeof(int64_t)),
      .most_held = arena_new(arena, profile->functions.count, sizeof(int64_t)),
  };
  if (holder == HOLDER_OWN)
    find_own_functions(&charter);
  if (marked)
    find_marked_callers(&charter);
  VEC_EACH (holding, &profile->holdings)
    charter.first_holdings[holding->moment + 1]++;
  for (size_t moment = 0; moment < profile->moments.count; moment++)
    charter.first_holdings[moment + 1] += charter.first_holdings[moment];

  HeapCharts charts = split_by_part(arena, profile);
  charts.count = charts.count < most ? charts.count : most;
  for (size_t i = 0; i < charts.count; i++)
    fill(&charter, &charts.items[i]);
  return charts;
}
