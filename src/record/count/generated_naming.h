// Moves a process's generated code into the run's tally, under the names that its runtime gave.
//
// Each instruction goes to the named range that holds it, whichever address was called to get
// there. A call within one range is recursive, and a jump into another is a call. The
// translator kept no frame for such a jump, so its inclusive cost is estimated: what ran in
// that range and was called from it, shared among the jumps by their counts.
#pragma once
#include "record/count/generated.h"
#include "record/count/generated_rows.h"

void generated_name(Generated *generated, GeneratedRows *rows, Tally *tally);
