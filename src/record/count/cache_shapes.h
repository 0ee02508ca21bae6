// The sizes of the simulated caches: as the user gives them, or as this processor has them.
#pragma once
#include "base/error.h"
#include "translator/protocol.h"

extern const char *const CACHE_NAMES[CACHE_COUNT];

// Each text is "SIZE,WAYS,LINE", or null for this processor's, which in a repeatable run is not the
// real one. The error names the option.
bool cache_shapes_choose(char *const texts[CACHE_COUNT], Settings *settings, Error *error);
