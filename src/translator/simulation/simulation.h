// Cache and branch simulation. A block runs as it would without, but for storing the registers
// that its addresses depend on just before it overwrites them. All that it did is simulated at
// once when it is left:
//
//   probes     lists, when a block is translated, what there is to simulate in it
//   shortcut   writes the code at each exit, which settles the case that everything hits
//   replay     does the rest in C, and any block that a signal cuts short
#pragma once
#include "translator/simulation/caches.h"
#include "translator/simulation/predictor.h"

enum { CAPTURE_WORDS = 1024 };

// A thread's own part, at AREA_SIMULATION_START.
typedef struct {
  uint64_t clock;                // Later than any line's time, whenever a block begins.
  uint64_t saved_rcx, saved_rdx; // While a shortcut runs.
  uint64_t fs_base;              // The program's, as of its last time in the translator.
  uint64_t captures[CAPTURE_WORDS];
  Predictor predictor;
  FirstLevel instructions, data;
} Simulator;

#define SIMULATOR_OFFSET(name) (AREA_SIMULATION_START + offsetof(Simulator, name))

// The process's part.
typedef struct {
  bool has_caches, has_branches, counts_modify_as_write;
  Geometry instructions, data, last;
  uint64_t *last_lines;
} Simulation;

extern Simulation simulation;

void simulation_init(const Settings *settings);

static inline bool simulation_is_on(void) {
  return simulation.has_caches || simulation.has_branches;
}

static inline Simulator *simulator_of(ThreadArea *area) {
  return (Simulator *)((char *)area + AREA_SIMULATION_START);
}

// Before the thread goes into translated code.
static inline void simulator_prepare(ThreadArea *area, uint64_t fs_base) {
  simulator_of(area)->fs_base = fs_base;
  simulator_of(area)->clock++;
}
