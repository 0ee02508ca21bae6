// The XML of OProfile's `opreport --xml`, with any of its options.
#pragma once
#include "formats/input.h"

bool oprofile_recognize(Str head);
bool oprofile_read(Input *input, Profile *profile, Error *error);
