// The profile's series of phases: how long a loop ran, or what a call that led to it cost, in the
// course of the run.
#pragma once
#include "analysis/findings/rule.h"

typedef struct {
  const Phase *phases;
  size_t count;
  LocationId location;
  FunctionId callee; // FUNCTION_UNKNOWN if the series is of the loop itself.
  const Loop *scan;
  uint32_t traits; // The SCAN_ flags.
  double times, amount;
  bool has_same_data, has_other_data; // Neither, where too little was seen.
  // Of the loop, or of all calls from the site to the callee: in other threads too.
  double share, all_times;
} Series;

typedef struct {
  const Series *items;
  size_t count;
} SeriesList;

// Those whose share could make a finding, and is mostly their scan's.
SeriesList series_find(Inquiry *inquiry);

// The call, or an instruction on the loop's own line.
LocationId series_place(Inquiry *inquiry, const Series *series);

// " Most of that is for the call at list.c:12.", or nothing.
const char *series_caller_sentence(Inquiry *inquiry, SeriesList list, const Series *series);

bool series_is_own(Inquiry *inquiry, const Series *series);
