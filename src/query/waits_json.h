// Off-CPU time and locks as JSON, for a profile that has them.
#pragma once
#include "analysis/graph.h"
#include "base/json.h"

// Writes the members "elapsed_ns", "off_cpu", "waits" and "locks". The lists keep to `top` rows.
void waits_json_write(Json *json, const Graph *graph, size_t top);
