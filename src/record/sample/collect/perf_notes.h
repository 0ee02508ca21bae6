// Follows threads by the records of perf events, and looks at those that have begun to wait.
#pragma once
#include "record/sample/collect/perf_events.h"
#include "record/sample/collect/roster.h"

void perf_notes_drain(Roster *roster, PerfEvents *events, int64_t until_ns);
void perf_notes_look(Roster *roster);
