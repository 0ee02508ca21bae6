// Takes functions out of a finished profile. Their cost becomes that of the calls that led to
// them, and what they called is called from there.
#pragma once
#include "model/profile.h"

// `patterns` ends in null, or is null.
void skip_functions(Profile *profile, char *const *patterns);
