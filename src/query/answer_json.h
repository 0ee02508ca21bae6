// Answers as JSON. Each function writes one member of an object that is already open.
#pragma once
#include "base/json.h"
#include "query/annotation.h"
#include "query/breakdown.h"
#include "query/call_paths.h"
#include "query/listing.h"
#include "query/loop_marks.h"

void answer_events(Json *json, const Graph *graph);
void answer_warnings(Json *json, const Graph *graph);

// The key follows from the breakdown: "functions", "inlined", "lines" and so on.
void answer_rows(Json *json, const Graph *graph, Breakdown breakdown, RowList rows);

// Just one, as a value.
void answer_row(Json *json, const Graph *graph, Breakdown breakdown, const Row *row);

void answer_calls(Json *json, const Graph *graph, const char *key, RowList rows);

void answer_tree(Json *json, const Graph *graph, const CallPaths *paths);

// These two write the `top` most costly in `event`, by inclusive cost.
void answer_lines(Json *json, const Graph *graph, Annotation annotation, EventId event, size_t top);
void answer_instructions(Json *json, const Graph *graph, Listing listing, RowList loops,
                         const LoopMarks *marks, EventId event, size_t top);
