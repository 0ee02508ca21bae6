// What there is to simulate in each block, and how to find its addresses once the block is left.
// Adding needs the lock.
#pragma once
#include "translator/cache/draft.h"
#include "translator/simulation/simulation.h"
#include "translator/x86/effects.h"

// A value that a register had.
typedef struct {
  uint8_t name;       // Where it is among the simulator's values, until it is lost.
  uint8_t lost_after; // Once this many instructions have run, it is at `capture` instead.
  uint16_t capture;
} Value;

enum { NEVER_LOST = UINT8_MAX };

typedef enum { PROBE_FETCH, PROBE_READ, PROBE_WRITE, PROBE_BRANCH, PROBE_INDIRECT } ProbeKind;

// A probe's counters. Accesses have one only if their number varies.
enum {
  PROBE_FIRST_LEVEL_MISSES,
  PROBE_LAST_LEVEL_MISSES,
  PROBE_ACCESSES,
  PROBE_MISPREDICTIONS = 0
};

// In step with the journal's probes.
typedef struct {
  int64_t displacement; // For all but reads and writes, the instruction's address.
  Slot slot;            // Of its counters.
  Value base;
  Value index; // If the access repeats, what `base` has become. For a gather, only a capture.
  uint16_t size, mask_capture;
  uint8_t instruction; // PROBES_END after the block's last.
  uint8_t kind, form;
  uint8_t scale_bits;
  uint8_t segment; // The value that is its base.
  bool is_simple;  // One read or write, at an address of 64 bits.
  bool has_short_address : 1, has_vector_mask : 1;
  uint8_t index_size : 4;
  uint8_t element_count;
} Probe;

extern Probe *probes; // By the journal's id.

void probes_clear(void);

// Works out the probes of the block that is about to be translated.
void probes_add(const Draft *draft, JournalBlock *block);

// For that block: stores what its instruction is about to overwrite, and changes nothing else.
void probes_emit_captures(Code *code, uint32_t instruction);

static inline const Probe *probes_of(BlockId block) {
  return &probes[journal->blocks[block].first_probe];
}

static inline bool probe_is_access(const Probe *probe) {
  return probe->kind == PROBE_READ || probe->kind == PROBE_WRITE;
}

// The event that the probe adds one to whenever its instruction runs, if any.
static inline EventKind probe_each_run(const Probe *probe) {
  return journal->probes[probe - probes].each_run;
}
