// An event enters a profile with its first sample, so that idle ones stay out. Which comes first
// is chance, and two runs of one command should have the same columns.
#pragma once
#include "formats/perf_data/kernel/counters.h"

// Sorts the events of a finished profile as their counters were opened, after `samples`.
void event_order_follow_counters(Profile *profile, const Counters *counters);
