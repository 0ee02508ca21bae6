#include "terminal/summary.h"

#include "analysis/hot_line.h"
#include "base/memory.h"
#include "model/lookups.h"
#include "query/names.h"
#include "terminal/data_text.h"
#include "terminal/findings_text.h"
#include "terminal/heap_text.h"
#include "terminal/locks_text.h"
#include "terminal/misses.h"
#include "terminal/report_text.h"
#include "terminal/sampled_cells.h"
#include "terminal/screen_text.h"
#include "terminal/sensor_text.h"
#include "terminal/sites_text.h"
#include "terminal/times_text.h"

#include <math.h>

enum { TOP_FUNCTIONS = 5, CONTEXT_LINES = 1, LEAST_SAMPLES = 5 };

// The share of the total from which a library's missing names and lines are worth a remark.
static const double OBJECT_MATTERS = 0.10;
static const double LEAST_FUNCTION_SHARE = 0.001;

static void print_total(Figures *figures) {
  const Profile *profile = figures->graph->profile;
  Arena *arena = &figures->terminal->arena;
  size_t processes = profile_count_processes(profile);
  Str extent = STR("");
  if (processes > 1)
    extent = str_format(arena, " in %zu processes", processes);
  else if (profile->parts.count == 1 && profile->threads.count > 1)
    extent = str_format(arena, " in %zu threads", profile->threads.count);
  Str total = figures_total(figures, 0);
  if (figures->event)
    total = str_format(arena, "%s, %s", figures_total(figures, figures->event).data, total.data);
  terminal_say(figures->terminal, STYLE_BOLD, "quern: %s%s", total.data, extent.data);
  misses_print_totals(figures);
}

static bool is_in_rate(Rates rates, EventId event) {
  for (const Measure *rate = rates.items; rate < rates.items + rates.count; rate++)
    if (rate->sum.terms->event == event || rate->divisor.terms->event == event)
      return true;
  return false;
}

static void print_times(Figures *figures) {
  const Graph *graph = figures->graph;
  times_print_totals(figures, "quern: ");
  Rates rates = counter_rates(&figures->terminal->arena, graph->profile);
  Str counts = STR("");
  for (EventId id = 0; id < graph->width; id++)
    if (id != graph->times.cpu && id != graph->times.off_cpu && id != graph->sampling.samples &&
        !is_in_rate(rates, id))
      counts = str_format(&figures->terminal->arena, "%s%s%s", counts.data, counts.size ? ", " : "",
                          figures_total(figures, id).data);
  if (counts.size)
    terminal_say(figures->terminal, STYLE_PLAIN, "%s", counts.data);
  sampled_print_rates(figures);
}

static RowList find_top_functions(Figures *figures, Row rows[TOP_FUNCTIONS]) {
  const Graph *graph = figures->graph;
  size_t count = 0;
  for (FunctionId id = 0; id < graph->profile->functions.count; id++) {
    int64_t self = graph_self(graph, id)[figures->event];
    if (figures_share(figures, self) < LEAST_FUNCTION_SHARE ||
        (count == TOP_FUNCTIONS && self <= rows[count - 1].self[figures->event]))
      continue;
    size_t at = count < TOP_FUNCTIONS ? count++ : count - 1;
    for (; at && rows[at - 1].self[figures->event] < self; at--)
      rows[at] = rows[at - 1];
    rows[at] = row_of_function(graph, id);
  }
  return (RowList){rows, count};
}

static void print_top_functions(Figures *figures) {
  Row rows[TOP_FUNCTIONS];
  RowList top = find_top_functions(figures, rows);
  if (!top.count)
    return;
  fputc('\n', figures->terminal->stream);
  report_print_rows(figures, BY_FUNCTION, top, NULL);
}

static void print_source(Figures *figures, const HotLine *hot) {
  Terminal *terminal = figures->terminal;
  AUTO_SOURCE_TEXT SourceText source = {.profile = figures->graph->profile};
  uint32_t line_count = source_text_line_count(&source, hot->file);
  if (hot->line > line_count)
    return;
  const TextColumn columns[] = {{0}, {.cut = CUT_END, .least_width = 1}};
  TextTable table = {.terminal = terminal, .columns = columns, .column_count = COUNT_OF(columns)};
  uint32_t first = hot->line > CONTEXT_LINES ? hot->line - CONTEXT_LINES : 1;
  for (uint32_t line = first; line <= hot->line + CONTEXT_LINES && line <= line_count; line++) {
    bool is_hot = line == hot->line;
    Cell cells[] = {
        {.text = str_format(&terminal->arena, "%s %4u", is_hot ? ">" : " ", line),
         .style = is_hot ? STYLE_HOT : STYLE_DIM},
        {.text = source_text_line(&source, hot->file, line),
         .style = is_hot ? STYLE_BOLD : STYLE_DIM},
    };
    text_table_add(&table, cells);
  }
  text_table_print(&table);
}

// The line is taken to have its share of the samples.
static Str error_of_line(Figures *figures, const HotLine *hot) {
  const Graph *graph = figures->graph;
  if (!graph->sampling.exists)
    return STR("");
  EventId samples = graph->sampling.samples;
  int64_t *values = values_new(&figures->terminal->arena, 1, graph->width);
  values[samples] = llround(figures_share(figures, hot->cost) * (double)graph->total[samples]);
  values[figures->event] = hot->cost;
  return sampled_error(figures, values);
}

static void print_hot_line(Figures *figures, const HotLine *hot) {
  const Profile *profile = figures->graph->profile;
  Terminal *terminal = figures->terminal;
  Row place = {.file = profile_string(profile, hot->file), .line = hot->line};
  fputc('\n', terminal->stream);
  Str error = error_of_line(figures, hot);
  terminal_say(terminal, STYLE_BOLD, "Your hottest line: %s in %s, %s%s%s of the %s",
               figures_place(figures, &place).data, name_or_unknown(profile, hot->function).data,
               figures_percent(figures, hot->cost, hot->is_estimate).data, error.size ? " " : "",
               error.data, figures->graph->times.exist ? "CPU time" : "total");
  print_source(figures, hot);
  if (hot->helper_cost > hot->cost / 2)
    terminal_say(terminal, STYLE_PLAIN, "Most of that is spent in %s (%s).",
                 profile_string(profile, hot->helper).data,
                 figures_percent(figures, hot->helper_cost, hot->is_estimate).data);
}

static void print_findings(Figures *figures) {
  AUTO_SOURCE_TEXT SourceText source = {.profile = figures->graph->profile};
  Findings findings = finding_list(&figures->terminal->arena, figures->graph);
  findings_print(figures->terminal, &findings, &source);
}

static Str describe_missing_symbols(Figures *figures, const Object *object, int64_t cost) {
  const Profile *profile = figures->graph->profile;
  const char *lack =
      object->flags & OBJECT_LACKS_SYMBOLS
          ? "is stripped, so some of its functions have addresses for names. To name them"
          : "has no debug data, so it has no source lines. To get them";
  return str_format(&figures->terminal->arena, "Note: %s (%s of the total) %s, %s.",
                    profile_string(profile, object->path).data,
                    figures_percent(figures, cost, false).data, lack,
                    profile_string(profile, object->debug_advice).data);
}

static void print_remarks(Figures *figures) {
  const Graph *graph = figures->graph;
  const Profile *profile = graph->profile;
  Terminal *terminal = figures->terminal;
  AUTO_VEC VEC(Str) remarks = {0};
  VEC_EACH (warning, &graph->view->warnings)
    VEC_PUSH(&remarks, str_format(&terminal->arena, "Warning: %.*s", STR_ARGS(*warning)));

  int64_t *costs = values_new(&terminal->arena, profile->objects.count, 1);
  for (FunctionId id = 0; id < profile->functions.count; id++)
    costs[profile->functions.items[id].object] += graph_self(graph, id)[figures->event];
  for (ObjectId id = 0; id < profile->objects.count; id++) {
    const Object *object = &profile->objects.items[id];
    bool is_users_program =
        object->flags & OBJECT_IS_PROGRAM && !(object->flags & OBJECT_IS_SYSTEM);
    if (object->debug_advice &&
        !str_equal(profile_string(profile, object->path), STR(STATES_OBJECT)) &&
        (is_users_program ||
         (costs[id] > 1 && figures_share(figures, costs[id]) >= OBJECT_MATTERS)))
      VEC_PUSH(&remarks, describe_missing_symbols(figures, object, costs[id]));
  }
  if (remarks.count)
    fputc('\n', terminal->stream);
  VEC_EACH (remark, &remarks)
    terminal_say(terminal, STYLE_WARM, "%s", remark->data);
}

// Commands are never broken to fit, so that they can be copied.
static void print_next(Figures *figures, const char *path, Str function, bool has_locks,
                       bool is_late) {
  Terminal *terminal = figures->terminal;
  const char *event = figures_are_derived(figures) ? " -e " ESTIMATED_CYCLES : "";
  Arena *arena = &terminal->arena;
  Str file = terminal_quote(arena, str_format(arena, "%s%s", path[0] == '-' ? "./" : "", path));
  AUTO_VEC VEC(Str) commands = {0};
  if (function.size)
    VEC_PUSH(&commands, str_format(arena, "annotate %s%s %s%s", file.data, event,
                                   function.data[0] == '-' ? "-- " : "",
                                   terminal_quote(arena, function).data));
  VEC_PUSH(&commands, str_format(arena, "view %s", file.data));
  VEC_PUSH(&commands, str_format(arena, "report %s%s", file.data, event));
  const Profile *profile = figures->graph->profile;
  const char *by = has_locks ? "lock" : profile->moments.count ? "site" : "data";
  if (has_locks || profile->moments.count || profile->data.count)
    VEC_PUSH(&commands, str_format(arena, "report %s --by %s", file.data, by));
  if (is_late)
    VEC_PUSH(&commands, str_format(arena, "report %s --frame slowest", file.data));
  VEC_EACH (command, &commands) {
    fputs(command == commands.items ? "\nNext: " : "\n  or: ", terminal->stream);
    terminal_write(terminal, STYLE_ACCENT, str_format(arena, "quern %s", command->data));
  }
  fputc('\n', terminal->stream);
}

static EventId choose_event(Profile *profile) {
  TimeEvents times = time_events_find(profile);
  if (times.exist)
    return times.cpu;
  EventId cycles;
  Error not_simulated;
  return profile->events.count > 1 &&
                 derived_choose_event(profile, ESTIMATED_CYCLES, &cycles, &not_simulated)
             ? cycles
             : 0;
}

// Next to none of a run that only waits is on the CPU, and that little is no lead.
static bool has_computed(const Graph *graph) {
  TimeEvents times = graph->times;
  return !times.exist || graph->total[graph->sampling.samples] >= LEAST_SAMPLES ||
         graph->total[times.cpu] > graph->total[times.off_cpu];
}

// These two return the function to look at next, if any.
static Str print_computing(Figures *figures) {
  const Profile *profile = figures->graph->profile;
  HotLine hot;
  if (!has_computed(figures->graph))
    return STR("");
  print_top_functions(figures);
  if (!hot_line_find(profile, figures->event, &hot))
    return STR("");
  print_hot_line(figures, &hot);
  return profile_string(profile, hot.function);
}

static Str print_heap(Figures *figures) {
  AUTO_SOURCE_TEXT SourceText source = {.profile = figures->graph->profile};
  heap_print(figures, &source);
  return sites_print_busiest(figures, &source);
}

void summary_print(Profile *profile, const char *path, FILE *stream) {
  EventId event = choose_event(profile);
  AUTO_TERMINAL Terminal terminal = terminal_of(stream);
  AUTO_VIEW View view = view_of(profile);
  AUTO_GRAPH Graph graph = graph_new(&view);
  Figures figures = {.terminal = &terminal, .graph = &graph, .event = event};

  fputc('\n', stream);
  if (graph.times.exist)
    print_times(&figures);
  else
    print_total(&figures);
  Str function = profile->moments.count ? print_heap(&figures) : print_computing(&figures);
  Str waiter = times_print_waits(&figures);
  bool has_locks = locks_print_summary(&figures);
  times_print_wakeups(&figures);
  bool is_late = screen_print_summary(&figures, USUAL_BUDGET_NS);
  sensor_print_tracks(&terminal, &view);
  print_findings(&figures);
  data_print_summary(&figures);
  figures_print_legend(&figures);
  print_remarks(&figures);
  print_next(&figures, path, function.size ? function : waiter, has_locks, is_late);
  fflush(stream);
}
