// Writes pprof's protocol buffer, gzipped. Without stacks, self costs lie on estimated paths.
#pragma once
#include "base/error.h"
#include "formats/losses.h"

#include <stdio.h>

bool pprof_write(const Profile *profile, FILE *stream, Error *error);

// What this profile has, but not along its stacks.
Contents pprof_cannot_hold(const Profile *profile);
