// Finds the processes that use the kernel's GPU drivers, and what they use.
#pragma once
#include "record/sensors/gpu.h"

#include <stdint.h>

typedef struct DrmClients DrmClients;

DrmClients *drm_clients_new(void);
void drm_clients_free(DrmClients *clients);

// Gives the GPUs their users, and a figure for being busy if they have none of their own.
void drm_clients_read(DrmClients *clients, int64_t now_ns, Gpu *gpus, size_t gpu_count);
