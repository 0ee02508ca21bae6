// The patterns by which a pprof file asks for frames to be dropped, such as an allocator's own.
#pragma once
#include "model/profile.h"

#include <glib.h>

// Zeroed, it drops nothing.
typedef struct {
  GRegex *drop, *keep;
} Dropping;

// Warns of a pattern that cannot be used, and then drops nothing.
Dropping dropping_new(Profile *profile, Str drop, Str keep);
void dropping_free(Dropping *dropping);

bool dropping_matches(const Dropping *dropping, Str function);
