// What JSON says of samples and counters. Each function writes members of an object that is already
// open, and none where the profile has nothing to say.
#pragma once
#include "analysis/graph.h"
#include "base/json.h"
#include "query/counter_rates.h"

// For a row, whose `self` may be null: "uncertainty", and "rates".
void sampled_json_write_errors(Json *json, const Graph *graph, const int64_t *self,
                               const int64_t *inclusive);
void sampled_json_write_rates(Json *json, Rates rates, const int64_t *self,
                              const int64_t *inclusive);

// For the whole profile: "method", "processors" and "rates".
void sampled_json_write_totals(Json *json, const Graph *graph);
