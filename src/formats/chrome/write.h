// Writes the first event as a Chrome trace: at real times where the profile has them, and otherwise
// as a flame graph for each thread.
#pragma once
#include "base/error.h"
#include "formats/losses.h"

#include <stdio.h>

bool chrome_write(const Profile *profile, FILE *stream, Error *error);
Contents chrome_cannot_hold(const Profile *profile);
Str chrome_remark(Arena *arena, const Profile *profile);
