// Writes a profile's self costs in the Cachegrind format: by file, function and line.
#pragma once
#include "base/error.h"
#include "model/profile.h"

#include <stdio.h>

bool cachegrind_write(const Profile *profile, FILE *stream, Error *error);
