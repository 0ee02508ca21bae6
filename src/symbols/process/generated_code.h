// Names the code that a program wrote as it ran, from its perf map.
#pragma once
#include "symbols/process/place_rows.h"
#include "symbols/process/range_tree.h"

#include <time.h>

typedef struct ProcessMap ProcessMap;
typedef struct UnnamedPlace UnnamedPlace;

// Set `rows` and zero the rest.
typedef struct {
  PlaceRows *rows;
  bool is_live; // Maps are still being written, so locations get their functions at the end.
  struct timespec since;
  Map by_process;
  VEC(ProcessMap) maps;
  VEC(Str) names;
  VEC(UnnamedPlace) unnamed;
  RangeForest forest;
} GeneratedCode;

void generated_code_free(GeneratedCode *code);

void generated_code_set_inner_id(GeneratedCode *code, uint32_t process, uint32_t inner_id);

// `creator` made the mapping. It differs from `process` after a fork.
LocationId generated_code_locate(GeneratedCode *code, uint32_t process, uint32_t creator,
                                 uint64_t address);

void generated_code_finish(GeneratedCode *code);
