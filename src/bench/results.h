// What one `quern bench` measured, and on what.
#pragma once
#include "bench/statistics.h"

// The name of a command that is measured without a file.
#define LONE_BENCHMARK "command"

// The place that explains a rise. It has no function if none does.
typedef struct {
  Str function, file;
  uint32_t line;
  bool is_guess; // It rests on too few samples.
} Culprit;

typedef enum {
  OUTCOME_UNCOMPARED,
  OUTCOME_NEW, // The baseline lacks it.
  OUTCOME_SAME,
  OUTCOME_UNCLEAR,
  OUTCOME_BETTER,
  OUTCOME_WORSE,
} Outcome;

extern const char *const OUTCOME_NAMES[];

enum { MOST_KEPT_ROUNDS = 8 };

typedef struct {
  Runs runs; // The round that counts.
  Runs rounds[MOST_KEPT_ROUNDS];
  uint32_t round_count;
  // The rest come of a comparison.
  Outcome outcome;
  Runs base;
  Str limit; // Its percentage, if it has one.
  bool exceeds_limit;
  Culprit culprit;
} Score;

typedef struct {
  const char *name, *command;
  Score gauges[GAUGE_COUNT];
} Result;

// The texts are never null, but may be empty.
typedef struct {
  const char *name, *commit, *subject, *machine;
  bool has_changes; // That were not committed.
  int64_t saved_s;
  VEC(Result) benchmarks;
  VEC(Str) warnings;
  Arena arena;
} Results;

#define AUTO_RESULTS __attribute__((cleanup(results_free)))

// Notes the time, this machine, and the commit that `folder` is at.
Results results_new(const char *name, const char *folder);
void results_free(Results *results);

// Null if there is none. So may `results` be.
const Result *results_find(const Results *results, const char *benchmark);

void results_warn(Results *results, const char *format, ...) __attribute__((format(printf, 2, 3)));

// "1a2b3c4d", with "+" for changes.
Str results_short_commit(Arena *arena, const Results *results);

// "2026-03-01 14:05", in local time.
Str results_date(Arena *arena, const Results *results);
