// The target of every reader: a file is refused, or gives a sound profile that can be put to use.
#pragma once
#include "harness.h"

void fuzz_profile(const Target *target, Str data);
