#include "terminal/misses.h"

#include "base/memory.h"
#include "base/radix.h"

#include <string.h>

// Most programs' code fits I1, so it gets a column only where it has this share of the cycles.
static const double I1_MATTERS = 0.01;
enum { I1 };

static const struct {
  const char *name, *title, *misses, *rate, *noun, *whole;
} KINDS[MISS_COLUMNS] = {
    {"I1", "I1 miss", "I1mr", "I1m%", "misses", "instructions"},
    {"D1", "D1 miss", "D1m", "D1m%", "misses", "accesses"},
    {"LL", "LL miss", "LLm", "LLm%", "misses", "accesses"},
    {"Branches", "Mispred", "Bm", "Bm%", "mispredicted", "branches"},
};

void misses_fill_columns(TextColumn *columns) {
  for (size_t kind = 0; kind < MISS_COLUMNS; kind++)
    columns[kind] = (TextColumn){KINDS[kind].title, .brief_rank = BRIEF_TOGETHER};
}

static double percent_of(const Measure *rate, const int64_t *values) {
  const double scale = 1e4; // Of RATIO_DECIMALS.
  return (double)measure_value(rate, values) / scale;
}

static bool has_column(Figures *figures, size_t kind) {
  const Measure *misses = figures_measure(figures, KINDS[kind].misses);
  const Measure *cycles = figures_measure(figures, ESTIMATED_CYCLES);
  const int64_t *total = figures->graph->total;
  if (!misses || !cycles || !figures_measure(figures, KINDS[kind].rate))
    return false;
  return kind != I1 || FIRST_LEVEL_MISS_CYCLES * (double)measure_value(misses, total) >=
                           I1_MATTERS * (double)measure_value(cycles, total);
}

void misses_fill_cells(Figures *figures, const int64_t *values, Cell *cells) {
  Arena *arena = &figures->terminal->arena;
  for (size_t kind = 0; kind < MISS_COLUMNS && figures_are_derived(figures); kind++) {
    if (!has_column(figures, kind))
      continue;
    int64_t misses = measure_value(figures_measure(figures, KINDS[kind].misses), values);
    if (misses <= 0)
      continue;
    double percent = percent_of(figures_measure(figures, KINDS[kind].rate), values);
    cells[kind] = (Cell){
        .text = str_format(arena, "%s %5.1f%%", figures_count(figures, misses).brief.data, percent),
        .brief = str_format(arena, "%.1f%%", percent),
        .style = STYLE_DIM};
    figures->showed_rates = true;
  }
}

// From a line such as "D1 cache: 32768 B, 64 B, 8-way associative", as Valgrind too writes it.
static Str describe_shape(Figures *figures, const char *cache) {
  enum { KIBIBYTE = 1024 };
  const Profile *profile = figures->graph->profile;
  Arena *arena = &figures->terminal->arena;
  StringId description = profile->parts.count ? profile->parts.items[0].description : STRING_EMPTY;
  Str label = str_format(arena, "%s cache:", cache);
  char *rest = strstr(profile_string(profile, description).data, label.data);
  unsigned long long size = rest ? strtoull(rest + label.size, &rest, DECIMAL) : 0;
  if (!size || strncmp(rest, " B, ", strlen(" B, ")) != 0)
    return STR("");
  unsigned long long line_size = strtoull(rest + strlen(" B, "), &rest, DECIMAL);
  rest += strspn(rest, " B,");
  const char *unit = "B";
  for (const char *const *larger = (const char *const[]){"KiB", "MiB", NULL};
       *larger && size % KIBIBYTE == 0; size /= KIBIBYTE)
    unit = *larger++;
  return str_format(arena, "%llu %s, %.*s, %llu B/line", size, unit, (int)strcspn(rest, " \n"),
                    rest, line_size);
}

void misses_print_totals(Figures *figures) {
  static const TextColumn columns[] = {{.cut = CUT_END, .least_width = 8},
                                       {0},
                                       {.cut = CUT_END, .least_width = 12},
                                       {0},
                                       {.cut = CUT_END, .least_width = 22, .brief_rank = 1},
                                       {.cut = CUT_END, .least_width = 26}};
  TextTable table = {
      .terminal = figures->terminal, .columns = columns, .column_count = COUNT_OF(columns)};
  Arena *arena = &figures->terminal->arena;
  const int64_t *total = figures->graph->total;
  for (size_t kind = 0; kind < MISS_COLUMNS; kind++) {
    const Measure *misses = figures_measure(figures, KINDS[kind].misses);
    const Measure *rate = figures_measure(figures, KINDS[kind].rate);
    if (!misses || !rate)
      continue;
    Str whole =
        figures_count(figures, measure_value(&(Measure){.sum = rate->divisor}, total)).brief;
    Cell cells[] = {
        {.text = str_from(KINDS[kind].name)},
        figures_count(figures, measure_value(misses, total)),
        {.text = str_from(KINDS[kind].noun)},
        {.text = str_format(arena, "%.2f%%", percent_of(rate, total))},
        {.text = str_format(arena, "of %.*s %s", STR_ARGS(whole), KINDS[kind].whole)},
        {.text = describe_shape(figures, KINDS[kind].name), .style = STYLE_DIM},
    };
    text_table_add(&table, cells);
  }
  text_table_print(&table);
}
