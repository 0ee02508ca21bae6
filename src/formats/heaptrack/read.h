// heaptrack's files, versions 0 to 3: a letter and its fields on each line. Raw ones are known, but
// refused with the command that interprets them.
#pragma once
#include "formats/formats.h"

bool heaptrack_recognize(Str head);
bool heaptrack_read(Input *input, Profile *profile, Error *error);
