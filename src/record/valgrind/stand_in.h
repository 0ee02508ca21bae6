// Runs a program as Valgrind would: in this very process, so that it keeps our id. The recorder
// is a detached process, which ends with the last translated one.
#pragma once
#include "record/valgrind/options.h"

// Returns only if it fails, before the program has begun.
void stand_in_exec(const ValgrindOptions *options, const char *program, Error *error);

// For every tool, before the program starts. A size of 0 leaves the limit alone.
bool stand_in_check_outputs(const ValgrindOptions *options, Error *error);
bool stand_in_set_stack_size(int64_t size, Error *error);
