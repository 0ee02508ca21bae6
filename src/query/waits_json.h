// Off-CPU time and locks as JSON, for a profile that has them.
#pragma once
#include "analysis/graph.h"
#include "base/json.h"
#include "query/rows.h"

// Writes the members "elapsed_ns", "off_cpu", "waits" and "locks". "waits" keeps to `top` rows.
void waits_json_write(Json *json, const Graph *graph, size_t top, const Paging *lock_paging);
