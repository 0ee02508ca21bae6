// Samples running threads by stopping each for a moment with ptrace. A stop that meets a system
// call can end it early, so this is done only on request.
#pragma once
#include "record/sample/collect/roster.h"

// After a round of polling. `child` is the process whose end is another thread's to collect.
void stops_round(Roster *roster, pid_t child);
