// A bound on how far a figure may rise, as users write it: "Ir=2.5%".
#pragma once
#include "base/error.h"
#include "base/str.h"

#include <stdint.h>

typedef struct {
  Str name, percent;  // As they were written; the second without its sign.
  int64_t millionths; // Of a percent.
} Limit;

bool limit_parse(Str text, Limit *limit, Error *error);

// Exactly. A rise from nothing passes any limit.
bool limit_is_exceeded(const Limit *limit, int64_t base, int64_t new);
