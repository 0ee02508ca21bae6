#include "cli/report_output.h"

#include "query/answer_json.h"
#include "query/data_rows.h"
#include "query/heap_json.h"
#include "query/sampled_json.h"
#include "query/screen_json.h"
#include "query/track_rows.h"
#include "query/waits_json.h"
#include "terminal/data_text.h"
#include "terminal/findings_text.h"
#include "terminal/heap_text.h"
#include "terminal/locks_text.h"
#include "terminal/loop_text.h"
#include "terminal/ranks_text.h"
#include "terminal/report_text.h"
#include "terminal/screen_text.h"
#include "terminal/sensor_text.h"
#include "terminal/sites_text.h"
#include "terminal/times_text.h"
#include "terminal/tree_text.h"

enum { RANKS_IN_BRIEF = 6 };

static Page page_of(const Report *report, Breakdown breakdown) {
  Arena *arena = &report->reading->arena;
  if (breakdown == BY_LOOP)
    return loop_rows_page(arena, report->graph, &report->paging);
  RowList rows = breakdown_rows(arena, report->graph, breakdown);
  Paging paging = report->paging;
  if (breakdown == BY_DATA)
    paging.measure = data_ranking(arena, report->graph, paging.event);
  return rows_page(arena, report->graph, rows, &paging);
}

// Someone who looks for a function by name need not know that it was inlined.
static bool searches_inlined(const Report *report) {
  return report->breakdown == BY_FUNCTION && report->paging.filters &&
         report->graph->profile->inlines.count > 1;
}

static Page inlined_page(const Report *report) {
  Arena *arena = &report->reading->arena;
  RowList rows = breakdown_rows(arena, report->graph, BY_INLINE);
  size_t count = 0;
  for (size_t i = 0; i < rows.count; i++)
    if (rows.items[i].is_inlined)
      rows.items[count++] = rows.items[i];
  return rows_page(arena, report->graph, (RowList){rows.items, count}, &report->paging);
}

static Findings findings_of(const Report *report) {
  return report->wants_findings ? finding_list(&report->reading->arena, report->graph)
                                : (Findings){0};
}

static size_t count_slowest(const Report *report) {
  return report->paging.top == SIZE_MAX && report->subject != OF_FRAMES ? ROWS_ON_A_TERMINAL
                                                                        : report->paging.top;
}

// Time says more across machines than a number of samples.
static RankRows ranks_of(const Report *report, size_t top) {
  Reading *reading = report->reading;
  const Graph *graph = report->graph;
  Measure *measure = arena_new(&reading->arena, 1, sizeof *measure);
  *measure = measure_of_event(&reading->arena, graph->profile,
                              graph->times.exist && !reading->event_name ? graph->times.cpu
                                                                         : reading->event);
  Paging paging = report->paging;
  paging.top = top;
  return rank_rows(&reading->arena, graph, measure, &paging);
}

static void print_ranks(const Report *report, Figures *figures, size_t top) {
  RankRows rows = ranks_of(report, top);
  if (rows.index.count < (report->subject == OF_RANKS ? 1 : 2))
    return;
  if (report->subject != OF_RANKS)
    terminal_skip_line(figures->terminal);
  ranks_print(figures, &rows, top, report->paging.sort == SORT_INCLUSIVE);
}

void report_output_json(const Report *report) {
  const Graph *graph = report->graph;
  Page functions = page_of(report, BY_FUNCTION);
  Page groups = report->breakdown != BY_FUNCTION ? page_of(report, report->breakdown) : (Page){0};
  Page inlined = searches_inlined(report) ? inlined_page(report) : (Page){0};
  Findings findings = findings_of(report);
  progress_stop(&report->reading->progress);

  Json json = {.stream = stdout};
  json_begin_object(&json);
  answer_events(&json, graph);
  answer_rows(&json, graph, BY_FUNCTION, functions.rows);
  if (report->breakdown != BY_FUNCTION)
    answer_rows(&json, graph, report->breakdown, groups.rows);
  if (searches_inlined(report))
    answer_rows(&json, graph, BY_INLINE, inlined.rows);
  if (report->callers.name)
    answer_calls(&json, graph, "callers", report->callers.page.rows);
  if (report->callees.name)
    answer_calls(&json, graph, "callees", report->callees.page.rows);
  if (report->has_tree)
    answer_tree(&json, graph, &report->tree);
  heap_json_write(&json, graph);
  sampled_json_write_totals(&json, graph);
  waits_json_write(&json, graph, report->paging.top,
                   report->subject == OF_LOCKS ? &report->paging
                                               : &(Paging){.top = report->paging.top});
  ScreenRows screens =
      screen_rows(&report->reading->arena, graph->view, report->budget_ns, count_slowest(report));
  screen_json_write(&json, &screens, report->subject == OF_FRAMES);
  RankRows ranks = ranks_of(report, report->paging.top);
  rank_rows_write(&json, &ranks);
  track_rows_write(&json, graph->view);
  finding_write_all(&json, graph->profile, &findings);
  json_bool(json_key(&json, "repeatable"), graph->profile->flags & PROFILE_IS_REPEATABLE);
  answer_warnings(&json, graph);
  json_end_object(&json);
}

static void print_relatives(Figures *figures, const Relatives *relatives, const char *title,
                            const char *if_none) {
  fputc('\n', stdout);
  report_print_calls(figures, title, relatives->page.rows);
  report_print_left_out(figures, relatives->page);
  if (!relatives->page.rows.count && !relatives->page.left_out)
    terminal_say(figures->terminal, STYLE_PLAIN, "%s",
                 figures->graph->profile->calls.count ? if_none : "The profile has no calls.");
}

static void print_call_tables(const Report *report, Figures *figures) {
  const Relatives *callers = &report->callers, *callees = &report->callees;
  progress_stop(&report->reading->progress);
  report_print_heading(figures, report->reading->path);
  if (callers->name) {
    report_print_rows(figures, BY_FUNCTION, callers->subjects, NULL);
    print_relatives(figures, callers, "Caller", "No callers.");
  }
  if (callees->name && g_strcmp0(callers->name, callees->name)) {
    if (callers->name)
      fputc('\n', stdout);
    report_print_rows(figures, BY_FUNCTION, callees->subjects, NULL);
  }
  if (callees->name)
    print_relatives(figures, callees, "Callee", "No callees.");
}

static void print_tree(const Report *report, Figures *figures) {
  progress_stop(&report->reading->progress);
  report_print_heading(figures, report->reading->path);
  tree_print(figures, &report->tree);
}

static void print_subject(const Report *report, Figures *figures) {
  progress_stop(&report->reading->progress);
  report_print_heading(figures, report->reading->path);
  if (report->subject == OF_LOCKS)
    locks_print_page(figures, &report->paging);
  else if (report->subject == OF_FRAMES)
    screen_print_page(figures, report->budget_ns, report->paging.top);
  else
    print_ranks(report, figures, report->paging.top);
}

static void print_cost_tables(const Report *report, Figures *figures) {
  Page page = page_of(report, report->breakdown);
  Page inlined = searches_inlined(report) ? inlined_page(report) : (Page){0};
  Findings findings = findings_of(report);
  progress_stop(&report->reading->progress);
  report_print_heading(figures, report->reading->path);
  if (report->breakdown == BY_DATA) {
    data_print_page(figures, page, &report->reading->source);
    return;
  }
  if (report->breakdown == BY_SITE) {
    sites_print_page(figures, page, &report->reading->source);
    return;
  }
  if (report->breakdown == BY_LOOP) {
    loop_print_page(figures, page, &report->reading->source);
    return;
  }
  bool is_plain = report->breakdown == BY_FUNCTION && !report->paging.filters;
  if (is_plain && report->graph->profile->moments.count) {
    heap_print(figures, &report->reading->source);
    fputc('\n', stdout);
  }
  const char *frame = report->reading->choice.frame;
  if (is_plain && frame)
    screen_print_frame(figures,
                       screen_rows_find_frame(report->reading->profile, "", frame, &(Error){0}));
  report_print_rows(figures, report->breakdown, page.rows, &report->reading->source);
  report_print_left_out(figures, page);
  if (inlined.rows.count) {
    if (page.rows.count || page.left_out)
      fputc('\n', stdout);
    report_print_rows(figures, BY_INLINE, inlined.rows, NULL);
    report_print_left_out(figures, inlined);
  } else if (!page.rows.count && !page.left_out) {
    terminal_say(figures->terminal, STYLE_PLAIN, "%s",
                 report->paging.filters ? "Nothing matches the filter." : "The profile is empty.");
  }
  if (is_plain) {
    times_print_waits(figures);
    locks_print_summary(figures);
    times_print_wakeups(figures);
    if (!frame)
      screen_print_summary(figures, report->budget_ns);
    print_ranks(report, figures, RANKS_IN_BRIEF);
    sensor_print_tracks(figures->terminal, report->graph->view);
  }
  findings_print(figures->terminal, &findings, &report->reading->source);
}

void report_output_text(const Report *report) {
  Reading *reading = report->reading;
  AUTO_TERMINAL Terminal terminal = terminal_of(stdout);
  Figures figures = {.terminal = &terminal, .graph = report->graph, .event = reading->event};
  if (report->has_tree)
    print_tree(report, &figures);
  else if (report->callers.name || report->callees.name)
    print_call_tables(report, &figures);
  else if (report->subject != OF_COSTS)
    print_subject(report, &figures);
  else
    print_cost_tables(report, &figures);
  figures_print_legend(&figures);
  reading_print_warnings(reading);
}
