// The built parts of the viewer, which the program embeds.
#pragma once
#include "base/str.h"

// One HTML page with its script and style inside, and no profile.
Str page_text(void);

// The WebAssembly module that answers the page where there is no server.
Str page_analysis(void);
