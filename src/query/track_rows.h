// Each track in a few figures, and the same as JSON.
#pragma once
#include "analysis/view.h"
#include "base/json.h"

typedef struct {
  Str name, series, unit;
  double mean, highest; // The mean is over time.
  double joules;        // NAN unless it is in watts.
} TrackRow;

typedef VEC(TrackRow) TrackRows;

// Of those that have points in view.
TrackRows track_rows(const View *view);

// The member `tracks`, if there are any.
void track_rows_write(Json *json, const View *view);

// A level to a thousandth, or null for NAN.
void track_write_level(Json *json, double level);
