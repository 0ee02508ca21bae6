// The viewer: one HTML page with its script and style inside, and no profile.
#pragma once
#include "base/str.h"

Str page_text(void);
