#include "terminal/figures.h"

#include "base/amount.h"
#include "base/memory.h"
#include "query/names.h"

#include <math.h>
#include <string.h>

static const double HOT_SHARE = 0.10, WARM_SHARE = 0.01;

const Measures *figures_measures(Figures *figures) {
  if (!figures->measures.count) {
    Arena *arena = &figures->terminal->arena;
    const Graph *graph = figures->graph;
    AUTO_VEC Measures found = derived_measures(arena, graph->profile, graph->total, NULL);
    figures->measures.items = arena_new(arena, found.count, sizeof(Measure));
    figures->measures.count = found.count;
    memcpy(figures->measures.items, found.items, found.count * sizeof(Measure));
  }
  return &figures->measures;
}

const Measure *figures_measure(Figures *figures, const char *name) {
  return formula_find(figures_measures(figures), str_from(name));
}

bool figures_are_derived(const Figures *figures) {
  return figures->graph->profile->events.items[figures->event].formula;
}

double figures_share(const Figures *figures, int64_t cost) {
  int64_t total = figures->graph->total[figures->event];
  return total ? (double)cost / (double)total : 0;
}

static const char *mark(Figures *figures, bool is_estimate) {
  figures->showed_estimate |= is_estimate;
  return is_estimate ? "~" : "";
}

static Str join(Arena *arena, const Str *pieces, size_t count) {
  size_t size = 0;
  for (size_t i = 0; i < count; i++)
    size += pieces[i].size;
  char *text = arena_new(arena, size + 1, 1), *end = text;
  for (size_t i = 0; i < count; i++)
    end = mempcpy(end, pieces[i].data, pieces[i].size);
  return (Str){text, size};
}

// As "%.1f%%" prints it, which would take a tenth of the time of a long report.
static Str percent_of(Arena *arena, double share) {
  const long double tenths = 10;
  double percent = 100 * share;
  if (signbit(percent) || percent > INT32_MAX)
    return str_format(arena, "%.1f%%", percent);
  Decimal digits = decimal_plain(llrintl(percent * tenths), 1);
  return join(arena, (Str[]){str_from(digits.text), STR("%")}, 2);
}

Str figures_percent(Figures *figures, int64_t cost, bool is_estimate) {
  Arena *arena = &figures->terminal->arena;
  if (!figures->graph->total[figures->event])
    return STR("-");
  Str percent = percent_of(arena, figures_share(figures, cost));
  return is_estimate ? str_format(arena, "%s%s", mark(figures, true), percent.data) : percent;
}

static Decimal format_cost(const Figures *figures, EventId id, int64_t cost) {
  const Profile *profile = figures->graph->profile;
  const Event *event = &profile->events.items[id];
  return amount_text(cost, event->decimals, profile_string(profile, event->unit));
}

static Style style_of(double share) {
  return share >= HOT_SHARE ? STYLE_HOT : share >= WARM_SHARE ? STYLE_WARM : STYLE_PLAIN;
}

Cell figures_cost(Figures *figures, const int64_t *values, bool is_estimate) {
  int64_t cost = values[figures->event];
  double share = figures_share(figures, cost);
  Decimal amount = format_cost(figures, figures->event, cost);
  if (figures->graph->times.exist && !figures->graph->total[figures->event])
    return (Cell){STR("0"), STR("0"), STYLE_DIM}; // As of a program that only waits.
  Str percent = figures_percent(figures, cost, false), gap = STR("       ");
  gap.size = percent.size < gap.size ? gap.size - percent.size : 1;
  const Str pieces[] = {str_from(mark(figures, is_estimate)), str_from(amount.text), gap, percent};
  return (Cell){
      .text = join(&figures->terminal->arena, pieces, COUNT_OF(pieces)),
      .brief = is_estimate ? figures_percent(figures, cost, true) : percent,
      .style = style_of(share),
  };
}

Cell figures_part(Figures *figures, int64_t part, int64_t whole) {
  Arena *arena = &figures->terminal->arena;
  double share = whole ? (double)part / (double)whole : 0;
  Str percent = percent_of(arena, share);
  return (Cell){str_format(arena, "%s %6s", decimal_grouped(part, 0).text, percent.data), percent,
                style_of(share)};
}

Str figures_abbreviate(Arena *arena, int64_t count) {
  const double step = 1000, rounds_to_step = 999.5;
  const char *prefix = "kMGTPE";
  double scaled = (double)count / step;
  for (; scaled >= rounds_to_step; prefix++)
    scaled /= step;
  return str_format(arena, "%.3g%c", scaled, *prefix);
}

Cell figures_count(Figures *figures, int64_t count) {
  const int64_t least_abbreviated = 10000;
  if (count == CALLS_UNKNOWN)
    return (Cell){0};
  Arena *arena = &figures->terminal->arena;
  Str text = str_copy(arena, str_from(decimal_grouped(count, 0).text));
  return (Cell){.text = text,
                .brief = count < least_abbreviated ? text : figures_abbreviate(arena, count)};
}

Str figures_time(Figures *figures, int64_t time_ns) {
  if (!time_ns)
    return STR("0 s");
  return str_copy(&figures->terminal->arena, str_from(amount_text(time_ns, 0, STR("ns")).text));
}

bool figures_time_matters(int64_t time_ns, int64_t whole_ns) {
  return time_ns > 0 && (double)time_ns >= WARM_SHARE * (double)whole_ns;
}

Str figures_total(Figures *figures, EventId id) {
  const Profile *profile = figures->graph->profile;
  const Event *event = &profile->events.items[id];
  Decimal total = format_cost(figures, id, figures->graph->total[id]);
  Str name = profile_string(profile, event->name), unit = profile_string(profile, event->unit);
  if (amount_has_scale(unit))
    return str_format(&figures->terminal->arena, "%s (%s: %s %s)", total.text, name.data,
                      decimal_grouped(figures->graph->total[id], event->decimals).text, unit.data);
  if (!unit.size || str_equal(unit, name) || str_equal(unit, STR("count")))
    return str_format(&figures->terminal->arena, "%s %s", total.text, name.data);
  return str_format(&figures->terminal->arena, "%s %s (%s)", total.text, unit.data, name.data);
}

Str figures_place(Figures *figures, const Row *row) {
  Str file = name_of_path(row->file.size ? row->file : row->object);
  if (!row->file.size || !row->line)
    return str_copy(&figures->terminal->arena, file);
  Decimal line = decimal_plain(row->line, 0);
  return join(&figures->terminal->arena, (Str[]){file, STR(":"), str_from(line.text)}, 3);
}

Str figures_position(Figures *figures, StringId file, uint32_t line) {
  Row place = {.file = profile_string(figures->graph->profile, file), .line = line};
  return line ? figures_place(figures, &place) : STR("");
}

Str figures_plural(Figures *figures, int64_t count, const char *noun) {
  return str_format(&figures->terminal->arena, "%s %s%s", decimal_grouped(count, 0).text, noun,
                    count == 1 ? "" : "s");
}

void figures_print_legend(const Figures *figures) {
  if (figures->showed_estimate || figures->showed_rates || figures->showed_error)
    fputc('\n', figures->terminal->stream);
  if (figures->showed_error)
    terminal_say(figures->terminal, STYLE_DIM,
                 "%s is the 95%% error of a share that rests on few samples.",
                 figures->terminal->glyphs->plus_minus);
  if (figures->showed_rates)
    terminal_say(figures->terminal, STYLE_DIM,
                 "Misses belong to the cost on their left, and their percentages are miss rates.");
  if (figures->showed_estimate)
    terminal_say(figures->terminal, STYLE_DIM,
                 "~ marks an estimate, where the call graph does not determine the cost.");
}
