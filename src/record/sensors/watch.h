// Reads the sensors on a thread of its own during a recording, and makes tracks of them.
#pragma once
#include "model/profile.h"

typedef struct SensorWatch SensorWatch;

// Returns null if neither is wanted; every function here accepts that. What cannot be read becomes
// a warning.
SensorWatch *sensor_watch_new(bool wants_gpu, bool wants_energy);

// Why a sensor will be missing, one text at a time; null after the last.
const char *sensor_watch_warning(const SensorWatch *watch, size_t index);

void sensor_watch_start(SensorWatch *watch);
void sensor_watch_stop(SensorWatch *watch);

// Frees the watch. `profile` may be null. Of processes, only its own get tracks.
void sensor_watch_finish(SensorWatch *watch, Profile *profile);
