#include "record/sensors/gpu.h"

#include <math.h>

const GpuMetricName GPU_METRICS[GPU_METRIC_COUNT] = {
    {"utilisation_percent", "busy", "%"},
    {"memory_used_bytes", "memory", "bytes"},
    {"memory_total_bytes", "all memory", "bytes"},
    {"clock_mhz", "clock", "MHz"},
    {"memory_clock_mhz", "memory clock", "MHz"},
    {"temperature_celsius", "temperature", "°C"},
    {"power_watts", "power", "W"},
};

void gpu_forget(Gpu *gpu) {
  for (GpuMetric metric = 0; metric < GPU_METRIC_COUNT; metric++)
    gpu->values[metric] = NAN;
  gpu->is_busy_partial = false;
  gpu->users.count = 0;
}

GpuUser *gpu_user(Gpu *gpu, pid_t process) {
  VEC_EACH (user, &gpu->users)
    if (user->process == process)
      return user;
  size_t index = VEC_PUSH(&gpu->users, (GpuUser){process, .values = {NAN, NAN}});
  return &gpu->users.items[index];
}
