// The benchmarks that a user's file describes. docs/comparing.md has its form.
#pragma once
#include "base/vec.h"
#include "bench/gauges.h"
#include "formats/input.h"
#include "query/diff/limit.h"

#define SUITE_FILE "quern-bench.ini"

typedef struct {
  const char *name, *command;
  char *const *words;                  // Of the command, if it came in words already.
  const char *input, *setup, *prepare; // Each may be null.
  GaugeSet gauges;                     // Those that have limits are among them.
  Limit limits[GAUGE_COUNT];           // One without a name is none.
  int64_t timeout_ns;
  uint32_t runs; // 0 to choose by how long they take.
  uint32_t warmup;
} Benchmark;

typedef struct {
  const char *folder; // Commands run there, and the baselines are kept there.
  const char *setup;  // Runs once before all; may be null.
  VEC(Benchmark) benchmarks;
  Arena arena;
} Suite;

#define AUTO_SUITE __attribute__((cleanup(suite_free)))

extern const char SUITE_TEMPLATE[];

Benchmark benchmark_new(const char *name);

// Sets one key, as the file would. `value` must last, and end with a NUL.
bool benchmark_set(Benchmark *benchmark, Str key, Str value, Error *error);

// After all keys are set.
void benchmark_complete(Benchmark *benchmark);

// The nearest file in this folder or above it, for g_free(); or null.
char *suite_find(void);

// Leaves `folder` alone.
bool suite_read(Suite *suite, Input *input, Error *error);

void suite_free(Suite *suite);
