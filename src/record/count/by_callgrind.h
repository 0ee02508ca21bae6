// Counting where there is no translator: runs the installed Callgrind, and reads its files.
#pragma once
#include "record/count/count.h"

// Refuses the options that need the translator.
bool by_callgrind_check(const CountOptions *options, Error *error);

// As count_run().
Profile *by_callgrind_run(const CountOptions *options, CountOutcome *outcome, Error *error);
