// Folded stacks: "main;parse;lex 42" on each line.
#pragma once
#include "formats/formats.h"

// Much text could pass for this format, so it is asked last.
bool folded_recognize(Str head);

bool folded_read(Input *input, Profile *profile, Error *error);
