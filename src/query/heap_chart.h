// One part's heap over time, divided into bands by those who hold the most.
#pragma once
#include "query/scope.h"

enum { MOST_BANDS = 7 };

// Whose a block is.
typedef enum {
  HOLDER_OWN,       // The function of its site.
  HOLDER_ALLOCATOR, // The function that allocated it, whose self cost it is.
  HOLDER_SITE,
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

// A HeapSite's index for HOLDER_SITE, and otherwise a function.
typedef uint32_t HolderId;

typedef struct {
  PartId part;
  HolderKind kind;
  const Moment *moments;
  const Division *divisions; // By moment.
  size_t count, peak;
  HolderId bands[MOST_BANDS]; // The largest at the peak first.
  size_t band_count;
} HeapChart;

typedef struct {
  HeapChart *items; // The highest peak first.
  size_t count;
} HeapCharts;

// A chart for each of the `most` parts with the highest peaks. `marked` may be null.
HeapCharts heap_charts(Arena *arena, const Graph *graph, HolderKind kind, const Scope *marked,
                       size_t most);

Row heap_holder_row(const Graph *graph, HolderKind kind, HolderId holder);

typedef struct {
  int64_t bytes;
  HolderId holder;
} Held;

typedef struct {
  Held *items; // The most first.
  size_t count;
} HeldList;

// All that the profile lists of one of a chart's moments.
HeldList heap_chart_held(Arena *arena, const Graph *graph, const HeapChart *chart, size_t at);

// How many parts have a heap over time.
size_t heap_chart_count(const Profile *profile);
