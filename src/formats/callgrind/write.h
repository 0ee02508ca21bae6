// Writes a validated profile in the Callgrind format, as one part, because
// callgrind_annotate reads no more. Sources and machine code are left out.
#pragma once
#include "base/error.h"
#include "model/profile.h"

#include <stdio.h>

bool callgrind_write(const Profile *profile, FILE *stream, Error *error);
