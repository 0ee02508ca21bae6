// What sensors read, for people: the GPUs now, and the tracks of a recording.
#pragma once
#include "analysis/view.h"
#include "record/sensors/gpu.h"
#include "terminal/terminal.h"

// Returns the name of a process, or nothing.
typedef Str UserNamer(Arena *arena, const GpuUser *user);

void sensor_print_gpus(Terminal *terminal, const Gpu *gpus, size_t count, UserNamer *name_of);

// Nothing unless the profile is our sampler's.
void sensor_print_tracks(Terminal *terminal, const View *view);
