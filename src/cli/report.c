// quern report
#include "analysis/whole_stacks.h"
#include "base/memory.h"
#include "cli/commands.h"
#include "cli/instruction_classes.h"
#include "cli/messages.h"
#include "cli/options.h"
#include "cli/reading.h"
#include "cli/report_tree.h"
#include "query/answer_json.h"
#include "query/data_rows.h"
#include "query/heap_json.h"
#include "query/relatives.h"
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

#include <string.h>

enum { ROWS_ON_A_TERMINAL = 20, RANKS_IN_BRIEF = 6 };

typedef struct {
  char *by, *sort, *threshold, *top, *callers, *callees, *budget;
  char **filters;
  gboolean is_reversed, wants_all, wants_json, skips_findings, wants_tree, wants_bottom_up;
} Options;

// What --by can name that is no Breakdown, since it does not divide an event into rows.
typedef enum { OF_COSTS, OF_LOCKS, OF_FRAMES, OF_RANKS } Subject;

// The callers or the callees of a function.
typedef struct {
  const char *name; // Null unless they were asked for.
  RowList subjects;
  Page page;
} Relatives;

typedef struct {
  Reading *reading;
  const Graph *graph;
  Breakdown breakdown;
  Paging paging;
  Relatives callers, callees;
  bool wants_findings;
  Subject subject;
  int64_t budget_ns;
  bool has_tree;
  TreeChoice tree_choice;
  CallPaths tree;
} Report;

static void options_free(Options *options) {
  g_free(options->by);
  g_free(options->sort);
  g_free(options->threshold);
  g_free(options->top);
  g_free(options->callers);
  g_free(options->callees);
  g_free(options->budget);
  g_strfreev(options->filters);
}

static bool parse_threshold(const char *text, double *percent) {
  if (!text)
    return true;
  char *end;
  *percent = g_ascii_strtod(text, &end);
  if (end != text && (!*end || !strcmp(end, "%")) && *percent >= 0 && *percent <= 100)
    return true;
  cli_fail(STATUS_BAD_USE, "--threshold takes a percentage from 0 to 100, not '%s'", text);
  return false;
}

static bool interpret_tree(const Options *options, Report *report) {
  const double usual_threshold = 1;
  bool is_up = options->wants_bottom_up || options->callers;
  if (options->by || options->sort || options->is_reversed || options->filters)
    return !cli_fail(STATUS_BAD_USE, "a tree takes none of --by, --sort, --reverse and --filter");
  if (is_up && options->callees)
    return !cli_fail(STATUS_BAD_USE, "--callees makes a tree top-down, and %s bottom-up",
                     options->callers ? "--callers" : "--bottom-up");
  bool is_chosen = options->top || options->threshold || options->wants_all || options->wants_json;
  report->has_tree = true;
  report->tree_choice = (TreeChoice){
      .direction = is_up ? TO_CALLERS : TO_CALLEES,
      .root = is_up ? options->callers : options->callees,
      .threshold = is_chosen ? report->paging.threshold : usual_threshold,
      .top = is_chosen ? report->paging.top : SIZE_MAX,
  };
  return true;
}

static bool interpret(const Options *options, Report *report) {
  size_t breakdown, sort;
  Paging *paging = &report->paging;
  const char *ways[] = {[BREAKDOWN_COUNT] = "lock", "frame", "rank"};
  memcpy(ways, BREAKDOWN_NAMES, sizeof BREAKDOWN_NAMES);
  if (!options_choose("--by", options->by, ways, COUNT_OF(ways), &breakdown) ||
      !options_choose("--sort", options->sort, SORT_NAMES, SORT_COUNT, &sort) ||
      !parse_threshold(options->threshold, &paging->threshold) ||
      !reading_parse_top(options->top, &paging->top))
    return false;
  Error error;
  if (!screen_rows_read_budget("--budget", options->budget, &report->budget_ns, &error))
    return !cli_fail(STATUS_BAD_USE, "%s", error.message);
  report->subject =
      breakdown < BREAKDOWN_COUNT ? OF_COSTS : (Subject)(OF_LOCKS + breakdown - BREAKDOWN_COUNT);
  report->breakdown = breakdown >= BREAKDOWN_COUNT ? BY_FUNCTION : (Breakdown)breakdown;
  // As text, they go with the plain report alone.
  report->wants_findings = !options->skips_findings &&
                           (options->wants_json || (breakdown == BY_FUNCTION && !options->filters));
  report->callers.name = options->callers;
  report->callees.name = options->callees;
  paging->sort = (SortKey)sort;
  paging->is_reversed = options->is_reversed;
  paging->filters = options->filters;
  bool is_limited = options->top || options->threshold;
  if (options->wants_all)
    *paging = (Paging){.sort = paging->sort,
                       .is_reversed = paging->is_reversed,
                       .filters = paging->filters,
                       .top = SIZE_MAX};
  else if (!is_limited && !options->wants_json && terminal_of(stdout).is_interactive)
    paging->top = ROWS_ON_A_TERMINAL;
  return !(options->wants_tree || options->wants_bottom_up) || interpret_tree(options, report);
}

static bool find_relatives(Report *report, Relatives *relatives,
                           RowList (*find)(Arena *, const Scope *), Error *error) {
  Arena *arena = &report->reading->arena;
  Scope scope;
  if (!relatives->name)
    return true;
  if (!scope_find(arena, report->graph, str_from(relatives->name), &scope, error))
    return false;
  Paging all = {.event = report->paging.event, .sort = SORT_INCLUSIVE, .top = SIZE_MAX};
  relatives->subjects = rows_page(arena, report->graph, scope_rows(arena, &scope), &all).rows;
  relatives->page = rows_page(arena, report->graph, find(arena, &scope), &report->paging);
  return true;
}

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

static void print_json(const Report *report) {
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

static int run(Report *report, bool wants_json) {
  Reading *reading = report->reading;
  Error error;
  report->paging.event = reading->event;
  if (report->breakdown == BY_DATA && !reading->profile->data.count) {
    error_set(&error, "it does not say which data misses; record with 'quern count --data'");
    return reading_fail(reading, &error);
  }
  if (report->breakdown == BY_SITE && !reading->profile->moments.count) {
    error_set(&error, "it does not say what is allocated; record with 'quern heap'");
    return reading_fail(reading, &error);
  }
  if (report->subject == OF_LOCKS && !report->graph->times.exist) {
    error_set(&error, "it does not say what threads wait for; record with 'quern sample'");
    return reading_fail(reading, &error);
  }
  if (report->subject == OF_FRAMES && !reading->profile->screen_frames.count) {
    error_set(&error, NO_FRAMES_ERROR);
    return reading_fail(reading, &error);
  }
  if (report->subject == OF_RANKS && !ranks_index(&reading->arena, reading->profile).count) {
    error_set(&error, NO_RANKS_ERROR);
    return reading_fail(reading, &error);
  }
  if (report->breakdown == BY_LINE && whole_stacks_lack_lines(reading->profile))
    view_warn(&reading->view, "the profile holds no source lines");
  if (report->breakdown == BY_LOOP && !loop_rows_check(reading->profile, &error))
    return reading_fail(reading, &error);
  if (report->breakdown == BY_LOOP) {
    instruction_classes_complete(reading, &reading->view.profile);
    loop_rows_warn(&reading->view);
  }
  if (!find_relatives(report, &report->callers, relatives_callers, &error) ||
      !find_relatives(report, &report->callees, relatives_callees, &error))
    return reading_fail(reading, &error);
  if (report->has_tree &&
      !report_tree_find(reading, report->graph, report->tree_choice, &report->tree, &error))
    return reading_fail(reading, &error);
  if (wants_json) {
    print_json(report);
    return STATUS_OK;
  }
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
  return STATUS_OK;
}

int report_main(int argc, char **argv) {
  AUTO_READING Reading reading = {0};
  __attribute__((cleanup(options_free))) Options options = {0};
  const GOptionEntry entries[] = {
      {"by", 0, 0, G_OPTION_ARG_FILENAME, &options.by, "What a row is, of those above", "WHAT"},
      {"callers", 0, 0, G_OPTION_ARG_FILENAME, &options.callers,
       "List the lines that call this function", "FUNCTION"},
      {"callees", 0, 0, G_OPTION_ARG_FILENAME, &options.callees, "List what this function calls",
       "FUNCTION"},
      {"tree", 0, 0, G_OPTION_ARG_NONE, &options.wants_tree,
       "Show call paths: all, or with --callers or --callees", NULL},
      {"bottom-up", 0, 0, G_OPTION_ARG_NONE, &options.wants_bottom_up,
       "Show them from the costliest functions to their callers", NULL},
      {"filter", 'f', 0, G_OPTION_ARG_FILENAME_ARRAY, &options.filters,
       "Keep the rows whose names hold this, inlined or not", "PATTERN"},
      {"sort", 's', 0, G_OPTION_ARG_FILENAME, &options.sort,
       "self (the default), inclusive, calls or name", "KEY"},
      {"reverse", 'r', 0, G_OPTION_ARG_NONE, &options.is_reversed, "Reverse the order", NULL},
      {"threshold", 0, 0, G_OPTION_ARG_FILENAME, &options.threshold,
       "Leave out the rows below this share of the total", "PERCENT"},
      {"top", 'n', 0, G_OPTION_ARG_FILENAME, &options.top,
       "Show the first N rows (on a terminal, 20 by default)", "N"},
      {"all", 'a', 0, G_OPTION_ARG_NONE, &options.wants_all, "Show every row", NULL},
      {"budget", 0, 0, G_OPTION_ARG_FILENAME, &options.budget,
       "How long a frame may take (default: 18ms, for 60 Hz)", "TIME"},
      {"no-findings", 0, 0, G_OPTION_ARG_NONE, &options.skips_findings,
       "Do not look for the likely causes of the cost", NULL},
      {"json", 0, 0, G_OPTION_ARG_NONE, &options.wants_json, "Print JSON, with every event", NULL},
      G_OPTION_ENTRY_NULL,
  };
  const Usage usage = {
      .command = "report",
      .operands = "[FILE...]",
      .description =
          "Shows where the cost is. Self cost is that of a row's own code, and\n"
          "inclusive cost adds all that they call. FILE is a profile of any supported\n"
          "format, and by default the newest .quern file in this folder. Several files,\n"
          "such as the threads and dumps of one run, are added up. A row is a function,\n"
          "or with --by: inline, line, loop, file, object, class, thread, data, lock, site,\n"
          "frame or rank.\n",
      .examples =
          "  quern report --by line --hide-system   Your own costliest lines\n"
          "  quern report --by loop                 Loops, less the loops within them\n"
          "  quern report --callers malloc          Who allocates\n"
          "  quern report --tree --callers malloc   The same, by whole call paths\n"
          "  quern report --event CEst              Estimated cycles, with miss rates\n"
          "  quern report --by lock                 Who waits for a lock, and who holds it\n"
          "  quern report --by site                 Of a heap, your lines that allocate\n"
          "  quern report --frame slowest           What made that frame late\n"
          "  quern report --sort inclusive --threshold 5\n",
      .options = entries,
      .shared_options = reading_options(&reading),
  };
  g_auto(GStrv) operands = NULL;
  int status;
  if (!options_parse(&usage, argc, argv, &operands, &status))
    return status;
  Report report = {.reading = &reading};
  if (!interpret(&options, &report) || !reading_open(&reading, operands, g_strv_length(operands)))
    return STATUS_BAD_USE;
  AUTO_GRAPH Graph graph = graph_new(&reading.view);
  report.graph = &graph;
  return run(&report, options.wants_json);
}
