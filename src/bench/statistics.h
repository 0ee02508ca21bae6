// A figure from repeated runs, and whether two of them differ.
//
// Whatever else a machine does only ever adds time, and in bursts. So runs are dealt in turn into a
// few series, and the figure is the mean of each series' least. The intervals are Student's, at
// 99%.
// A spell can outlast all the runs, as when a core's twin is busy. The *pace* shows that: the time
// of a fixed task that is done after each run, on the same processor.
#pragma once
#include "bench/gauges.h"
#include "query/diff/comparison.h"

enum { MOST_SERIES = 5 };

typedef struct {
  int64_t least[MOST_SERIES];
  uint32_t runs; // 0 if it was not measured.
  int64_t pace_ns;
  int64_t busy_ns; // How much of the figure may follow the pace. Both are 0 but for times.
} Runs;

void runs_add(Runs *runs, int64_t value);

static inline uint32_t runs_series(const Runs *runs) {
  return runs->runs < MOST_SERIES ? runs->runs : MOST_SERIES;
}

int64_t runs_value(const Runs *runs);

// Half the width of its interval. It is 0 where all runs agree.
int64_t runs_error(const Runs *runs);

// How far the other pace alone may have moved the figure, with its sign.
double runs_drift(const Runs *base, const Runs *new);

// The larger of Welch's interval and the gauge's floor.
double runs_scatter(const Gauge *gauge, const Runs *base, const Runs *new);

// Its noise is the scatter, and the drift if that goes the same way.
Difference runs_compare(const Gauge *gauge, const Runs *base, const Runs *new);
