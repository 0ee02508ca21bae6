#include "query/counter_rates.h"

#include "base/memory.h"
#include "base/str_ends.h"

// Of perf's modifiers, those that choose what is counted. The rest are about how it is sampled.
static const char SCOPES[] = "ukhIGH";

// An event's name in its parts, as of "cycles:u" or "cpu_core/cycles,period=9/u".
typedef struct {
  Str unit, base;
  char scope[sizeof SCOPES];
} Counter;

static const struct {
  const char *other, *usual;
} ALIASES[] = {{"cpu-cycles", "cycles"}, {"branch-instructions", "branches"}};

// A cache's name may stand before those that begin with a hyphen.
static const struct {
  const char *part, *whole, *rate, *description;
  bool is_percentage;
} PAIRS[] = {
    {"instructions", "cycles", "IPC", "Instructions per cycle", false},
    {"cache-misses", "cache-references", "cache-miss%", "Cache miss rate", true},
    {"branch-misses", "branches", "branch-miss%", "Misprediction rate", true},
    {"-load-misses", "-loads", "-load-miss%", " load miss rate", true},
    {"-store-misses", "-stores", "-store-miss%", " store miss rate", true},
    {"-prefetch-misses", "-prefetches", "-prefetch-miss%", " prefetch miss rate", true},
};

static Counter parse(const char *name) {
  Counter counter = {.base = {name, strcspn(name, ":/")}};
  const char *modifiers = name + counter.base.size;
  if (*modifiers == '/') {
    Str inner = {modifiers + 1, strcspn(modifiers + 1, ",/")};
    // In "cycles/period=9/" the name comes first, and in "cpu/cycles/" the unit.
    if (inner.size && !memchr(inner.data, '=', inner.size))
      counter = (Counter){.unit = counter.base, .base = inner};
    modifiers = strrchr(modifiers, '/');
  }
  const char *colon = memchr(counter.base.data, ':', counter.base.size);
  if (colon) { // As in "cpu_core/cycles:u/".
    counter.base.size = (size_t)(colon - counter.base.data);
    modifiers = colon;
  }
  for (size_t i = 0, size = 0; SCOPES[i]; i++)
    if (strchr(modifiers, SCOPES[i]))
      counter.scope[size++] = SCOPES[i];
  for (size_t i = 0; i < COUNT_OF(ALIASES); i++)
    if (str_equal(counter.base, str_from(ALIASES[i].other)))
      counter.base = str_from(ALIASES[i].usual);
  return counter;
}

typedef struct {
  Arena *arena;
  const Profile *profile;
  const Counter *counters; // By event.
  VEC(Measure) rates;
} Finder;

static void add_rate(Finder *finder, size_t pair, Str cache, EventId part_id, EventId whole_id) {
  Arena *arena = finder->arena;
  const Counter *counter = &finder->counters[part_id];
  Measure part = measure_of_event(arena, finder->profile, part_id);
  Measure whole = measure_of_event(arena, finder->profile, whole_id);
  bool is_percentage = PAIRS[pair].is_percentage;
  Term *term = arena_new(arena, 1, sizeof *term);
  *term = (Term){part_id, is_percentage ? 100 : 1};
  Measure rate = {
      .name =
          str_format(arena, "%.*s%s%.*s%s%s%s", (int)counter->unit.size,
                     counter->unit.size ? counter->unit.data : "", counter->unit.size ? "/" : "",
                     STR_ARGS(cache), PAIRS[pair].rate, *counter->scope ? ":" : "", counter->scope),
      .unit = is_percentage ? STR("%") : STR(""),
      .description = str_format(arena, "%.*s%s", STR_ARGS(cache), PAIRS[pair].description),
      .formula = str_format(arena, "%s%s / %s", is_percentage ? "100 * " : "", part.name.data,
                            whole.name.data),
      .sum = {term, 1, part.sum.decimals},
      .divisor = whole.sum,
  };
  VEC_EACH (known, &finder->rates)
    if (str_equal(known->name, rate.name))
      return;
  VEC_PUSH(&finder->rates, rate);
}

// Sets `cache` to what stands before the name, where anything may.
static bool fits(Str base, const char *name, Str *cache) {
  *cache = base;
  return str_take_suffix(cache, str_from(name)) && (*name == '-') == (cache->size > 0);
}

static void find_whole(Finder *finder, size_t pair, Str cache, EventId part_id) {
  const Counter *part = &finder->counters[part_id];
  for (EventId id = 0; id < finder->profile->events.count; id++) {
    const Counter *whole = &finder->counters[id];
    Str its_cache;
    if (fits(whole->base, PAIRS[pair].whole, &its_cache) && str_equal(its_cache, cache) &&
        str_equal(whole->unit, part->unit) && !strcmp(whole->scope, part->scope)) {
      add_rate(finder, pair, cache, part_id, id);
      return;
    }
  }
}

Rates counter_rates(Arena *arena, const Profile *profile) {
  Counter *counters = arena_new(arena, profile->events.count, sizeof *counters);
  for (EventId id = 0; id < profile->events.count; id++)
    counters[id] = parse(profile_string(profile, profile->events.items[id].name).data);
  Finder finder = {arena, profile, counters, {0}};
  for (size_t pair = 0; pair < COUNT_OF(PAIRS); pair++)
    for (EventId id = 0; id < profile->events.count; id++) {
      Str cache;
      if (fits(counters[id].base, PAIRS[pair].part, &cache))
        find_whole(&finder, pair, cache, id);
    }
  Measure *items = arena_new(arena, finder.rates.count, sizeof *items);
  Rates rates = {items, 0};
  VEC_EACH (rate, &finder.rates)
    items[rates.count++] = *rate;
  VEC_FREE(&finder.rates);
  return rates;
}
