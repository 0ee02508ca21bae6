#include "serve/history.h"

#include "terminal/change_text.h"

#include <glib.h>
#include <math.h>

// In the units of a chart's SVG.
enum { WIDTH = 420, HEIGHT = 190, LEFT = 78, RIGHT = 24, TOP = 12, BOTTOM = 30 };
enum { MOST_LABELS = 6, LABEL_COLUMNS = 10 };

static const char HEAD[] =
    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width\">\n"
    "<title>Baselines · quern</title>\n<style>\n"
    ":root { color-scheme: light dark; font: 14px/1.4 system-ui, sans-serif; }\n"
    "body { margin: 24px; }\n"
    "section { display: flex; flex-wrap: wrap; gap: 12px 24px; }\n"
    "figure { display: flex; flex-direction: column-reverse; margin: 0; }\n"
    "th, td { padding: 2px 16px 2px 0; text-align: left; }\n"
    "text { fill: currentcolor; font-size: 11px; opacity: 0.75; }\n"
    ".rule { stroke: #8884; }\n"
    "polyline, .interval { fill: none; stroke: #888; }\n"
    "circle { fill: #888; }\n"
    ".worse { color: #d5400a; fill: #d5400a; }\n"
    ".better { color: #00897b; fill: #00897b; }\n"
    "</style>\n<h1>Baselines</h1>\n"
    "<p>The oldest first. Bars are 99% intervals, and a colour marks a clear change from the "
    "baseline before.</p>\n";

typedef struct {
  FILE *stream;
  Arena *arena;
  const Baselines *baselines;
  const char *benchmark;
  GaugeId gauge;
  double low, high;
} Chart;

static const char *escaped(Arena *arena, Str text) {
  Str clean = terminal_clean(arena, text);
  g_autofree char *markup = g_markup_escape_text(clean.data, (gssize)clean.size);
  return str_copy(arena, str_from(markup)).data;
}

// Null where that baseline lacks the measure.
static const Runs *runs_at(const Chart *chart, size_t index) {
  const Result *result = results_find(&chart->baselines->items[index], chart->benchmark);
  return result && result->gauges[chart->gauge].runs.runs ? &result->gauges[chart->gauge].runs
                                                          : NULL;
}

static double x_of(const Chart *chart, size_t index) {
  return LEFT +
         ((double)index + 1.0 / 2) / (double)chart->baselines->count * (WIDTH - LEFT - RIGHT);
}

static double y_of(const Chart *chart, double value) {
  return TOP +
         (chart->high - fmax(0, value)) / (chart->high - chart->low) * (HEIGHT - TOP - BOTTOM);
}

static Cell amount_of(const Chart *chart, int64_t value) {
  return change_amount(chart->arena, (Scale){str_from(GAUGES[chart->gauge].unit), 0}, value);
}

// The axis spans at least a tenth of the figures, so that a trifle looks like one.
static bool fit_axis(Chart *chart) {
  const double least_span = 0.1, greatest = 0x1p62;
  chart->low = INFINITY;
  chart->high = -INFINITY;
  for (size_t i = 0; i < chart->baselines->count; i++) {
    const Runs *runs = runs_at(chart, i);
    if (!runs)
      continue;
    chart->low = fmin(chart->low, (double)runs_value(runs) - (double)runs_error(runs));
    chart->high = fmax(chart->high, (double)runs_value(runs) + (double)runs_error(runs));
  }
  if (chart->low > chart->high)
    return false;
  double margin = fmax(1, (least_span * chart->high - (chart->high - chart->low)) / 2);
  chart->low = fmin(greatest / 2, fmax(0, chart->low - margin));
  chart->high = fmin(greatest, chart->high + margin);
  return true;
}

static void write_axes(const Chart *chart) {
  for (int step = 0; step <= 2; step++) {
    double value = chart->low + (chart->high - chart->low) * step / 2, y = y_of(chart, value);
    fprintf(chart->stream,
            "<path class=\"rule\" d=\"M%d %.1fH%d\"/><text x=\"%d\" y=\"%.1f\" dy=\"4\" "
            "text-anchor=\"end\">%s</text>\n",
            LEFT, y, WIDTH - RIGHT, LEFT - 4, y, amount_of(chart, llround(value)).brief.data);
  }
  size_t count = chart->baselines->count, stride = (count + MOST_LABELS - 1) / MOST_LABELS;
  for (size_t i = (count - 1) % stride; i < count; i += stride) {
    Str name = terminal_clean(chart->arena, str_from(chart->baselines->items[i].name));
    fprintf(chart->stream, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%s</text>\n",
            x_of(chart, i), HEIGHT - BOTTOM / 3,
            escaped(chart->arena, terminal_head(name, LABEL_COLUMNS)));
  }
}

static const char *trend_of(const Chart *chart, const Runs *before, const Runs *runs) {
  Difference difference = runs_compare(&GAUGES[chart->gauge], before ?: runs, runs);
  if (!difference_is_clear(difference))
    return "";
  return difference_change(difference) > 0 ? "worse" : "better";
}

static void write_point(const Chart *chart, size_t index, const Runs *before) {
  const Runs *runs = runs_at(chart, index);
  double value = (double)runs_value(runs), error = (double)runs_error(runs), x = x_of(chart, index);
  Str ratio = change_ratio(chart->arena, before ? (double)runs_value(before) : 0, value);
  fprintf(chart->stream,
          "<path class=\"interval\" d=\"M%.1f %.1fV%.1f\"/><circle class=\"%s\" cx=\"%.1f\" "
          "cy=\"%.1f\" r=\"4.5\"><title>%s: %s %s</title></circle>\n",
          x, y_of(chart, value - error), y_of(chart, value + error), trend_of(chart, before, runs),
          x, y_of(chart, value),
          escaped(chart->arena, str_from(chart->baselines->items[index].name)),
          amount_of(chart, runs_value(runs)).text.data, ratio.data);
}

static void write_chart(const Chart *chart) {
  const Runs *first = NULL, *last = NULL;
  fprintf(chart->stream, "<figure><svg role=\"img\" width=\"%d\" height=\"%d\">\n", WIDTH, HEIGHT);
  write_axes(chart);
  fputs("<polyline points=\"", chart->stream);
  for (size_t i = 0; i < chart->baselines->count; i++)
    if (runs_at(chart, i))
      fprintf(chart->stream, "%.1f,%.1f ", x_of(chart, i),
              y_of(chart, (double)runs_value(runs_at(chart, i))));
  fputs("\"/>\n", chart->stream);
  for (size_t i = 0; i < chart->baselines->count; i++)
    if (runs_at(chart, i)) {
      write_point(chart, i, last);
      last = runs_at(chart, i);
      first = first ?: last;
    }
  const char *trend = trend_of(chart, first, last);
  Str ratio = change_ratio(chart->arena, (double)runs_value(first), (double)runs_value(last));
  fprintf(chart->stream, "</svg><figcaption><b>%s</b>: %s", GAUGES[chart->gauge].name,
          amount_of(chart, runs_value(last)).text.data);
  if (*trend && ratio.size)
    fprintf(chart->stream, ", <span class=\"%s\">%s</span> since the first", trend, ratio.data);
  fputs("</figcaption></figure>\n", chart->stream);
}

static void write_table(Arena *arena, const Baselines *baselines, FILE *stream) {
  fputs("<h2>Commits and machines</h2>\n<table>\n"
        "<tr><th>Baseline<th>Saved<th>Commit<th>Subject<th>Machine\n",
        stream);
  VEC_EACH (results, baselines)
    fprintf(stream, "<tr><td>%s<td>%s<td>%s<td>%s<td>%s\n", escaped(arena, str_from(results->name)),
            results_date(arena, results).data, escaped(arena, results_short_commit(arena, results)),
            escaped(arena, str_from(results->subject)), escaped(arena, str_from(results->machine)));
  fputs("</table>\n", stream);
}

void history_write(const Baselines *baselines, FILE *stream) {
  AUTO_ARENA Arena arena = {0};
  g_autoptr(GHashTable) drawn = g_hash_table_new(g_str_hash, g_str_equal);
  fputs(HEAD, stream);
  for (size_t i = baselines->count; i--;)
    VEC_EACH (result, &baselines->items[i].benchmarks) {
      if (!g_hash_table_add(drawn, (char *)result->name))
        continue;
      fprintf(stream, "<h2>%s</h2>\n<p><code>%s</code></p>\n<section>\n",
              escaped(&arena, str_from(result->name)), escaped(&arena, str_from(result->command)));
      for (Chart chart = {stream, &arena, baselines, .benchmark = result->name};
           chart.gauge < GAUGE_COUNT; chart.gauge++)
        if (fit_axis(&chart))
          write_chart(&chart);
      fputs("</section>\n", stream);
    }
  write_table(&arena, baselines, stream);
  fputs("</html>\n", stream);
}
