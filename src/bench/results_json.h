// Results as JSON, which is both what --json prints and what a baseline keeps.
#pragma once
#include "base/json.h"
#include "bench/results.h"

// The members of an object that is open.
void results_write_json(Json *json, const Results *results);

// Reads the figures, and not a comparison. Start from zeroed results. `text` ends with a NUL.
bool results_read_json(Results *results, const char *text, Error *error);
