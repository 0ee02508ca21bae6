// The processor that a repeatable run shows the program: one core of Intel's Skylake, which is
// x86-64-v3 with a few additions. Whatever the real one can do besides still runs.
#pragma once
#include <stdint.h>

typedef struct {
  uint32_t eax, ebx, ecx, edx;
} CpuidAnswer;

enum { LEAF_FEATURES = 1 };

// Leaves out, with a warning, what the real processor lacks.
void processor_init(void);

// Reads a program's PT_GNU_PROPERTY. If the loader would refuse it without AVX-512, shows that too.
void processor_suit_program(int fd, uint64_t offset);

CpuidAnswer processor_describe(uint32_t leaf, uint32_t subleaf);

// XCR0.
uint32_t processor_state_components(void);
