// Tries each thing that the recorders need or can use.
#pragma once
#include "base/vec.h"
#include "record/sample/permissions.h"

typedef struct {
  const char *name;
  bool is_allowed;
  Obstacle remark; // If it is allowed, a detail.
} Check;

typedef VEC(Check) Checks;

Checks checkup_run(Arena *arena);
