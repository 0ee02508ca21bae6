// Finds the function and line behind each regression, from the profiles of both runs.
#pragma once
#include "bench/results.h"

// The two are folders of profiles.
void bench_find_culprits(Results *results, const char *base, const char *new);
