// What is known of a GPU at one moment, whichever back end read it. NAN stands for unknown.
#pragma once
#include "base/vec.h"

#include <stdbool.h>
#include <sys/types.h>

typedef enum {
  GPU_BUSY,
  GPU_MEMORY_USED,
  GPU_MEMORY_TOTAL,
  GPU_CLOCK,
  GPU_MEMORY_CLOCK,
  GPU_TEMPERATURE,
  GPU_POWER,
  GPU_METRIC_COUNT,
} GpuMetric;

// A process has only the first two.
enum { GPU_USER_METRIC_COUNT = GPU_MEMORY_USED + 1 };

typedef struct {
  const char *key, *title, *unit;
} GpuMetricName;

extern const GpuMetricName GPU_METRICS[GPU_METRIC_COUNT];

typedef struct {
  pid_t process;
  bool is_foreign; // Its id is of another namespace, so it is not ours of that id.
  double values[GPU_USER_METRIC_COUNT];
} GpuUser;

typedef struct {
  const char *name, *driver, *bus; // Never null.
  double values[GPU_METRIC_COUNT];
  bool counts_clients;  // Its driver has told how busy a client was.
  bool is_busy_partial; // It was added up from processes, of which some may be out of sight.
  VEC(GpuUser) users;
} Gpu;

// Makes all unknown, and drops the users.
void gpu_forget(Gpu *gpu);

// Adds one if there is none yet. The pointer holds until the next call.
GpuUser *gpu_user(Gpu *gpu, pid_t process);
