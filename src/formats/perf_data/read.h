// Reads what `perf record` writes, to a file, a pipe or a folder.
#pragma once
#include "formats/input.h"

bool perf_data_recognize(Str head);
bool perf_data_read(Input *input, Profile *profile, Error *error);
