// The figures with which Callgrind's and Cachegrind's logs end, laid out as scripts expect them.
#pragma once
#include "model/profile.h"
#include "record/valgrind/options.h"

// Returns lines for g_free(). `totals` has a value for each of the profile's events.
char *valgrind_summary(Tool tool, const Profile *profile, const int64_t *totals);
