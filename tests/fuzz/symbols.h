// The targets of what a reader consults to name addresses.
#pragma once
#include "harness.h"

void fuzz_elf(const Target *target, Str data);
void fuzz_kallsyms(const Target *target, Str data);
void fuzz_perf_map(const Target *target, Str data);
void fuzz_jitdump(const Target *target, Str data);
