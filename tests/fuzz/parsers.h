// The targets of the parsers that yield no profile.
#pragma once
#include "harness.h"

void fuzz_input(const Target *target, Str data);
void fuzz_formula(const Target *target, Str data);
void fuzz_names(const Target *target, Str data);
void fuzz_perf_map(const Target *target, Str data);
void fuzz_jitdump(const Target *target, Str data);
