#include "terminal/summary.h"

#include "analysis/hot_line.h"
#include "base/memory.h"
#include "query/names.h"
#include "terminal/data_text.h"
#include "terminal/findings_text.h"
#include "terminal/misses.h"
#include "terminal/report_text.h"

enum { TOP_FUNCTIONS = 5, CONTEXT_LINES = 1 };

// The share of the total from which a library's missing names and lines are worth a remark.
static const double OBJECT_MATTERS = 0.10;
static const double LEAST_FUNCTION_SHARE = 0.001;

static size_t count_processes(const Profile *profile) {
  AUTO_MAP Map seen = {0};
  VEC_EACH (part, &profile->parts)
    map_slot(&seen, (MapKey){part->process_id, 0});
  return seen.count;
}

static void print_total(Figures *figures) {
  const Profile *profile = figures->graph->profile;
  Arena *arena = &figures->terminal->arena;
  size_t processes = count_processes(profile);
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

static void print_hot_line(Figures *figures, const HotLine *hot) {
  const Profile *profile = figures->graph->profile;
  Terminal *terminal = figures->terminal;
  Row place = {.file = profile_string(profile, hot->file), .line = hot->line};
  fputc('\n', terminal->stream);
  terminal_say(terminal, STYLE_BOLD, "Your hottest line: %s in %s, %s of the total",
               figures_place(figures, &place).data, name_or_unknown(profile, hot->function).data,
               figures_percent(figures, hot->cost, hot->is_estimate).data);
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
        (is_users_program || figures_share(figures, costs[id]) >= OBJECT_MATTERS))
      VEC_PUSH(&remarks, describe_missing_symbols(figures, object, costs[id]));
  }
  if (remarks.count)
    fputc('\n', terminal->stream);
  VEC_EACH (remark, &remarks)
    terminal_say(terminal, STYLE_WARM, "%s", remark->data);
}

// Commands are never broken to fit, so that they can be copied.
static void print_next(Figures *figures, const char *path, Str function) {
  Terminal *terminal = figures->terminal;
  const char *event = figures->event ? " -e " ESTIMATED_CYCLES : "";
  Arena *arena = &terminal->arena;
  Str file = terminal_quote(arena, str_format(arena, "%s%s", path[0] == '-' ? "./" : "", path));
  fputs("\nNext: ", terminal->stream);
  if (function.size) {
    terminal_write(terminal, STYLE_ACCENT,
                   str_format(arena, "quern annotate %s%s %s%s", file.data, event,
                              function.data[0] == '-' ? "-- " : "",
                              terminal_quote(arena, function).data));
    fputs("\n  or: ", terminal->stream);
  }
  terminal_write(terminal, STYLE_ACCENT, str_format(arena, "quern view %s", file.data));
  fputs("\n  or: ", terminal->stream);
  terminal_write(terminal, STYLE_ACCENT, str_format(arena, "quern report %s%s", file.data, event));
  if (figures->graph->profile->data.count) {
    fputs("\n  or: ", terminal->stream);
    terminal_write(terminal, STYLE_ACCENT,
                   str_format(arena, "quern report %s --by data", file.data));
  }
  fputc('\n', terminal->stream);
}

void summary_print(Profile *profile, const char *path, FILE *stream) {
  EventId event = 0;
  Error not_simulated;
  if (profile->events.count == 1 ||
      !derived_choose_event(profile, ESTIMATED_CYCLES, &event, &not_simulated))
    event = 0;
  AUTO_TERMINAL Terminal terminal = terminal_of(stream);
  AUTO_VIEW View view = view_of(profile);
  AUTO_GRAPH Graph graph = graph_new(&view);
  Figures figures = {.terminal = &terminal, .graph = &graph, .event = event};
  HotLine hot;
  bool has_hot_line = hot_line_find(profile, figures.event, &hot);

  fputc('\n', stream);
  print_total(&figures);
  Row rows[TOP_FUNCTIONS];
  RowList top = find_top_functions(&figures, rows);
  if (top.count) {
    fputc('\n', stream);
    report_print_rows(&figures, BY_FUNCTION, top, NULL);
  }
  if (has_hot_line)
    print_hot_line(&figures, &hot);
  print_findings(&figures);
  data_print_summary(&figures);
  figures_print_legend(&figures);
  print_remarks(&figures);
  print_next(&figures, path, profile_string(profile, hot.function));
  fflush(stream);
}
