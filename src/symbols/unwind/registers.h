// The registers of a stopped thread, and all that unwinding knows of each instruction set.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { REGISTER_COUNT = 32 };

// Registers have their DWARF numbers.
typedef struct {
  uint16_t elf_machine;
  uint8_t word_size, stack_pointer, frame_pointer;
  bool calls_push;       // Otherwise they leave the return address in a register.
  uint32_t preserved;    // A bit for each register that a function leaves as it found it.
  uint64_t address_mask; // Takes a signature off a return address.
} Machine;

extern const Machine MACHINE_X86_64, MACHINE_I386, MACHINE_AARCH64;

typedef struct {
  const Machine *machine;
  uint64_t pc;
  uint32_t known; // A bit for each of `values`.
  uint64_t values[REGISTER_COUNT];
} Registers;

// `architecture` is as `uname -m` prints it. Returns null for one that cannot be unwound.
const Machine *machine_find(const char *architecture, bool is_32_bit_process);

// From a perf event's sample: `words` holds a little-endian 64-bit value for each bit of `mask`,
// and need not be aligned. Returns false if the program counter or stack pointer is missing.
bool registers_from_perf(Registers *registers, const Machine *machine, uint64_t mask,
                         const void *words);
