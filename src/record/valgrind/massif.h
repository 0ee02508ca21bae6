// Stands in for Massif, with the heap recorder. The program is our child.
#pragma once
#include "record/heap/heap.h"
#include "record/valgrind/options.h"

// Returns false if the program did not run. Later problems go to the log.
bool massif_run(const ValgrindOptions *options, const char *program, HeapOutcome *outcome,
                Error *error);
