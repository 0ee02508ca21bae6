// Names the code that a program wrote as it ran, from its perf map.
#pragma once
#include "symbols/process/place_rows.h"
#include "symbols/process/range_tree.h"

// Set `rows` and zero the rest.
typedef struct {
  PlaceRows *rows;
  Map by_process;
  VEC(RangeTree) maps; // Their values are indices of `names`.
  VEC(Str) names;
  RangeForest forest;
} GeneratedCode;

void generated_code_free(GeneratedCode *code);

// `creator` made the mapping. It differs from `process` after a fork.
LocationId generated_code_locate(GeneratedCode *code, uint32_t process, uint32_t creator,
                                 uint64_t address);
