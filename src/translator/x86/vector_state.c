#include "translator/x86/vector_state.h"

#include <cpuid.h>
#include <stddef.h>
#include <string.h>

enum { LEAF_FEATURES = 1, LEAF_XSAVE = 0xd, FIRST_EXTENDED_COMPONENT = 2 };
enum { X87_CONTROL_AT_START = 0x37f, MXCSR_AT_START = 0x1f80 };

uint32_t vector_state_size(uint64_t components, const VectorComponent *layout) {
  uint32_t size = offsetof(VectorState, extended);
  for (int i = FIRST_EXTENDED_COMPONENT; i < VECTOR_COMPONENT_COUNT; i++)
    if ((components & VECTOR_COMPONENTS) >> i & 1 && layout[i].offset + layout[i].size > size)
      size = layout[i].offset + layout[i].size;
  return size;
}

bool vector_state_probe(VectorSupport *support) {
  uint32_t eax, ebx, ecx, edx;
  __cpuid(LEAF_FEATURES, eax, ebx, ecx, edx);
  if (!(ecx & bit_OSXSAVE))
    return false;
  __asm__("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
  support->components = eax & VECTOR_COMPONENTS;

  VectorComponent layout[VECTOR_COMPONENT_COUNT] = {0};
  for (int i = FIRST_EXTENDED_COMPONENT; i < VECTOR_COMPONENT_COUNT; i++)
    if (support->components >> i & 1)
      __cpuid_count(LEAF_XSAVE, i, layout[i].size, layout[i].offset, ecx, edx);
  support->size = vector_state_size(support->components, layout);

  VectorState state;
  __asm__("fxsave64 %0" : "=m"(state));
  support->mxcsr_mask = state.mxcsr_mask;
  return support->size <= VECTOR_STATE_LIMIT;
}

void vector_state_reset(VectorState *state) {
  memset(state, 0, offsetof(VectorState, extended));
  state->x87_control = X87_CONTROL_AT_START;
  state->mxcsr = MXCSR_AT_START;
}
