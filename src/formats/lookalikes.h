// Files that users take for one of our formats, and the way from each to one that we read.
#pragma once
#include "base/str.h"

// Says what the file that begins with `head` is and what to do, or returns null.
const char *lookalike_advice(Str head);
