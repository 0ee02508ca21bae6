// All the machine's GPUs. Rates are of the time since the reading before.
#pragma once
#include "base/error.h"
#include "record/sensors/drm_clients.h"
#include "record/sensors/drm_device.h"
#include "record/sensors/nvml.h"

typedef struct {
  VEC(Gpu) all; // NVIDIA's come first, in their library's order.
  VEC(NvmlDevice *) nvidia;
  VEC(DrmDevice *) others;
  DrmClients *clients;
  const char *trouble; // Null, or why some may be missing.
  Arena arena;
} Gpus;

#define AUTO_GPUS __attribute__((cleanup(gpus_close)))

// Takes a first reading. Fails if there is no GPU; they must be closed all the same.
bool gpus_open(Gpus *gpus, Error *error);
void gpus_read(Gpus *gpus);
void gpus_close(Gpus *gpus);
