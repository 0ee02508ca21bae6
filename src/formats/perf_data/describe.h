// Tells in a profile where and how it was recorded.
#pragma once
#include "formats/perf_data/recording.h"

// Sets the creator and the date, the parts' descriptions, and the command that perf started.
void perf_data_describe(const Recording *recording, Profile *profile);
