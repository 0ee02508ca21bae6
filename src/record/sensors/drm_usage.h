// What one descriptor's fdinfo says, by the kernel's "DRM client usage stats".
#pragma once
#include "base/str.h"

#include <stdint.h>

enum { MOST_ENGINES = 16, DRM_NAME_SIZE = 32 };

// NAN stands for what the driver does not give.
typedef struct {
  char name[DRM_NAME_SIZE];
  double capacity, busy_ns, cycles, total_cycles, highest_hz;
} Engine;

typedef struct {
  char driver[DRM_NAME_SIZE], bus[DRM_NAME_SIZE], client[DRM_NAME_SIZE]; // Each may be empty.
  double memory_bytes; // Resident, in all regions.
  Engine engines[MOST_ENGINES];
  size_t engine_count;
} DrmUsage;

// Returns false if it is no client's.
bool drm_usage_parse(Str text, DrmUsage *usage);

// Adds one if there is none yet. Null if there is no room.
Engine *drm_usage_engine(DrmUsage *usage, Str name);

// The share of the time that it was busy, from 0 to 1, or NAN. A counter may step back for a while,
// so `now` is raised to `before`.
double drm_engine_advance(Engine *now, const Engine *before, int64_t elapsed_ns);
