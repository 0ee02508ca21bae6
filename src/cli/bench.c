// quern bench
#include "bench/command.h"
#include "bench/results_json.h"
#include "bench/trial.h"
#include "cli/bench_culprits.h"
#include "cli/bench_shelf.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/options.h"
#include "terminal/bench_text.h"
#include "terminal/progress.h"

// These options set a key of every benchmark.
typedef enum { SET_MEASURES, SET_LIMITS, SET_INPUT, SET_RUNS, SET_TIMEOUT, SETTING_COUNT } Setting;

static const struct {
  const char *key, *option;
} SETTINGS[SETTING_COUNT] = {{"measures", "measure"},
                             {"limits", "limit"},
                             {"input", "input"},
                             {"runs", "runs"},
                             {"timeout", "timeout"}};

typedef struct {
  char *save, *against, *file, *history;
  char **only, **settings[SETTING_COUNT];
  gboolean wants_init, wants_list, wants_json, wants_markdown;
} Options;

static void options_free(Options *options) {
  g_free(options->save);
  g_free(options->against);
  g_free(options->file);
  g_free(options->history);
  g_strfreev(options->only);
  for (Setting setting = 0; setting < SETTING_COUNT; setting++)
    g_strfreev(options->settings[setting]);
}

// One word may be a whole command line.
static void add_lone_command(Suite *suite, char **words) {
  Benchmark benchmark = benchmark_new(LONE_BENCHMARK);
  bool is_line = !words[1] && !g_file_test(*words, G_FILE_TEST_IS_EXECUTABLE);
  Str text = is_line ? str_from(*words) : terminal_quote(&suite->arena, str_from(*words));
  for (char **word = words + 1; *word; word++)
    text = str_format(&suite->arena, "%.*s %.*s", STR_ARGS(text),
                      STR_ARGS(terminal_quote(&suite->arena, str_from(*word))));
  benchmark.command = str_copy(&suite->arena, text).data;
  benchmark.words = is_line ? NULL : words;
  VEC_PUSH(&suite->benchmarks, benchmark);
}

static bool read_file(Suite *suite, const char *path, Error *error) {
  if (!path)
    return error_set(error, "there is no " SUITE_FILE " in this folder or above it; write one with "
                            "'quern bench --init', or name a command after --");
  AUTO_INPUT Input *input = input_open(path, NULL, error);
  return input && suite_read(suite, input, error);
}

static bool keep_chosen(Suite *suite, char **names, Error *error) {
  for (char **name = names; name && *name; name++) {
    bool is_known = false;
    VEC_EACH (benchmark, &suite->benchmarks)
      is_known |= !strcmp(benchmark->name, *name);
    if (!is_known)
      return error_set(error, "--only: no benchmark is named '%s'", *name);
  }
  size_t count = 0;
  VEC_EACH (benchmark, &suite->benchmarks)
    if (!names || g_strv_contains((const char *const *)names, benchmark->name))
      suite->benchmarks.items[count++] = *benchmark;
  suite->benchmarks.count = count;
  return true;
}

// With --measure, the file's limits on other measures fall away.
static bool apply_options(Benchmark *benchmark, const Options *options, const Result *base,
                          Error *error) {
  if (options->settings[SET_MEASURES])
    benchmark->gauges = 0;
  for (Setting setting = 0; setting < SETTING_COUNT; setting++) {
    for (char **value = options->settings[setting]; value && *value; value++)
      if (!benchmark_set(benchmark, str_from(SETTINGS[setting].key), str_from(*value), error))
        return error_prefix(error, "--%s: ", SETTINGS[setting].option);
    for (GaugeId id = 0; setting == SET_MEASURES && options->settings[setting] && id < GAUGE_COUNT;
         id++)
      if (!gauges_have(benchmark->gauges, id))
        benchmark->limits[id] = (Limit){0};
  }
  bool follows_base = base && !benchmark->gauges;
  for (GaugeId id = 0; follows_base && id < GAUGE_COUNT; id++)
    benchmark->gauges |= (GaugeSet)(base->gauges[id].runs.runs > 0) << id;
  benchmark_complete(benchmark);
  return true;
}

// A gate that cannot close must not look open. A benchmark that is new has nothing to pass.
static bool check_base(const Suite *suite, const Results *base, Error *error) {
  bool has_any = false;
  VEC_EACH (benchmark, &suite->benchmarks) {
    const Result *result = results_find(base, benchmark->name);
    for (GaugeId id = 0; result && id < GAUGE_COUNT; id++) {
      has_any |= gauges_have(benchmark->gauges, id) && result->gauges[id].runs.runs;
      if (benchmark->limits[id].name.size && !result->gauges[id].runs.runs)
        return error_set(
            error, "%s has a limit on %s, which the baseline '%s' did not measure; save it again",
            benchmark->name, GAUGES[id].name, base->name);
    }
  }
  return has_any || error_set(error, "the baseline '%s' has none of these benchmarks and measures",
                              base->name);
}

static void warn_of_base(Results *results, const Results *base, bool is_whole) {
  bool has_times = false;
  VEC_EACH (result, &base->benchmarks) {
    const Result *fresh = results_find(results, result->name);
    for (GaugeId id = 0; fresh && id < GAUGE_COUNT; id++)
      has_times |= GAUGES[id].least_change && fresh->gauges[id].base.runs;
    if (!fresh && is_whole)
      results_warn(results, "only the baseline has the benchmark %s", result->name);
  }
  if (has_times && strcmp(results->machine, base->machine))
    results_warn(results, "the baseline is from another machine, so only counts compare: %s",
                 base->machine);
}

static void announce(void *progress, const char *benchmark, const char *activity) {
  g_autofree char *text = g_strdup_printf("Benchmark %s: %s", benchmark, activity);
  progress_change(progress, text);
}

static bool run_all(Trial *trial, Error *error) {
  AUTO_PROGRESS Progress *progress = progress_start("Measuring");
  trial->announce = announce;
  trial->context = progress;
  if (!trial_set_up(trial, error))
    return false;
  VEC_EACH (benchmark, &trial->suite->benchmarks)
    if (!trial_run(trial, benchmark, error))
      return false;
  return true;
}

static void print(const Options *options, const Results *results, const Results *base) {
  if (options->wants_json) {
    Json json = {.stream = stdout};
    json_begin_object(&json);
    results_write_json(&json, results);
    json_end_object(&json);
    return;
  }
  AUTO_TERMINAL Terminal terminal =
      (options->wants_markdown ? terminal_of_markdown : terminal_of)(stdout);
  bench_print(&terminal, results, base);
  cli_warn_after(&terminal, results->warnings.items, results->warnings.count);
}

// Points to the profiles behind the first regression.
static int conclude(const Results *results, const char *base_folder, const char *folder) {
  AUTO_ARENA Arena arena = {0};
  bool has_pointed = false, is_exceeded = false;
  VEC_EACH (result, &results->benchmarks)
    for (GaugeId id = 0; id < GAUGE_COUNT; id++) {
      is_exceeded |= result->gauges[id].exceeds_limit;
      if (has_pointed || !result->gauges[id].culprit.function.size)
        continue;
      has_pointed = true;
      Method method = GAUGES[id].recorder;
      cli_note("for more: quern diff -e %s %.*s %.*s", GAUGES[id].event,
               STR_ARGS(terminal_quote(
                   &arena, str_from(shelf_profile(&arena, base_folder, result->name, method)))),
               STR_ARGS(terminal_quote(
                   &arena, str_from(shelf_profile(&arena, folder, result->name, method)))));
    }
  return is_exceeded ? STATUS_LIMIT_EXCEEDED : STATUS_OK;
}

static int measure(const Suite *suite, const char *root, const Options *options,
                   const Results *base) {
  AUTO_RESULTS Results results = results_new(options->save, root);
  Arena *arena = &results.arena;
  bool is_kept = options->save || base;
  const char *folder = shelf_folder(arena, root, options->save);
  const char *base_folder = shelf_folder(arena, root, options->against);
  Error error;
  command_hold_signals();
  Trial trial = {suite, shelf_begin(arena, is_kept ? root : NULL, &error), base, options->save,
                 .results = &results};
  bool is_done = trial.draft && run_all(&trial, &error);
  if (is_done && base) {
    warn_of_base(&results, base, !options->only && suite->folder);
    bench_find_culprits(&results, base_folder, trial.draft);
  }
  is_done = is_done && (!is_kept || shelf_commit(trial.draft, folder, &results, &error));
  if (trial.draft)
    shelf_discard(trial.draft);
  command_release_signals();
  if (!is_done)
    return cli_fail(STATUS_BAD_USE, "%s%s", error.message,
                    options->save ? "; nothing was saved" : "");
  print(options, &results, base);
  if (options->save)
    cli_note("saved the baseline '%s' in %s", options->save, folder);
  return conclude(&results, base_folder, folder);
}

static int bench(const Options *options, char **command) {
  AUTO_SUITE Suite suite = {0};
  g_autofree char *path = options->file ? g_strdup(options->file) : suite_find();
  g_autofree char *here = g_get_current_dir(), *folder = g_path_get_dirname(path ?: ".");
  const char *root = strcmp(here, folder) ? folder : ".";
  if (options->wants_list)
    return bench_list(root, options->wants_json);
  if (options->history)
    return bench_history(root, options->history);
  Error error;
  AUTO_RESULTS Results saved = {0};
  const Results *base = options->against ? &saved : NULL;
  if (*command)
    add_lone_command(&suite, command);
  else
    suite.folder = root;
  bool is_ready = (*command || read_file(&suite, path, &error)) &&
                  keep_chosen(&suite, options->only, &error) &&
                  (!base || shelf_read(root, options->against, &saved, &error));
  VEC_EACH (benchmark, &suite.benchmarks)
    is_ready =
        is_ready && apply_options(benchmark, options, results_find(base, benchmark->name), &error);
  if (!is_ready || (base && !check_base(&suite, base, &error)))
    return cli_fail(STATUS_BAD_USE, "%s", error.message);
  return measure(&suite, root, options, base);
}

static bool check_options(const Options *options, bool has_command, Error *error) {
  int uses = !!options->save + !!options->against + !!options->history + options->wants_init +
             options->wants_list;
  if (uses > 1)
    return error_set(error, "choose one of --save, --against, --list, --history and --init");
  if (options->wants_json && options->wants_markdown)
    return error_set(error, "choose either --json or --markdown");
  if (has_command &&
      (options->file || options->history || options->wants_init || options->wants_list))
    return error_set(error, "a command cannot go with --file, --list, --history or --init");
  if (options->only && options->save)
    return error_set(error, "a baseline holds all benchmarks, so --only cannot go with --save");
  if (options->settings[SET_LIMITS] && !options->against && !options->save)
    return error_set(error, "--limit needs --against");
  const char *name = options->save ?: options->against;
  return !name || shelf_check_name(name, error);
}

int bench_main(int argc, char **argv) {
  __attribute__((cleanup(options_free))) Options options = {0};
  const GOptionArg text = G_OPTION_ARG_FILENAME, texts = G_OPTION_ARG_FILENAME_ARRAY;
  const GOptionEntry entries[] = {
      {"save", 0, 0, text, &options.save, "Keep the results as a baseline", "NAME"},
      {"against", 0, 0, text, &options.against, "Compare the results with a baseline", "NAME"},
      {"list", 0, 0, G_OPTION_ARG_NONE, &options.wants_list, "List the baselines", NULL},
      {"history", 0, 0, text, &options.history, "Draw the baselines in an HTML page", "FILE"},
      {"init", 0, 0, G_OPTION_ARG_NONE, &options.wants_init, "Write a " SUITE_FILE " to begin with",
       NULL},
      {"file", 'f', 0, text, &options.file, "Read the benchmarks from here", "FILE"},
      {"only", 0, 0, texts, &options.only, "Run only this benchmark", "NAME"},
      {"measure", 'm', 0, texts, &options.settings[SET_MEASURES],
       "Measure these (default: instructions,wall)", "LIST"},
      {"limit", 0, 0, texts, &options.settings[SET_LIMITS],
       "Exit with 1 if the measure rose by more", "MEASURE=N%"},
      {"input", 0, 0, texts, &options.settings[SET_INPUT], "Take standard input from here", "FILE"},
      {"runs", 0, 0, texts, &options.settings[SET_RUNS], "Time exactly this many runs", "N"},
      {"timeout", 0, 0, texts, &options.settings[SET_TIMEOUT],
       "Fail if a run takes longer (default: 600s)", "TIME"},
      {"json", 0, 0, G_OPTION_ARG_NONE, &options.wants_json, "Print JSON", NULL},
      {"markdown", 0, 0, G_OPTION_ARG_NONE, &options.wants_markdown,
       "Print Markdown, as for a pull request", NULL},
      G_OPTION_ENTRY_NULL,
  };
  const Usage usage = {
      .command = "bench",
      .operands = "[[--] COMMAND...]",
      .description =
          "Measures the benchmarks of " SUITE_FILE ", or one command. Against a baseline,\n"
          "it gives a verdict for each measure, and the line behind each regression.\n"
          "\n"
          "Counts: instructions, cycles (simulated)\n"
          "Memory: allocations, allocated, peak-heap, leaked, temporary, peak-resident\n"
          "Times:  wall, cpu, off-cpu\n"
          "Frames: frame-p50, frame-p95, frame-p99; or frames for all three\n"
          "Energy: energy (the whole machine's)\n",
      .examples = "  quern bench --init\n"
                  "  quern bench --save main\n"
                  "  quern bench --against main\n"
                  "  quern bench --save before -m instructions,peak-heap -- ./program input.txt\n",
      .options = entries,
      .runs_program = true,
  };
  g_auto(GStrv) command = NULL;
  int status;
  Error error;
  if (!options_parse(&usage, argc, argv, &command, &status))
    return status;
  if (!check_options(&options, *command, &error))
    return options_fail(&usage, "%s", error.message);
  for (char **path = options.settings[SET_INPUT]; path && *path; path++) {
    g_autofree char *given = *path; // Commands may run in another folder.
    *path = g_canonicalize_filename(given, NULL);
  }
  return options.wants_init ? bench_init(options.file ?: SUITE_FILE) : bench(&options, command);
}
