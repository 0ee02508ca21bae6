// Turns a trace's spans into stacks. At each moment a lane's stack is its open spans, in the order
// in which they began, so time that spans share counts once even where they do not nest.
#pragma once
#include "formats/chrome/trace.h"

bool nesting_run(Trace *trace, EventId event, Error *error);
