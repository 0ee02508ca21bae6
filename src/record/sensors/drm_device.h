// A GPU of the kernel's own drivers, through sysfs and hwmon.
#pragma once
#include "base/arena.h"
#include "record/sensors/gpu.h"

#include <stdint.h>

typedef struct DrmDevice DrmDevice;

// `card` is a folder such as /sys/class/drm/card0. Names the GPU, or returns null for a device that
// only shows a picture.
DrmDevice *drm_device_open(Arena *arena, const char *card, Gpu *gpu);

void drm_device_read(DrmDevice *device, int64_t now_ns, Gpu *gpu);
