// One part's heap over time, divided into bands by the functions that hold the most.
#pragma once
#include "query/scope.h"

enum { MOST_BANDS = 7 };

// Whose a block is.
typedef enum {
  HOLDER_OWN,       // The user's innermost function on its stack, or failing that:
  HOLDER_ALLOCATOR, // The function that allocated it, whose self cost it is.
  HOLDER_COUNT,
} HolderKind;

extern const char *const HOLDER_NAMES[HOLDER_COUNT];
extern const char *const HEAP_CLOCK_NAMES[HEAP_CLOCK_COUNT];

// A moment's bytes. Those of one that is not detailed are estimated from its neighbours' shares.
typedef struct {
  int64_t bands[MOST_BANDS];
  int64_t rest;
  int64_t marked; // What the listed stacks hold in or under the scope that was asked for.
} Division;

typedef struct {
  PartId part;
  const Moment *moments;
  const Division *divisions; // By moment.
  size_t count, peak;
  FunctionId bands[MOST_BANDS]; // The largest at the peak first.
  size_t band_count;
} HeapChart;

typedef struct {
  HeapChart *items; // The highest peak first.
  size_t count;
} HeapCharts;

// A chart for each of the `most` parts with the highest peaks. `marked` may be null.
HeapCharts heap_charts(Arena *arena, const Profile *profile, HolderKind holder, const Scope *marked,
                       size_t most);

// How many parts have a heap over time.
size_t heap_chart_count(const Profile *profile);
