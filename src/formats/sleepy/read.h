// Very Sleepy's captures: a zip archive of text files, of which the call stacks hold the costs.
#pragma once
#include "formats/input.h"

bool sleepy_recognize(Str head);
bool sleepy_read(Input *input, Profile *profile, Error *error);
