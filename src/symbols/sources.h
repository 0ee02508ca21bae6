// Copies source files into a profile, so that it annotates after they are gone.
#pragma once
#include "model/profile.h"

// In bytes. A larger file, and those past the total, are left out with a warning.
enum { SOURCE_SIZE_LIMIT = 16 * 1024 * 1024, SOURCES_TOTAL_LIMIT = 256 * 1024 * 1024 };

// Adds each readable source file that a function, location or inlined call names.
void sources_embed(Profile *profile);
