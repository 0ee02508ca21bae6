// How each function's self cost grows over the sizes of a profile of `quern scale`, and which will
// dominate.
#pragma once
#include "analysis/findings/findings.h"
#include "analysis/growth.h"
#include "base/json.h"
#include "query/rows.h"

typedef struct {
  Row row;
  const int64_t *costs; // By size.
  Series series;
  Growth growth;
} Scaled;

typedef struct {
  const int64_t *sizes;
  size_t size_count; // Below FEWEST_SIZES, the rest is zero.
  Scaled total;
  Scaled *functions; // The most costly at the largest size first.
  size_t function_count;
  const Scaled *dominant; // The largest in the long run. Null if nothing grows.
  double crossover; // The size from which it is half of all, or else the largest; to two digits.
  bool takes_half;
  OwnPlace caller; // Zeroed unless it is a library's function that the user's code calls.
} Scaling;

bool scaling_exists(const Profile *profile);
Scaling scaling_find(Arena *arena, const Graph *graph, const Measure *measure);

// A sentence or two.
Str scaling_verdict(Arena *arena, const Profile *profile, const Scaling *scaling);

// `exponent`, `class` and `costs`, as members of an open object.
void scaling_write_growth(Json *json, const Scaling *scaling, const Scaled *scaled);

// `sizes`, `total` and `verdict`, likewise.
void scaling_write_outline(Json *json, const Profile *profile, const Scaling *scaling);
