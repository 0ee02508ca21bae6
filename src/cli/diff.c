// quern diff
#include "cli/commands.h"
#include "cli/comparing.h"
#include "cli/messages.h"
#include "cli/options.h"
#include "query/diff/lines.h"
#include "terminal/diff_text.h"

enum { USUAL_ROWS = 10 };

typedef struct {
  char *top;
  char **limit_texts;
  gboolean wants_json, wants_markdown, wants_all;
  VEC(Limit) limits;
  GPtrArray *limited_events;
} Options;

static void options_free(Options *options) {
  g_free(options->top);
  g_strfreev(options->limit_texts);
  VEC_FREE(&options->limits);
  g_ptr_array_unref(options->limited_events);
}

// For people, the time on the processor, unless only the waiting has changed.
static const CommonEvent *choose_event(const Comparing *comparing, bool is_for_people) {
  const char *name = comparing->readings[SIDE_NEW].event_name;
  const CommonEvent *cpu = common_events_named(comparing->events, STR(CPU_EVENT));
  const CommonEvent *off_cpu = common_events_named(comparing->events, STR(OFF_CPU_EVENT));
  if (name)
    return common_events_named(comparing->events, str_from(name));
  if (!is_for_people)
    return comparing->events.items;
  if (!cpu || !off_cpu)
    return comparison_weight(&comparing->comparison) ?: comparing->events.items;
  Difference computing = comparison_total(&comparing->comparison, cpu);
  Difference waiting = comparison_total(&comparing->comparison, off_cpu);
  uint64_t waited = value_magnitude(difference_change(waiting));
  return !difference_is_clear(computing) && waited > 2 * (uint64_t)computing.noise ? off_cpu : cpu;
}

static void print(Comparing *comparing, const DiffVerdict *verdict, const Options *options,
                  size_t top) {
  if (options->wants_json) {
    verdict_write_json(&(Json){.stream = stdout}, verdict, top);
    return;
  }
  AUTO_TERMINAL Terminal terminal =
      (options->wants_markdown ? terminal_of_markdown : terminal_of)(stdout);
  diff_print(&terminal, verdict,
             (SourceText *[]){&comparing->readings[SIDE_BASE].source,
                              &comparing->readings[SIDE_NEW].source},
             options->top || options->wants_all ? top : USUAL_ROWS);
  cli_warn_after(&terminal, verdict->warnings.items, verdict->warnings.count);
}

static int compare(Comparing *comparing, const Options *options, size_t top) {
  Comparison *comparison = &comparing->comparison;
  DiffVerdict verdict = {comparison, choose_event(comparing, !options->wants_json),
                         .limits = options->limits.items, .limit_count = options->limits.count};
  verdict.inlinings = inlinings_find(comparison, verdict.event);
  verdict.functions = comparison_functions(comparison, verdict.event);
  verdict.lines = comparison_lines(comparison, verdict.event);
  unlike_describe(
      comparison,
      (const char *[]){comparing->readings[SIDE_BASE].path, comparing->readings[SIDE_NEW].path},
      &verdict.warnings);
  print(comparing, &verdict, options, top);
  VEC_FREE(&verdict.warnings);
  int status = STATUS_OK;
  VEC_EACH (limit, &options->limits)
    if (verdict_exceeds(&verdict, limit)) {
      status = STATUS_LIMIT_EXCEEDED;
      if (options->wants_json || options->wants_markdown)
        cli_note("%.*s rose by more than its limit of %.*s%%", STR_ARGS(limit->name),
                 STR_ARGS(limit->percent));
    }
  return status;
}

static bool read_limits(Options *options, Error *error) {
  for (char **text = options->limit_texts; text && *text; text++) {
    Limit limit;
    if (!limit_parse(str_from(*text), &limit, error))
      return error_prefix(error, "--limit: ");
    VEC_PUSH(&options->limits, limit);
    g_ptr_array_add(options->limited_events, g_strndup(limit.name.data, limit.name.size));
  }
  return true;
}

int diff_main(int argc, char **argv) {
  AUTO_COMPARING Comparing comparing = {0};
  __attribute__((cleanup(options_free)))
  Options options = {.limited_events = g_ptr_array_new_null_terminated(1, g_free, true)};
  const GOptionEntry entries[] = {
      {"limit", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.limit_texts,
       "Exit with 1 if the event's total rose by more", "EVENT=N%"},
      {"top", 'n', 0, G_OPTION_ARG_FILENAME, &options.top,
       "Show N functions and lines (default: 10)", "N"},
      {"all", 'a', 0, G_OPTION_ARG_NONE, &options.wants_all, "Show all that changed", NULL},
      {"json", 0, 0, G_OPTION_ARG_NONE, &options.wants_json, "Print JSON, with every event", NULL},
      {"markdown", 0, 0, G_OPTION_ARG_NONE, &options.wants_markdown,
       "Print Markdown, as for a pull request", NULL},
      G_OPTION_ENTRY_NULL,
  };
  const Usage usage = {
      .command = "diff",
      .operands = "BASE NEW",
      .description =
          "Says whether a change helped, and which functions and lines explain that. The\n"
          "two profiles may be of any format and of different builds, and need an event\n"
          "in common.\n",
      .examples = "  quern diff before.quern after.quern\n"
                  "  quern diff main.quern branch.quern --limit Ir=2% --markdown\n"
                  "  quern view after.quern --base before.quern\n",
      .options = entries,
      .shared_options = reading_options(&comparing.readings[SIDE_NEW]),
      .most_operands = 2,
  };
  g_auto(GStrv) operands = NULL;
  int status;
  size_t top;
  Error error;
  if (!options_parse(&usage, argc, argv, &operands, &status))
    return status;
  if (g_strv_length(operands) != 2)
    return options_fail(&usage, "diff needs two profiles, the base and the new one");
  if (options.wants_json && options.wants_markdown)
    return options_fail(&usage, "choose either --json or --markdown");
  if (!read_limits(&options, &error))
    return options_fail(&usage, "%s", error.message);
  if (!reading_parse_top(options.wants_all ? NULL : options.top, &top) ||
      !comparing_open(&comparing, operands[0], operands + 1,
                      (char **)options.limited_events->pdata))
    return STATUS_BAD_USE;
  return compare(&comparing, &options, top);
}
