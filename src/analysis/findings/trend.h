// Finds the stretch of a series in which its mean rises or falls in a straight line, so that the
// total follows the square of the count. Steps and doublings are no such line.
#pragma once
#include "analysis/findings/series.h"

typedef struct {
  double early, late; // The means at the stretch's two ends.
  double times;       // Within it.
  double rest_mean;   // Of all the other times, or 0 if they are too few to speak of.
  double fraction;    // Of the series' amount that it explains.
} Trend;

bool trend_find(const Series *series, Trend *trend);

// "Over 5,000 runs, this loop's mean length grew from 12 to 2,400 iterations."
const char *trend_sentence(Inquiry *inquiry, const Series *series, const Trend *trend);
