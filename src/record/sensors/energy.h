// The whole machine's use of energy, from RAPL's counters and from batteries.
#pragma once
#include "base/arena.h"
#include "base/error.h"
#include "base/vec.h"

#include <stdint.h>

typedef struct {
  const char *name, *folder; // "package-0", "package-0 dram", "battery BAT0"
  bool is_battery;
  bool is_in_total; // Those that are do not overlap.
  double counter_uj;
  double watts; // Since the reading before; NAN if that is unknown.
} EnergySource;

typedef struct {
  VEC(EnergySource) sources;
  int64_t read_ns;
  double joules; // The total since it was opened; NAN once a part of that was unknown.
  Arena arena;
} EnergyMeter;

#define AUTO_ENERGY_METER __attribute__((cleanup(energy_close)))

// Fails, with the cause, if nothing can be read; it must be closed all the same.
bool energy_open(EnergyMeter *meter, Error *error);

// At least once a minute, or a counter may wrap twice.
void energy_read(EnergyMeter *meter);

void energy_close(EnergyMeter *meter);
