// NVIDIA's GPUs, through its management library, which is loaded only if it is there.
#pragma once
#include "base/arena.h"
#include "record/sensors/gpu.h"

typedef struct NvmlDevice NvmlDevice;

// Returns how many devices there are. If the library is there but fails, `*trouble` says why.
size_t nvml_open(Arena *arena, const char **trouble);
void nvml_close(void);

// Names the GPU. Returns null if the device cannot be had, as in a container that was not given it.
NvmlDevice *nvml_device(Arena *arena, size_t index, Gpu *gpu);

void nvml_read(NvmlDevice *device, Gpu *gpu);
