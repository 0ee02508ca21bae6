// quern report
#include "analysis/ranks.h"
#include "analysis/whole_stacks.h"
#include "base/memory.h"
#include "cli/commands.h"
#include "cli/instruction_classes.h"
#include "cli/messages.h"
#include "cli/options.h"
#include "cli/report_output.h"
#include "query/loop_rows.h"
#include "query/rank_rows.h"
#include "query/relatives.h"
#include "query/screen_rows.h"

#include <string.h>

enum { WAY_COUNT = BREAKDOWN_COUNT + 3 };

typedef struct {
  const char *ways[WAY_COUNT]; // What --by takes.
  char *by, *sort, *threshold, *top, *callers, *callees, *budget;
  char **filters;
  gboolean is_reversed, wants_all, wants_json, skips_findings, wants_tree, wants_bottom_up;
} Options;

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
  if (!options_choose("--by", options->by, options->ways, WAY_COUNT, &breakdown) ||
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

static bool check_recorded(const Report *report, Error *error) {
  const Profile *profile = report->reading->profile;
  if (report->breakdown == BY_DATA && !profile->data.count)
    return error_set(error, "it does not say which data misses; record with 'quern count --data'");
  if (report->breakdown == BY_SITE && !profile->moments.count)
    return error_set(error, "it does not say what is allocated; record with 'quern heap'");
  if (report->subject == OF_LOCKS && !report->graph->times.exist)
    return error_set(error, "it does not say what threads wait for; record with 'quern sample'");
  if (report->subject == OF_FRAMES && !profile->screen_frames.count)
    return error_set(error, NO_FRAMES_ERROR);
  if (report->subject == OF_RANKS && !ranks_index(&report->reading->arena, profile).count)
    return error_set(error, NO_RANKS_ERROR);
  return report->breakdown != BY_LOOP || loop_rows_check(profile, error);
}

static int run(Report *report, bool wants_json) {
  Reading *reading = report->reading;
  Error error;
  report->paging.event = reading->event;
  if (!check_recorded(report, &error))
    return reading_fail(reading, &error);
  if (report->breakdown == BY_LINE && whole_stacks_lack_lines(reading->profile))
    view_warn(&reading->view, "the profile holds no source lines");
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
  (wants_json ? report_output_json : report_output_text)(report);
  return STATUS_OK;
}

int report_main(int argc, char **argv) {
  AUTO_READING Reading reading = {0};
  __attribute__((cleanup(options_free)))
  Options options = {.ways = {[BREAKDOWN_COUNT] = "lock", "frame", "rank"}};
  memcpy(options.ways, BREAKDOWN_NAMES, sizeof BREAKDOWN_NAMES);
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
      .values =
          (OptionValues[]){{"by", options.ways, WAY_COUNT}, {"sort", SORT_NAMES, SORT_COUNT}, {0}},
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
