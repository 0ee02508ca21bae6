#include "record/sensors/gpus.h"

#include "record/clock.h"
#include "record/sensors/system_files.h"

bool gpus_open(Gpus *gpus, Error *error) {
  *gpus = (Gpus){.clients = drm_clients_new()};
  Arena *arena = &gpus->arena;
  Gpu gpu;
  for (size_t i = 0, count = nvml_open(arena, &gpus->trouble); i < count; i++) {
    NvmlDevice *device = nvml_device(arena, i, &gpu);
    if (device) {
      VEC_PUSH(&gpus->nvidia, device);
      VEC_PUSH(&gpus->all, gpu);
    }
  }
  for (char **card = system_list(arena, system_path(arena, "/sys/class/drm"), "card+([0-9])");
       *card; card++) {
    DrmDevice *device = drm_device_open(arena, *card, &gpu);
    if (device && !(gpus->nvidia.count && !strcmp(gpu.driver, "nvidia"))) {
      VEC_PUSH(&gpus->others, device);
      VEC_PUSH(&gpus->all, gpu);
    }
  }
  gpus_read(gpus);
  return gpus->all.count ||
         error_set(error, "no GPU found%s%s", gpus->trouble ? "; " : "", gpus->trouble ?: "");
}

void gpus_read(Gpus *gpus) {
  Gpu *gpu = gpus->all.items;
  VEC_EACH (each, &gpus->all)
    gpu_forget(each);
  VEC_EACH (device, &gpus->nvidia)
    nvml_read(*device, gpu++);
  int64_t now_ns = clock_now_ns();
  for (size_t i = 0; i < gpus->others.count; i++)
    drm_device_read(gpus->others.items[i], now_ns, gpu + i);
  if (gpus->others.count)
    drm_clients_read(gpus->clients, now_ns, gpu, gpus->others.count);
}

void gpus_close(Gpus *gpus) {
  if (!gpus->clients)
    return;
  nvml_close();
  drm_clients_free(gpus->clients);
  VEC_EACH (gpu, &gpus->all)
    VEC_FREE(&gpu->users);
  VEC_FREE(&gpus->all);
  VEC_FREE(&gpus->nvidia);
  VEC_FREE(&gpus->others);
  arena_free(&gpus->arena);
}
