#include "record/valgrind/restyle.h"

#include "analysis/time_events.h"
#include "base/time_units.h"
#include "record/valgrind/contexts.h"
#include "symbols/short_name.h"

#include <inttypes.h>

static const char *const CALLGRIND_EVENTS[] = {
    "Ir", "Dr",  "Dw", "I1mr", "D1mr",     "D1mw",    "ILmr",       "DLmr", "DLmw",
    "Bc", "Bcm", "Bi", "Bim",  "sysCount", "sysTime", "sysCpuTime", NULL};
static const char *const CACHEGRIND_EVENTS[] = {"Ir",   "I1mr", "ILmr", "Dr",   "D1mr",
                                                "DLmr", "Dw",   "D1mw", "DLmw", "Bc",
                                                "Bcm",  "Bi",   "Bim",  NULL};

// An event of the result, and where its values come from.
typedef struct {
  Event event;
  EventId source;
  int64_t divisor;
} Column;

typedef VEC(Column) Columns;

// Times are recorded in nanoseconds. Returns false for an event that was not asked for.
static bool choose_unit(Profile *profile, const char *name, const char *unit, Column *column) {
  bool is_ns = g_str_equal(unit, "nsec"), is_us = g_str_equal(unit, "usec");
  if (g_str_equal(name, "sysCpuTime")) {
    column->event.description = profile_intern(profile, STR("sysCpuTime (system cpu ns)"));
    return is_ns;
  }
  if (g_str_equal(name, "sysTime")) {
    column->divisor = is_ns ? 1 : is_us ? NS_PER_US : NS_PER_MS;
    Str text = is_ns   ? STR("sysTime (elapsed ns)")
               : is_us ? STR("sysTime (elapsed us)")
                       : STR("sysTime (elapsed ms)");
    column->event.description = profile_intern(profile, text);
  }
  return true;
}

static void pick_columns(Values *values, size_t rows, size_t width, const Columns *columns) {
  Values picked = {0};
  VEC_RESERVE(&picked, rows * columns->count);
  for (size_t row = 0; row < rows; row++)
    VEC_EACH (column, columns)
      VEC_PUSH(&picked, (values->items[row * width + column->source] + column->divisor / 2) /
                            column->divisor);
  VEC_FREE(values);
  *values = picked;
}

static void choose_events(Profile *profile, const ValgrindOptions *options) {
  AUTO_VEC Columns columns = {0};
  for (const char *const *name = options->tool == TOOL_CALLGRIND ? CALLGRIND_EVENTS
                                                                 : CACHEGRIND_EVENTS;
       *name; name++) {
    Column column = {.event.name = profile_intern(profile, str_from(*name)),
                     .source = event_named(profile, str_from(*name)),
                     .divisor = 1};
    if (column.source != NO_EVENT && choose_unit(profile, *name, options->system_time, &column))
      VEC_PUSH(&columns, column);
  }
  pick_columns(&profile->cost_values, profile->costs.count, profile->events.count, &columns);
  pick_columns(&profile->call_values, profile->calls.count, profile->events.count, &columns);
  profile->events.count = 0;
  VEC_EACH (column, &columns)
    VEC_PUSH(&profile->events, column->event);
}

static bool is_below_main(Str name) {
  return str_equal(name, STR("_start")) || str_equal(name, STR("__libc_start_call_main"));
}

// It is then called like "libfoo.so.1+0x1234".
static bool is_nameless(Arena *arena, const Profile *profile, const Function *function) {
  g_autofree char *file = g_path_get_basename(
      profile_string(profile, profile->objects.items[function->object].path).data);
  return str_equal(profile_string(profile, function->full_name),
                   str_format(arena, "%s+0x%" PRIx64, file, function->address));
}

static Str valgrind_name(Arena *arena, const Profile *profile, const Function *function,
                         const ValgrindOptions *options) {
  const Str resolver = STR(" [clone .resolver]");
  Str name = short_name_drop_rust_hash(profile_string(profile, function->full_name));
  if (is_nameless(arena, profile, function))
    return options->tool == TOOL_CALLGRIND ? str_format(arena, "0x%016" PRIx64, function->address)
                                           : STR("");
  if (is_below_main(name) && !options->shows_below_main)
    return STR("(below main)");
  return (Str){name.data, name.size - (str_ends_with(name, resolver) ? resolver.size : 0)};
}

void restyle_profile(Profile *profile, const ValgrindOptions *options) {
  AUTO_ARENA Arena arena = {0};
  VEC_EACH (function, &profile->functions)
    function->name = function->full_name =
        profile_intern(profile, valgrind_name(&arena, profile, function, options));
  if (options->separated_callers > 0)
    contexts_separate(profile, options->separated_callers);
  choose_events(profile, options);
  VEC_EACH (location, &profile->locations) {
    location->inlined = INLINE_NONE;
    if (!options->dumps_instructions)
      location->address = 0;
    if (!options->dumps_lines)
      location->line = 0;
  }
  if (!options->dumps_jumps)
    profile->jumps.count = 0;
}
