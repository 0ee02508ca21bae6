// The text of `perf script`: a heading for each sample, and then its call chain.
#pragma once
#include "formats/formats.h"

bool perf_script_recognize(Str head);
bool perf_script_read(Input *input, Profile *profile, Error *error);
