// The targets of the input layer, and of the parsers of small texts and of what programs send.
#pragma once
#include "harness.h"

void fuzz_input(const Target *target, Str data);
void fuzz_formula(const Target *target, Str data);
void fuzz_names(const Target *target, Str data);
void fuzz_suppressions(const Target *target, Str data);
void fuzz_bench(const Target *target, Str data);
void fuzz_fdinfo(const Target *target, Str data);
void fuzz_qml_protocol(const Target *target, Str data);
