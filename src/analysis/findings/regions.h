// The user's costly code, instruction by instruction, in the pieces that rules judge: each loop
// less the loops within it, and each function less its loops.
#pragma once
#include "analysis/findings/rule.h"

// An instruction, or a line where the profile has no addresses.
typedef struct {
  LocationId location;
  const int64_t *values; // Over all threads.
  const Form *form;      // Null if the profile does not describe it.
} Step;

typedef struct {
  Step *items;
  size_t count;
} Steps;

typedef struct {
  FunctionId function;
  const Loop *loop; // Null for what lies outside all loops.
  Steps steps;
  double share;        // With the calls made from it.
  double instructions; // The same, in the first event.
} Region;

typedef struct Regions {
  Region *items;
  size_t count;
} Regions;

// Those that reach FINDING_LEAST_SHARE, of code that the user's compiler made.
Regions regions_hot(Inquiry *inquiry);

// All of one function, by location. None unless the user's compiler made it.
Steps regions_steps_of(Inquiry *inquiry, FunctionId function);

// Whether the user wrote it, or a small function that was inlined for the user. What lies deep
// within a container is not the user's to change.
bool step_is_users(const Inquiry *inquiry, const Step *step);

InstructionClass step_class(const Inquiry *inquiry, const Step *step);

// "the loop at list.c:12", or the function's name.
const char *region_name(Inquiry *inquiry, const Region *region);
