#include "query/scaling.h"

#include "analysis/findings/own_place.h"
#include "base/decimal.h"
#include "base/radix.h"

#include <math.h>

// Projections reach this many times the largest size, in steps of this factor.
static const double FARTHEST = 1e6, STEP = 1.02;

// What rises by less may have done so by chance, and is not projected.
static const double LEAST_PROJECTED_RISE = 200;

enum { MOST_CALLERS = 64, EXPONENT_DECIMALS = 2, HUNDRED = 100 };

typedef struct {
  Arena *arena;
  const Graph *graph;
  const Measure *measure;
  Scaling scaling;
  double *sizes;
  size_t *size_of; // By thread: an index of the sizes, or their count.
} Finder;

bool scaling_exists(const Profile *profile) {
  return profile->parts.count && profile->parts.items->size > 0;
}

static int64_t size_of_thread(const Profile *profile, ThreadId thread) {
  return profile->parts.items[profile->threads.items[thread].part].size;
}

// Those of the threads that are in view.
static void find_sizes(Finder *finder) {
  const Profile *profile = finder->graph->profile;
  bool *is_seen = arena_new(finder->arena, profile->threads.count, sizeof *is_seen);
  VEC_EACH (cost, &profile->costs)
    is_seen[cost->thread] = true;
  int64_t *sizes = values_new(finder->arena, MOST_SIZES, 1);
  size_t count = 0;
  finder->sizes = arena_new(finder->arena, MOST_SIZES, sizeof(double));
  for (int64_t last = 0; count < MOST_SIZES; last = sizes[count++]) {
    for (ThreadId id = 0; id < profile->threads.count; id++) {
      int64_t size = size_of_thread(profile, id);
      if (is_seen[id] && (double)size > (double)last && (!sizes[count] || size < sizes[count]))
        sizes[count] = size;
    }
    if (!sizes[count])
      break;
    finder->sizes[count] = (double)sizes[count];
  }
  finder->size_of = arena_new(finder->arena, profile->threads.count, sizeof(size_t));
  for (ThreadId id = 0; id < profile->threads.count; id++)
    while (finder->size_of[id] < count && sizes[finder->size_of[id]] != size_of_thread(profile, id))
      finder->size_of[id]++;
  finder->scaling = (Scaling){sizes, .size_count = count};
}

static Scaled fit(const Finder *finder, Row row, const int64_t *costs) {
  size_t count = finder->scaling.size_count;
  double *numbers = arena_new(finder->arena, count, sizeof *numbers);
  for (size_t i = 0; i < count; i++)
    numbers[i] = (double)costs[i];
  Series series = {finder->sizes, numbers, count};
  return (Scaled){row, costs, series, growth_fit(series)};
}

static double last_cost(const Scaled *scaled) {
  return scaled->series.costs[scaled->series.count - 1];
}

static int compare_scaled(const void *left, const void *right) {
  const Scaled *a = left, *b = right;
  if (last_cost(a) != last_cost(b))
    return last_cost(a) > last_cost(b) ? -1 : 1;
  return (a->row.function > b->row.function) - (a->row.function < b->row.function);
}

static void fit_functions(Finder *finder) {
  const Profile *profile = finder->graph->profile;
  Scaling *scaling = &finder->scaling;
  size_t width = scaling->size_count + 1;
  int64_t *costs = values_new(finder->arena, profile->functions.count, width);
  int64_t *total = values_new(finder->arena, 1, width);
  for (size_t row = 0; row < profile->costs.count; row++) {
    const Cost *cost = &profile->costs.items[row];
    int64_t *sum = &costs[profile->locations.items[cost->location].function * width +
                          finder->size_of[cost->thread]];
    *sum = value_sum(*sum, measure_value(finder->measure, profile_cost_values(profile, row)));
  }
  scaling->functions = arena_new(finder->arena, profile->functions.count, sizeof(Scaled));
  for (FunctionId id = 0; id < profile->functions.count; id++) {
    values_add(total, costs + id * width, width);
    if (!values_are_zero(costs + id * width, scaling->size_count))
      scaling->functions[scaling->function_count++] =
          fit(finder, row_of_function(finder->graph, id), costs + id * width);
  }
  qsort(scaling->functions, scaling->function_count, sizeof(Scaled), compare_scaled);
  scaling->total = fit(finder, (Row){0}, total);
}

// A cost of no class is followed only if it counts already.
static bool grows(const Scaling *scaling, const Scaled *scaled) {
  double least = scaled->growth.class == GROWTH_UNCLEAR ? last_cost(&scaling->total) / HUNDRED : 0;
  return scaled->growth.factor > 0 &&
         last_cost(scaled) - scaled->series.costs[0] >= fmax(least, LEAST_PROJECTED_RISE);
}

static double round_to_two_digits(double number) {
  double unit = pow(DECIMAL, fmax(0, floor(log10(number)) - 1));
  return round(number / unit) * unit;
}

// The last function to take the lead.
static void find_dominant(Scaling *scaling) {
  AUTO_VEC VEC(const Scaled *) growing = {0};
  double fixed = last_cost(&scaling->total),
         largest = (double)scaling->sizes[scaling->size_count - 1];
  for (const Scaled *scaled = scaling->functions;
       scaled < scaling->functions + scaling->function_count; scaled++)
    if (grows(scaling, scaled)) {
      VEC_PUSH(&growing, scaled);
      fixed -= last_cost(scaled);
    }
  for (int step = 0; growing.count && pow(STEP, step) < FARTHEST; step++) {
    double size = largest * pow(STEP, step), total = fixed, most = -INFINITY;
    const Scaled *leader = NULL;
    VEC_EACH (scaled, &growing) {
      double cost = growth_project(&(*scaled)->growth, (*scaled)->series, size);
      total += cost;
      leader = cost > most ? *scaled : leader;
      most = fmax(most, cost);
    }
    if (!isfinite(total))
      break;
    bool takes_half = 2 * most >= total;
    if (leader != scaling->dominant || takes_half != scaling->takes_half)
      scaling->crossover = step ? fmax(largest + 1, round_to_two_digits(size)) : largest;
    scaling->dominant = leader;
    scaling->takes_half = takes_half;
  }
}

// The call that grew most beyond the input. Where none did, that is the costliest.
static LocationId find_steepest_call(const Finder *finder, FunctionId callee) {
  const Profile *profile = finder->graph->profile;
  size_t last = finder->scaling.size_count - 1;
  const Growth *growth = &finder->scaling.dominant->growth;
  bool is_steep = growth->class >= GROWTH_SQUARE && growth->exponent > 1;
  double stretch = is_steep ? finder->sizes[last] / finder->sizes[last - 1] : 1;
  AUTO_ARENA Arena scratch = {0};
  double *excess = arena_new(&scratch, profile->locations.count, sizeof *excess);
  BUCKET_EACH (row, &graph_index(finder->graph)->calls_to, callee) {
    const Call *call = &profile->calls.items[*row];
    size_t size = finder->size_of[call->thread];
    double weight = size == last ? 1 : size == last - 1 ? -stretch : 0;
    excess[call->site] +=
        weight * (double)measure_value(finder->measure, graph_call_values(finder->graph, *row));
  }
  LocationId best = LOCATION_UNKNOWN;
  for (LocationId id = 1; id < profile->locations.count; id++)
    best = excess[id] > (best ? excess[best] : 0) ? id : best;
  return best;
}

static void find_caller(Finder *finder) {
  const Profile *profile = finder->graph->profile;
  OwnPlaces own = own_places_new(finder->arena, profile);
  FunctionId function = finder->scaling.dominant->row.function;
  for (int depth = 0;
       own.is_users && function && !own.code.functions[function] && depth < MOST_CALLERS; depth++) {
    LocationId site = find_steepest_call(finder, function);
    OwnPlace place;
    if (site && own_place_at(&own, site, &place)) {
      finder->scaling.caller = place;
      return;
    }
    function = profile->locations.items[site].function;
  }
}

Scaling scaling_find(Arena *arena, const Graph *graph, const Measure *measure) {
  Finder finder = {arena, graph, .measure = measure};
  find_sizes(&finder);
  if (finder.scaling.size_count < FEWEST_SIZES)
    return finder.scaling;
  fit_functions(&finder);
  find_dominant(&finder.scaling);
  if (finder.scaling.dominant)
    find_caller(&finder);
  return finder.scaling;
}

Str scaling_verdict(Arena *arena, const Profile *profile, const Scaling *scaling) {
  const double greatest = 0x1p62;
  const Scaled *scaled = scaling->dominant;
  if (!scaled)
    return STR("No function's cost grows steadily with n.");
  Str caller = own_place_text(arena, profile, &scaling->caller);
  Str name = scaling->caller.function ? str_format(arena, "%.*s, called from %s,",
                                                   STR_ARGS(scaled->row.name), caller.data)
                                      : str_copy(arena, scaled->row.name);
  Str rate = scaled->growth.class == GROWTH_UNCLEAR
                 ? str_format(arena, "about n^%.1f", scaled->growth.power)
                 : str_from(GROWTH_NAMES[scaled->growth.class]);
  int64_t largest = scaling->sizes[scaling->size_count - 1];
  double percent = HUNDRED * last_cost(scaled) / fmax(1, last_cost(&scaling->total));
  Str now = str_format(arena, "It grows as %s, and is %.*f%% of the total at n = %s.", rate.data,
                       percent < 1 ? 2 : 1, percent, decimal_grouped(largest, 0).text);
  if (scaling->crossover <= (double)largest)
    return str_format(arena, "%s %s. %s", name.data,
                      scaling->takes_half ? "dominates already"
                                          : "is the largest that grows, but stays under half",
                      now.data);
  return str_format(arena, "%s will %s from about n = %s. %s", name.data,
                    scaling->takes_half ? "dominate" : "be the largest, though under half,",
                    decimal_grouped(llround(fmin(greatest, scaling->crossover)), 0).text, now.data);
}

static void write_integers(Json *json, const char *key, const int64_t *integers, size_t count) {
  json_begin_array(json_key(json, key));
  for (size_t i = 0; i < count; i++)
    json_integer(json, integers[i]);
  json_end_array(json);
}

void scaling_write_growth(Json *json, const Scaling *scaling, const Scaled *scaled) {
  json_decimal(json_key(json, "exponent"), llround(scaled->growth.exponent * HUNDRED),
               EXPONENT_DECIMALS);
  json_string(json_key(json, "class"), str_from(GROWTH_NAMES[scaled->growth.class]));
  write_integers(json, "costs", scaled->costs, scaling->size_count);
}

void scaling_write_outline(Json *json, const Profile *profile, const Scaling *scaling) {
  AUTO_ARENA Arena arena = {0};
  write_integers(json, "sizes", scaling->sizes, scaling->size_count);
  json_begin_object(json_key(json, "total"));
  scaling_write_growth(json, scaling, &scaling->total);
  json_end_object(json);
  json_string(json_key(json, "verdict"), scaling_verdict(&arena, profile, scaling));
}
