// Figures of a joined profile, whose rows of values hold the new costs and then the base's. A
// query's measures read the first half, so they give the base's figure from the second.
#pragma once
#include "api/query.h"

// The profile as far as its measures go: all of it, unless it is joined.
Profile sides_first_half(const Query *query);

// These give `measure` itself unless the profile is joined, or for a ratio.
const Measure *sides_change(const Query *query, const Measure *measure);
const Measure *sides_together(const Query *query, const Measure *measure);

const int64_t *sides_base_values(const Query *query, const int64_t *values);

// Whether sampling alone may explain the change.
bool sides_is_noise(const Query *query, const Measure *measure, const int64_t *values);
