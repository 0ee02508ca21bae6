// Chooses how to sample.
#pragma once
#include "record/sample/collect/collector.h"

// Why a better way was not taken. Each is empty if it was.
typedef struct {
  Error no_perf, no_agent;
} Detours;

// Settles the route, and opens its perf events and its agent's link for the collector. `thread` is
// as for perf_events_open.
bool route_open(SampleSettings *settings, pid_t thread, Collector *collector, Detours *detours,
                Error *error);
