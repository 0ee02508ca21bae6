// The events of -e, by the names that perf has made usual.
#pragma once
#include "base/error.h"
#include "record/sample/settings.h"

// "cycles", "L1-dcache-load-misses", "page-faults" or a raw "r01c2", each with ":u" or ":k" if only
// the program or only the kernel is to count. The event keeps `name`.
bool event_names_parse(const char *name, SampledEvent *event, Error *error);

// Whether it only ever happens in the kernel.
bool event_needs_kernel(const SampledEvent *event);
