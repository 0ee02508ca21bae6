// Reads a decimal number as a whole count of a smaller unit, exactly and whatever the locale.
#pragma once
#include "base/str.h"

#include <stdint.h>

// Takes all of `text`, such as "-12.5" or "1.25e-3", times ten to the power `decimals`. A half is
// rounded away from zero. Returns false if it is no such number, or the result passes 63 bits.
bool scaled_parse(Str text, int decimals, int64_t *value);
