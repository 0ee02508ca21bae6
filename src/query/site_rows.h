// The allocation sites of a heap profile as rows, and their blocks in words.
#pragma once
#include "analysis/heap_sites.h"
#include "query/rows.h"

// Those that a table of sites shows side by side.
enum { SITE_EVENT_COUNT = 3 };
extern const char *const SITE_EVENTS[SITE_EVENT_COUNT];

// It has the line's function for a name. Its self and inclusive costs are the same.
Row site_row(const Graph *graph, const HeapSite *site);

// There are none unless the profile is of the heap.
RowList site_rows(Arena *arena, const Graph *graph);

// The mean size. Empty if sizes are not known.
Str site_size_text(Arena *arena, const HeapSite *site);

// "to the end" if most are leaked; else the mean, "~120 ms"; or where that is too short to time,
// what most do not pass: "temporary" or "9-64 allocs".
Str site_life_text(Arena *arena, const BlockTally *tally);

// Numbers by which those two texts are put in order.
int64_t site_mean_size(const HeapSite *site);
int64_t site_life_rank(const Profile *profile, const HeapSite *site);
