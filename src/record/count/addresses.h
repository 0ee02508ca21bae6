// Finds locations by address in a profile that the recorder has just written, where each
// function's are together and in order.
#pragma once
#include "model/profile.h"

typedef struct {
  const Profile *profile;
  LocationId *starts, *ends; // By function.
} Addresses;

Addresses addresses_new(Arena *arena, const Profile *profile);

// Returns LOCATION_UNKNOWN for an instruction that never ran.
LocationId addresses_find(const Addresses *addresses, FunctionId function, uint64_t address);
