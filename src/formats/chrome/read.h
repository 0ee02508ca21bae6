// Chrome's Trace Event Format, as an array of events or an object that holds one.
#pragma once
#include "formats/input.h"

bool chrome_recognize(Str head);
bool chrome_read(Input *input, Profile *profile, Error *error);
