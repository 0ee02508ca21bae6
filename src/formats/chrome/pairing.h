// Joins each B event with its E event.
#pragma once
#include "formats/chrome/trace.h"

// Turns all of the trace's marks into spans. An E ends the innermost open span of its name, or
// without a name the innermost of all. What stays open ends with its lane.
bool pairing_run(Trace *trace, Error *error);
