// The costs and jumps of one function, instruction by instruction, whether or not the graph was
// made from an outline.
#pragma once
#include "analysis/graph.h"

typedef struct {
  LocationId location;
  const int64_t *values;
} PlacedCost;

typedef VEC(PlacedCost) PlacedCosts;
typedef VEC(const Jump *) JumpRows;

// Both append. A location may come several times.
void function_rows_costs(const Graph *graph, FunctionId function, PlacedCosts *costs);
void function_rows_jumps(const Graph *graph, FunctionId function, JumpRows *jumps);
