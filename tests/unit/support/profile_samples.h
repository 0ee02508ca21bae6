// Profiles that are built in memory.
#pragma once
#include "model/profile.h"

// Sets every column of format version 1. tests/files/version-1.quern holds it: never change it.
Profile *profile_samples_version_1(void);

// A valid profile with awkward names and numbers, and about `size` rows a table.
Profile *profile_samples_random(uint32_t seed, int size);
