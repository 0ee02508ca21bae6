// All that `quern diff` has found, and the same as JSON.
#pragma once
#include "base/json.h"
#include "query/diff/inlining.h"
#include "query/diff/limit.h"
#include "query/diff/unlike.h"

typedef struct {
  const Comparison *comparison;
  const CommonEvent *event; // That rows are in the order of.
  Changes functions, lines;
  Inlinings inlinings;
  const Limit *limits; // Each names a common event.
  size_t limit_count;
  Remarks warnings;
} DiffVerdict;

bool verdict_exceeds(const DiffVerdict *verdict, const Limit *limit);

void verdict_write_json(Json *json, const DiffVerdict *verdict, size_t top);
