// What a heap profile adds to `report --json`. Each writes members of an object that is open.
#pragma once
#include "analysis/graph.h"
#include "analysis/heap_sites.h"
#include "base/json.h"

// `heap` and the blocks of the whole run; or nothing, for another kind of profile.
void heap_json_write(Json *json, const Graph *graph);

// A site's blocks.
void heap_json_write_site(Json *json, const Graph *graph, const HeapSite *site);
