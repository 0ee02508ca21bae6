#include "bench/trial.h"

#include "analysis/screen_figures.h"
#include "base/time_units.h"
#include "bench/command.h"
#include "bench/rounds.h"
#include "bench/shelf.h"
#include "query/derived.h"
#include "record/sample/settings.h"

#include <glib.h>
#include <math.h>

// A round is as many runs as take about this long, within the bounds.
static const int64_t ROUND_NS = NS_PER_S;
enum { FEWEST_IN_ROUND = 10, MOST_IN_ROUND = 100, MOST_SAMPLED_IN_ROUND = 20 };

// A busy spell of the machine lasts seconds, so a baseline keeps several rounds, and a comparison
// goes on until it is settled.
enum { MOST_ROUNDS = 20 };
static const int64_t KEEPING_US = 10000000, SETTLING_US = 30000000;

// A short run is sampled more often, up to a bound that kernels allow.
enum { WANTED_SAMPLES = 2000, HIGHEST_HZ = 4999 };

typedef struct {
  const Trial *trial;
  const Benchmark *benchmark;
  const Result *base; // Null if there is none.
  Result result;
  Tally tallies[GAUGE_COUNT];
  Runs pace; // Of the round so far.
  char *const *words;
  int64_t run_ns; // Of the latest run.
  bool has_profile[METHOD_TOTAL];
  bool may_vary;      // What the latest profile says of its counts.
  EnergyMeter *meter; // Null unless energy is measured.
  Arena *arena;
  Error *error;
} Runner;

static bool run_aside(const Suite *suite, const char *what, const char *text, int64_t timeout_ns,
                      Error *error) {
  AUTO_ARENA Arena arena = {0};
  return !text ||
         command_run(
             &(CommandLine){command_words(&arena, text), suite->folder, .timeout_ns = timeout_ns},
             NULL, error) ||
         error_prefix(error, "%s '%s' ", what, text);
}

bool trial_set_up(const Trial *trial, Error *error) {
  trial->announce(trial->context, "all", "setting up");
  return run_aside(trial->suite, "the setup", trial->suite->setup, 0, error);
}

static bool is_measured_by(const Runner *runner, GaugeId id, Method method) {
  return gauges_have(runner->benchmark->gauges, id) && GAUGES[id].method == method;
}

static bool wants_frames(const Runner *runner) {
  for (GaugeId id = 0; id < GAUGE_COUNT; id++)
    if (gauges_have(runner->benchmark->gauges, id) && GAUGES[id].percentile)
      return true;
  return false;
}

static char *const *words_for(const Runner *runner, Method method, const char *path) {
  const char *recorder[] = {METHOD_NAMES[method], NULL, NULL, NULL, NULL};
  if (method == METHOD_COUNT) {
    recorder[1] = "--repeatable";
    if (gauges_have(runner->benchmark->gauges, GAUGE_CYCLES)) {
      recorder[2] = "--cache";
      recorder[3] = "--branch";
    }
  } else if (method == METHOD_SAMPLE && wants_frames(runner)) {
    recorder[1] = "--frames";
  } else if (method == METHOD_SAMPLE && runner->run_ns) {
    bool is_short = runner->run_ns < (int64_t)WANTED_SAMPLES * NS_PER_S / USUAL_FREQUENCY_HZ;
    recorder[1] =
        str_format(runner->arena, "--frequency=%d", is_short ? HIGHEST_HZ : USUAL_FREQUENCY_HZ)
            .data;
  }
  return method == METHOD_NATIVE ? runner->words
                                 : command_recorded(runner->arena, recorder, path, runner->words);
}

static int64_t total_of(const Profile *profile, EventId event) {
  int64_t total = 0;
  for (size_t row = 0; row < profile->costs.count; row++)
    total += profile_cost_values(profile, row)[event];
  return total;
}

static bool read_totals(Runner *runner, Method method, const char *path, Runs *runs) {
  AUTO_PROFILE Profile *profile = formats_read(path, runner->error);
  if (!profile)
    return false;
  runner->may_vary = method != METHOD_COUNT;
  VEC_EACH (warning, &profile->warnings) {
    Str text = profile_string(profile, *warning);
    if (str_starts_with(text, STR(UNREPEATABLE_WARNING)))
      runner->may_vary = true;
    else if (method != METHOD_SAMPLE)
      results_warn(runner->trial->results, "%s: %s", runner->benchmark->name, text.data);
  }
  AUTO_ARENA Arena arena = {0};
  Screens screens = screens_find(&arena, profile, profile);
  for (GaugeId id = 0; id < GAUGE_COUNT; id++) {
    EventId event;
    if (!is_measured_by(runner, id, method))
      continue;
    if (GAUGES[id].percentile) {
      if (!screens.count || !screens.items->count)
        return error_set(runner->error,
                         "%s needs two frames or more, through GLX, EGL, Vulkan or "
                         "quern_frame() of quern.h",
                         GAUGES[id].name);
      runs_add(&runs[id], screen_percentile_ns(screens.items, GAUGES[id].percentile));
      continue;
    }
    if (!derived_choose_event(profile, GAUGES[id].event, &event, runner->error))
      return false;
    runs_add(&runs[id], total_of(profile, event));
  }
  return true;
}

// Adds to `runs`, which is by gauge or null.
static bool run_once(Runner *runner, Method method, Runs *runs) {
  const Benchmark *benchmark = runner->benchmark;
  const Suite *suite = runner->trial->suite;
  const char *path =
      method ? shelf_profile(runner->arena, runner->trial->draft, benchmark->name, method) : NULL;
  CommandLine command = {words_for(runner, method, path), suite->folder, benchmark->input,
                         benchmark->timeout_ns, runner->meter};
  Effort effort;
  if (!run_aside(suite, "the preparation", benchmark->prepare, benchmark->timeout_ns,
                 runner->error))
    return false;
  if (!command_run(&command, &effort, runner->error))
    return error_prefix(runner->error, "'%s'%s%s ", benchmark->command,
                        method ? " under quern " : "", METHOD_NAMES[method] ?: "");
  runner->has_profile[method] = true;
  if (method != METHOD_NATIVE)
    return !runs || read_totals(runner, method, path, runs);
  runner->run_ns = effort.wall_ns;
  if (runs) {
    runs_add(&runner->pace, rounds_measure_pace(effort.processor));
    runs_add(&runs[GAUGE_WALL], effort.wall_ns);
    runs_add(&runs[GAUGE_CPU], effort.cpu_ns);
    runs_add(&runs[GAUGE_PEAK_RESIDENT], effort.peak_resident_bytes);
  }
  if (runs && runner->meter) {
    const double micro = 1e6;
    if (isnan(effort.joules))
      return error_set(runner->error, "the sensor of energy could no longer be read");
    runs_add(&runs[GAUGE_ENERGY], llround(effort.joules * micro));
  }
  return true;
}

// Null if the baseline lacks it.
static const Score *base_score(const Runner *runner, GaugeId id) {
  return runner->base && runner->base->gauges[id].runs.runs ? &runner->base->gauges[id] : NULL;
}

static void end_round(Runner *runner, Method method, Runs *runs) {
  runs[GAUGE_WALL].pace_ns = runs[GAUGE_CPU].pace_ns = runs_value(&runner->pace);
  runs[GAUGE_CPU].busy_ns = runs_value(&runs[GAUGE_CPU]);
  runs[GAUGE_WALL].busy_ns = MIN(runs[GAUGE_CPU].busy_ns, runs_value(&runs[GAUGE_WALL]));
  runner->pace = (Runs){0};
  for (GaugeId id = 0; id < GAUGE_COUNT; id++) {
    Score *score = &runner->result.gauges[id];
    if (is_measured_by(runner, id, method) && base_score(runner, id))
      rounds_compare(&runner->tallies[id], &GAUGES[id], base_score(runner, id), &runs[id], score);
    else if (is_measured_by(runner, id, method))
      rounds_keep(score, &runs[id]);
  }
}

static bool has_spread(const Runs *runs) {
  for (GaugeId id = 0; id < GAUGE_COUNT; id++)
    if (runs[id].runs > 1 && runs[id].least[0] != runs[id].least[1])
      return true;
  return false;
}

// A baseline must know how its counts vary, and so must a comparison that finds a change.
static bool needs_second_run(const Runner *runner, Method method, const Runs *runs) {
  bool has_changed = false;
  for (GaugeId id = 0; id < GAUGE_COUNT; id++) {
    const Score *base = is_measured_by(runner, id, method) ? base_score(runner, id) : NULL;
    has_changed |= base && runs_value(&base->runs) != runs_value(&runs[id]);
  }
  return runner->may_vary && (runner->trial->is_for_keeping || has_changed);
}

// If a second run differs, there are enough for an interval.
static bool count(Runner *runner, Method method) {
  Runs runs[GAUGE_COUNT] = {0};
  for (int done = 0; done < MOST_SERIES; done++) {
    if ((done == 1 && !needs_second_run(runner, method, runs)) || (done == 2 && !has_spread(runs)))
      break;
    if (!run_once(runner, method, runs))
      return false;
  }
  end_round(runner, method, runs);
  return true;
}

// The least of more runs is less, so a comparison has as many as its baseline, unless the program
// has become far slower.
static uint32_t size_round(const Runner *runner, Method method) {
  const uint32_t most_stretch = 4;
  if (runner->benchmark->runs)
    return runner->benchmark->runs;
  int64_t fitting = ROUND_NS / MAX(runner->run_ns, 1) / MOST_SERIES * MOST_SERIES;
  uint32_t size = (uint32_t)CLAMP(fitting, FEWEST_IN_ROUND,
                                  method == METHOD_NATIVE ? MOST_IN_ROUND : MOST_SAMPLED_IN_ROUND);
  for (GaugeId id = 0; id < GAUGE_COUNT; id++)
    if (is_measured_by(runner, id, method) && base_score(runner, id))
      return CLAMP(base_score(runner, id)->runs.runs, MOST_SERIES, most_stretch * size);
  return size;
}

static bool is_settled(const Runner *runner, Method method) {
  for (GaugeId id = 0; id < GAUGE_COUNT; id++)
    if (is_measured_by(runner, id, method) && base_score(runner, id) &&
        !runner->tallies[id].is_settled)
      return false;
  return true;
}

static bool wants_round(const Runner *runner, Method method, int done, int64_t elapsed_us) {
  if (runner->benchmark->runs)
    return false;
  if (runner->trial->is_for_keeping)
    return done < (method == METHOD_NATIVE ? MOST_KEPT_ROUNDS : 2) && elapsed_us < KEEPING_US;
  return done < MOST_ROUNDS && elapsed_us < SETTLING_US && !is_settled(runner, method);
}

static bool repeat(Runner *runner, Method method) {
  for (uint32_t left = runner->run_ns ? 0 : runner->benchmark->warmup; left; left--)
    if (!run_once(runner, METHOD_NATIVE, NULL))
      return false;
  int64_t start_us = g_get_monotonic_time();
  uint32_t size = 0;
  for (int done = 0; !done || wants_round(runner, method, done, g_get_monotonic_time() - start_us);
       done++) {
    Runs runs[GAUGE_COUNT] = {0};
    for (uint32_t i = 0; !i || i < size; i++) {
      if (!run_once(runner, method, runs))
        return false;
      size = size ?: size_round(runner, method);
    }
    end_round(runner, method, runs);
  }
  return true;
}

static void judge(Runner *runner, GaugeId id) {
  Score *score = &runner->result.gauges[id];
  const Limit *limit = &runner->benchmark->limits[id];
  score->outcome = OUTCOME_NEW;
  if (!base_score(runner, id))
    return;
  Difference difference = runs_compare(&GAUGES[id], &score->base, &score->runs);
  bool is_exact =
      !GAUGES[id].least_change && !runs_error(&score->base) && !runs_error(&score->runs);
  score->limit = limit->percent;
  score->exceeds_limit =
      limit->name.size && (is_exact || difference_is_clear(difference)) &&
      limit_is_exceeded(limit, difference.of[SIDE_BASE], difference.of[SIDE_NEW]);
  if (difference_is_clear(difference) || score->exceeds_limit)
    score->outcome = difference_change(difference) > 0 ? OUTCOME_WORSE : OUTCOME_BETTER;
  else
    score->outcome = is_exact && !difference_change(difference) ? OUTCOME_SAME : OUTCOME_UNCLEAR;
}

// A plain run cannot say where its time or memory went. If a recorder cannot, the figure stands.
static void record_evidence(Runner *runner, GaugeId id) {
  const Trial *trial = runner->trial;
  Method recorder = GAUGES[id].recorder;
  if (runner->has_profile[recorder] ||
      (!trial->is_for_keeping && runner->result.gauges[id].outcome != OUTCOME_WORSE))
    return;
  trial->announce(trial->context, runner->benchmark->name, "profiling");
  if (!run_once(runner, recorder, NULL))
    results_warn(trial->results, "%s: a rise of %s cannot be placed: %s", runner->benchmark->name,
                 GAUGES[id].name, runner->error->message);
}

static bool measure(Runner *runner) {
  static const char *const activities[] = {"timing", "counting", "recording the heap", "sampling"};
  const Trial *trial = runner->trial;
  const Benchmark *benchmark = runner->benchmark;
  trial->announce(trial->context, benchmark->name, "setting up");
  if (!run_aside(trial->suite, "the setup", benchmark->setup, 0, runner->error))
    return false;
  runner->words = benchmark->words ?: command_words(runner->arena, benchmark->command);
  for (Method method = 0; method < METHOD_TOTAL; method++) {
    bool is_wanted = false;
    for (GaugeId id = 0; id < GAUGE_COUNT; id++)
      is_wanted |= is_measured_by(runner, id, method);
    if (!is_wanted)
      continue;
    trial->announce(trial->context, benchmark->name, activities[method]);
    if (!(method == METHOD_COUNT || method == METHOD_HEAP ? count : repeat)(runner, method))
      return false;
  }
  for (GaugeId id = 0; id < GAUGE_COUNT; id++) {
    if (!gauges_have(benchmark->gauges, id))
      continue;
    if (trial->base)
      judge(runner, id);
    record_evidence(runner, id);
  }
  return !command_was_interrupted() || error_set(runner->error, "interrupted");
}

bool trial_run(const Trial *trial, const Benchmark *benchmark, Error *error) {
  AUTO_ARENA Arena arena = {0};
  Runner runner = {trial,
                   benchmark,
                   results_find(trial->base, benchmark->name),
                   {benchmark->name, .command = benchmark->command},
                   .arena = &arena,
                   error};
  AUTO_ENERGY_METER EnergyMeter meter = {0};
  if (gauges_have(benchmark->gauges, GAUGE_ENERGY)) {
    runner.meter = &meter;
    results_warn(trial->results,
                 "energy is the whole machine's, with all else that it did meanwhile");
  }
  if ((runner.meter && !energy_open(&meter, error)) || !measure(&runner))
    return error_prefix(error, "benchmark %s: ", benchmark->name);
  if (runner.base && strcmp(runner.base->command, benchmark->command))
    results_warn(trial->results, "%s: the baseline's command was '%s'", benchmark->name,
                 runner.base->command);
  VEC_PUSH(&trial->results->benchmarks, runner.result);
  return true;
}
