// Cache and branch simulation. A block runs as it would without, but for storing the registers
// that its addresses depend on just before it overwrites them. All that it did is simulated at
// once when it is left:
//
//   probes     lists, when a block is translated, what there is to simulate in it
//   shortcut   writes the code at each exit, which settles the case that everything hits
//   prediction writes the predictor's part of it, which never needs C
//   miss       settles the usual miss, in C
//   replay     does the rest, and any block that a signal cuts short
#pragma once
#include "translator/simulation/caches.h"
#include "translator/simulation/predictor.h"
#include "translator/x86/encode.h"

// The values that addresses are made of: the general registers when a block is left, then these.
enum { VALUE_ZERO = NO_REGISTER, VALUE_FS_BASE, VALUE_GS_BASE, FIRST_CAPTURE, VALUE_COUNT = 1024 };

enum { LEVEL_I1, LEVEL_D1, LEVEL_COUNT };

// A thread's own part, at AREA_SIMULATION_START.
typedef struct {
  uint64_t values[VALUE_COUNT];
  uint64_t clock; // Later than any line's time, whenever a block begins.
  Predictor predictor;
  _Alignas(CACHE_LINE) FirstLevel levels[LEVEL_COUNT];
} Simulator;

#define SIMULATOR_OFFSET(name) (AREA_SIMULATION_START + offsetof(Simulator, name))

// The process's part.
typedef struct {
  bool has_caches, has_branches, counts_modify_as_write;
  bool is_left_out; // Of translations, while nothing is collected.
  Geometry levels[LEVEL_COUNT], last;
  uint64_t *last_lines;
} Simulation;

extern Simulation simulation;

void simulation_init(const Settings *settings);

// No thread may be in translated code that uses them.
void simulation_empty_first_levels(ThreadArea *area);
void simulation_empty_last_level(void);

static inline bool simulation_is_on(void) {
  return (simulation.has_caches || simulation.has_branches) && !simulation.is_left_out;
}

static inline Simulator *simulator_of(ThreadArea *area) {
  return (Simulator *)((char *)area + AREA_SIMULATION_START);
}

// Before the thread goes into translated code. A base that the program sets without a system call
// counts from the next time.
static inline void simulator_prepare(ThreadArea *area, uint64_t fs_base) {
  simulator_of(area)->values[VALUE_FS_BASE] = fs_base;
  simulator_of(area)->values[VALUE_GS_BASE] = area->guest_gs_base;
  simulator_of(area)->clock += TICK;
}
