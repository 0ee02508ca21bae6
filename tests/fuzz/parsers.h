// The targets of the input layer, and of the parsers of formulas and names.
#pragma once
#include "harness.h"

void fuzz_input(const Target *target, Str data);
void fuzz_formula(const Target *target, Str data);
void fuzz_names(const Target *target, Str data);
void fuzz_suppressions(const Target *target, Str data);
void fuzz_bench(const Target *target, Str data);
