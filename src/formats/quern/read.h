// Reads a .quern file of any version so far.
#pragma once
#include "formats/input.h"

// Also true of a signature that is cut short or has one wrong byte, so that the error can
// say what is wrong with the file.
bool quern_recognize(Str head);

bool quern_read(Input *input, Profile *profile, Error *error);
