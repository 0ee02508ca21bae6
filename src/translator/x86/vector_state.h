// The x87, SSE, AVX and AVX-512 registers, which the translator's own libraries
// clobber, as XSAVE lays them out and as signal frames hold them.
#pragma once
#include <stdbool.h>
#include <stdint.h>

enum {
  VECTOR_COMPONENTS = 0xe7,
  VECTOR_COMPONENT_COUNT = 8,
  VECTOR_STATE_ALIGNMENT = 64,
  VECTOR_LEGACY_SIZE = 512,
  VECTOR_STATE_LIMIT = 2688, // Where the last AVX-512 component ends, at the most.
};

typedef struct {
  _Alignas(VECTOR_STATE_ALIGNMENT) uint16_t x87_control;
  uint8_t x87_status[22];
  uint32_t mxcsr, mxcsr_mask;
  uint8_t registers[432];
  uint8_t for_software[48];
  uint64_t components_in_use;
  uint64_t reserved[7];
  uint8_t extended[VECTOR_STATE_LIMIT - 576];
} VectorState;

// Where CPUID leaf 0xD says that a component lies.
typedef struct {
  uint32_t offset, size;
} VectorComponent;

// How many bytes XSAVE writes for those of `components` that we save.
uint32_t vector_state_size(uint64_t components, const VectorComponent *layout);

typedef struct {
  uint64_t components;
  uint32_t size, mxcsr_mask;
} VectorSupport;

// Returns false if the processor has no XSAVE.
bool vector_state_probe(VectorSupport *support);

// To the state in which programs and signal handlers start.
void vector_state_reset(VectorState *state);
