// Copies source files into a profile, so that it annotates after they are gone.
#pragma once
#include "model/profile.h"

// Adds each readable source file that a function, location or inlined call names.
void sources_embed(Profile *profile);
