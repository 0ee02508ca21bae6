#include "cli/bench_culprits.h"

#include "bench/shelf.h"
#include "cli/comparing.h"
#include "query/diff/lines.h"

// Wall time is added over threads, so those that wait for a slower one would share its blame.
static const CommonEvent *choose_event(const Comparison *comparison, GaugeId id, int64_t rise) {
  const CommonEvent *cpu = common_events_named(comparison->events, STR(CPU_EVENT));
  if (id == GAUGE_WALL && cpu && difference_change(comparison_total(comparison, cpu)) > rise / 2)
    return cpu;
  if (GAUGES[id].percentile && cpu && difference_change(comparison_total(comparison, cpu)) > 0 &&
      difference_is_clear(comparison_total(comparison, cpu)))
    return cpu;
  return common_events_named(comparison->events, str_from(GAUGES[id].event));
}

static Culprit find(Arena *arena, const char *const folders[SIDE_COUNT], const Result *result,
                    GaugeId id) {
  char *paths[SIDE_COUNT], *name = (char *)GAUGES[id].event;
  EACH_SIDE (side) {
    paths[side] = (char *)shelf_profile(arena, folders[side], result->name, GAUGES[id].recorder);
    if (!g_file_test(paths[side], G_FILE_TEST_EXISTS))
      return (Culprit){0};
  }
  AUTO_COMPARING Comparing comparing = {0};
  if (!comparing_open(&comparing, paths[SIDE_BASE], (char *[]){paths[SIDE_NEW], NULL},
                      (char *[]){name, NULL}))
    return (Culprit){0};
  Comparison *comparison = &comparing.comparison;
  const Score *score = &result->gauges[id];
  int64_t measured_rise = runs_value(&score->runs) - runs_value(&score->base);
  const CommonEvent *event = choose_event(comparison, id, measured_rise);
  Difference rise;
  const Change *line =
      changes_find_culprit(comparison, comparison_lines(comparison, event), event, &rise);
  if (!line)
    return (Culprit){0};
  // The heap need not be what made a process larger.
  bool is_slight = id == GAUGE_PEAK_RESIDENT && difference_change(rise) < measured_rise / 4;
  const Row *row = change_row(line);
  return (Culprit){str_copy(arena, row->name), str_copy(arena, row->file), row->line,
                   is_slight || !difference_is_clear(rise)};
}

void bench_find_culprits(Results *results, const char *base, const char *new) {
  VEC_EACH (result, &results->benchmarks)
    for (GaugeId id = 0; id < GAUGE_COUNT; id++) {
      Score *score = &result->gauges[id];
      if (score->outcome != OUTCOME_WORSE)
        continue;
      score->culprit = find(&results->arena, (const char *[]){base, new}, result, id);
      const Culprit *counted = &result->gauges[GAUGE_INSTRUCTIONS].culprit;
      if ((id == GAUGE_WALL || id == GAUGE_CPU) && counted->function.size &&
          (score->culprit.is_guess || !score->culprit.function.size)) {
        score->culprit = *counted;
        score->culprit.is_guess = true;
      }
    }
}
