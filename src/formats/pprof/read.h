// Reads pprof's protocol buffer, profile.proto.
#pragma once
#include "formats/input.h"

bool pprof_recognize(Str head);
bool pprof_read(Input *input, Profile *profile, Error *error);
