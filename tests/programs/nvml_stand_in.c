// Stands in for NVIDIA's management library: one device that knows all, and one that knows little.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { NOT_SUPPORTED = 3, INSUFFICIENT_SIZE = 7, DRIVER_NOT_LOADED = 9, MANY = 100 };

typedef struct {
  unsigned pid;
  uint64_t memory;
  unsigned instances[2];
} Process;

typedef struct {
  unsigned pid;
  uint64_t time;
  unsigned percents[4];
} Sample;

int nvmlInit_v2(void) {
  return getenv("NVML_FAILS") ? DRIVER_NOT_LOADED : 0;
}

const char *nvmlErrorString(int status) {
  return status == DRIVER_NOT_LOADED ? "Driver Not Loaded" : "Unknown Error";
}

int nvmlDeviceGetCount_v2(unsigned *count) {
  *count = 2;
  return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, uintptr_t *device) {
  *device = index + 1;
  return 0;
}

int nvmlDeviceGetName(uintptr_t device, char *name, unsigned size) {
  return snprintf(name, size, "%s", device == 1 ? "Whole" : "Sparing\033[2J") < 0;
}

int nvmlDeviceGetUtilizationRates(uintptr_t device, unsigned *rates) {
  rates[0] = 73;
  rates[1] = 20;
  return device == 1 ? 0 : NOT_SUPPORTED;
}

int nvmlDeviceGetPowerUsage(uintptr_t device, unsigned *milliwatts) {
  *milliwatts = 151500;
  return device == 1 ? 0 : NOT_SUPPORTED;
}

int nvmlDeviceGetClockInfo(uintptr_t device, int kind, unsigned *megahertz) {
  *megahertz = kind == 0 ? 1410 : kind == 2 ? 5001 : 1;
  return device == 1 ? 0 : NOT_SUPPORTED;
}

// The version, the total, what is reserved, what is free and what is used.
int nvmlDeviceGetMemoryInfo_v2(uintptr_t device, uint64_t *memory) {
  if (device != 1 || (uint32_t)memory[0] != 0x02000028)
    return NOT_SUPPORTED;
  memory[1] = 8000;
  memory[2] = 500;
  memory[3] = 4500;
  memory[4] = 3000;
  return 0;
}

// The first has more processes than fit at the first try. Each uses as many bytes as its id.
int nvmlDeviceGetComputeRunningProcesses_v3(uintptr_t device, unsigned *count, Process *all) {
  unsigned room = *count;
  *count = device == 1 ? MANY : 1;
  for (unsigned i = 0; i < *count && i < room; i++)
    all[i] = (Process){.pid = 500 + i, device == 1 ? 500 + i : UINT64_MAX};
  return room < *count ? INSUFFICIENT_SIZE : 0;
}

int nvmlDeviceGetGraphicsRunningProcesses_v3(uintptr_t device, unsigned *count, Process *all) {
  *count = device == 1;
  *all = (Process){.pid = 500, 500};
  return 0;
}

int nvmlDeviceGetProcessUtilization(uintptr_t device, Sample *all, unsigned *count, uint64_t seen) {
  *count = 2;
  all[0] = (Sample){500, seen + 1, {60}};
  all[1] = (Sample){500, seen + 2, {70}};
  return device == 1 ? 0 : NOT_SUPPORTED;
}
