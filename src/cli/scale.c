// quern scale
#include "base/radix.h"
#include "bench/command.h"
#include "bench/shelf.h"
#include "bench/suite.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/options.h"
#include "cli/profile_output.h"
#include "cli/reading.h"
#include "model/merge.h"
#include "model/validate.h"
#include "record/rank.h"
#include "terminal/scaling_text.h"

#include <inttypes.h>

#define PLACEHOLDER "{n}"

enum { USUAL_ROWS = 10 };
static const int64_t GREATEST_SIZE = 1000000000000000;

typedef struct {
  char *sizes_text, *output, *top, *setup, *timeout;
  gboolean wants_json;
  VEC(int64_t) sizes;
  char **command;
  int64_t timeout_ns;
  Arena arena;
} Options;

static void options_free(Options *options) {
  g_free(options->sizes_text);
  g_free(options->output);
  g_free(options->top);
  g_free(options->setup);
  g_free(options->timeout);
  g_strfreev(options->command);
  VEC_FREE(&options->sizes);
  arena_free(&options->arena);
}

static int compare_sizes(const void *left, const void *right) {
  int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
  return (a > b) - (a < b);
}

static bool read_sizes(Options *options, Error *error) {
  Str list = str_from(options->sizes_text);
  for (Str item; gauges_next_item(&list, &item);) {
    gint64 size;
    if (!g_ascii_string_to_signed(str_copy(&options->arena, item).data, DECIMAL, 1, GREATEST_SIZE,
                                  &size, NULL))
      return error_set(error, "--sizes takes whole numbers from 1 to 10^15, not '%.*s'",
                       STR_ARGS(item));
    bool is_new = true;
    VEC_EACH (known, &options->sizes)
      is_new &= *known != size;
    if (is_new && VEC_PUSH(&options->sizes, size) == MOST_SIZES)
      return error_set(error, "--sizes takes at most %d sizes", MOST_SIZES);
  }
  VEC_SORT(&options->sizes, compare_sizes);
  return options->sizes.count >= FEWEST_SIZES ||
         error_set(error,
                   "scale needs at least %d different sizes, as in --sizes 1000,2000,4000,8000",
                   FEWEST_SIZES);
}

static bool check_options(Options *options, Error *error) {
  bool has_placeholder = options->setup && strstr(options->setup, PLACEHOLDER);
  for (char **word = options->command; *word; word++)
    has_placeholder |= strstr(*word, PLACEHOLDER) != NULL;
  if (!*options->command || !has_placeholder)
    return error_set(error, "scale needs a command with " PLACEHOLDER
                            " where the size goes, as in './program " PLACEHOLDER "'");
  Benchmark timed = benchmark_new(NULL);
  if (options->timeout && !benchmark_set(&timed, STR("timeout"), str_from(options->timeout), error))
    return error_prefix(error, "--");
  options->timeout_ns = timed.timeout_ns;
  return profile_output_check(options->output, error) && read_sizes(options, error);
}

static char *with_size(Arena *arena, const char *text, int64_t size) {
  g_autoptr(GString) filled = g_string_new(text);
  g_string_replace(filled, PLACEHOLDER, str_format(arena, "%" PRId64, size).data, 0);
  return (char *)str_copy(arena, str_from(filled->str)).data;
}

// One word is a whole command line.
static char **words_at(Arena *arena, char *const *command, int64_t size) {
  size_t count = g_strv_length((char **)command);
  char **words = (char **)arena_new(arena, count + 1, sizeof *words);
  for (size_t i = 0; i < count; i++)
    words[i] = with_size(arena, command[i], size);
  return count == 1 ? command_words(arena, *words) : words;
}

static bool count_at(Options *options, int64_t size, const char *path, Merger *merger,
                     Error *error) {
  Arena *arena = &options->arena;
  if (options->setup &&
      !command_run(&(CommandLine){.words = words_at(arena, (char *[]){options->setup, NULL}, size)},
                   NULL, error))
    return error_prefix(error, "the setup ");
  char **words = command_recorded(arena, (const char *[]){"count", "--repeatable", NULL}, path,
                                  words_at(arena, options->command, size));
  if (!command_run(&(CommandLine){words, .timeout_ns = options->timeout_ns}, NULL, error))
    return error_prefix(error, "the command ");
  AUTO_PROFILE Profile *profile = formats_read(path, error);
  if (!profile)
    return false;
  VEC_EACH (part, &profile->parts)
    part->size = size;
  VEC_EACH (warning, &profile->warnings)
    if (!str_starts_with(profile_string(profile, *warning), STR(UNREPEATABLE_WARNING)))
      merger_warn(merger, profile_string(profile, *warning));
  return merger_add(merger, profile, error);
}

static Profile *record(Options *options, Error *error) {
  command_hold_signals();
  Progress *progress = progress_start("Counting");
  const char *draft = shelf_begin(&options->arena, NULL, error);
  Merger *merger = merger_new();
  bool is_done = draft;
  for (size_t i = 0; is_done && i < options->sizes.count; i++) {
    int64_t size = options->sizes.items[i];
    progress_change(progress, str_format(&options->arena, "Counting at n = %" PRId64, size).data);
    is_done = count_at(options, size, str_format(&options->arena, "%s/run.quern", draft).data,
                       merger, error) ||
              error_prefix(error, "at n = %" PRId64 ", ", size);
  }
  progress_stop(&progress);
  if (draft)
    shelf_discard(draft);
  command_release_signals();
  if (is_done)
    return merger_finish(merger);
  merger_free(merger);
  return NULL;
}

static void write_json(const Profile *profile, const Scaling *scaling, size_t top) {
  Json *json = &(Json){.stream = stdout};
  json_begin_object(json);
  scaling_write_outline(json, profile, scaling);
  if (scaling->dominant) {
    json_begin_object(json_key(json, "dominant"));
    json_string(json_key(json, "name"), scaling->dominant->row.name);
    json_bool(json_key(json, "takes_half"), scaling->takes_half);
    json_integer(json_key(json, "from_size"), (int64_t)MIN(scaling->crossover, 0x1p62));
    json_end_object(json);
  }
  json_begin_array(json_key(json, "functions"));
  for (size_t i = 0; i < scaling->function_count && i < top; i++) {
    const Row *row = &scaling->functions[i].row;
    json_begin_object(json);
    json_string(json_key(json, "name"), row->name);
    json_string(json_key(json, "file"), row->file);
    json_integer(json_key(json, "line"), row->line);
    scaling_write_growth(json, scaling, &scaling->functions[i]);
    json_end_object(json);
  }
  json_end_array(json);
  json_end_object(json);
}

static void print(const Options *options, const Profile *profile, size_t top) {
  AUTO_VIEW View view = view_of(profile);
  AUTO_GRAPH Graph graph = graph_new(&view);
  AUTO_TERMINAL Terminal terminal = terminal_of(stdout);
  Measure instructions = measure_of_event(&view.arena, profile, 0);
  Scaling scaling = scaling_find(&view.arena, &graph, &instructions);
  if (options->sizes.items[options->sizes.count - 1] < 2 * options->sizes.items[0])
    view_warn(&view, "the sizes are too close for the classes to be sure; let them double");
  if (options->wants_json)
    write_json(profile, &scaling, top);
  else
    scaling_print(&terminal, &graph, &scaling, options->top ? top : USUAL_ROWS);
  cli_warn_after(&terminal, view.warnings.items, view.warnings.count);
  cli_note("for the plots: quern view %.*s",
           STR_ARGS(terminal_quote(&view.arena, str_from(options->output))));
}

int scale_main(int argc, char **argv) {
  __attribute__((cleanup(options_free))) Options options = {0};
  const GOptionArg text = G_OPTION_ARG_FILENAME;
  const GOptionEntry entries[] = {
      {"sizes", 0, 0, text, &options.sizes_text, "Three or more; four that double are best",
       "N,N,..."},
      {"setup", 0, 0, text, &options.setup, "Run this first at each size, without counting it",
       "COMMAND"},
      {"timeout", 0, 0, text, &options.timeout, "Fail if a run takes longer (default: 600s)",
       "TIME"},
      {"output", 'o', 0, text, &options.output,
       "Where to save the profile (default: a new file here)", "FILE"},
      {"top", 'n', 0, text, &options.top, "Show N functions (default: 10)", "N"},
      {"json", 0, 0, G_OPTION_ARG_NONE, &options.wants_json, "Print JSON", NULL},
      G_OPTION_ENTRY_NULL,
  };
  const Usage usage = {
      .command = "scale",
      .operands = "--sizes N,N,... 'COMMAND " PLACEHOLDER "'",
      .description =
          "Counts a command at several sizes, and finds how each function's cost grows. It\n"
          "names the one that will dominate, even while that is still cheap.\n",
      .examples =
          "  quern scale --sizes 100,200,400,800 './program {n}'\n"
          "  quern scale --sizes 100,200,400 --setup 'seq {n} >in.{n}' './program in.{n}'\n",
      .options = entries,
  };
  int status;
  size_t top;
  Error error;
  if (!options_parse(&usage, argc, argv, &options.command, &status))
    return status;
  if (!check_options(&options, &error))
    return options_fail(&usage, "%s", error.message);
  if (!reading_parse_top(options.top, &top))
    return STATUS_BAD_USE;
  profile_output_name(&options.output, "scale", &(gboolean){true});
  Output *output = output_open(options.output, &error);
  if (!output)
    return cli_fail(STATUS_BAD_USE, "%s", error.message);
  AUTO_PROFILE Profile *profile = record(&options, &error);
  bool is_valid = profile && profile_validate(profile, &error);
  if (is_valid)
    rank_stamp(profile, rank_find());
  if (!profile_output_write(is_valid ? profile : NULL, output, &(Progress *){NULL}, &error))
    return cli_fail(STATUS_BAD_USE, "%s", error.message);
  print(&options, profile, top);
  return STATUS_OK;
}
