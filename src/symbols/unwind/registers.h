// The registers of a stopped thread, and all that unwinding knows of each instruction set.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { REGISTER_COUNT = 32 };

// Registers have their DWARF numbers.
typedef struct {
  uint16_t elf_machine;
  uint8_t word_size, register_count, stack_pointer, frame_pointer;
  bool calls_push; // Otherwise they leave the return address in `link_register`.
  uint8_t link_register;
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
const Machine *machine_of_elf(uint16_t elf_machine);

static inline uint64_t machine_wrap(const Machine *machine, uint64_t value) {
  return machine->word_size == sizeof(uint32_t) ? (uint32_t)value : value;
}

static inline bool registers_have(const Registers *registers, uint64_t number) {
  return number < REGISTER_COUNT && (registers->known >> number & 1);
}

static inline void registers_set(Registers *registers, unsigned number, uint64_t value) {
  registers->values[number] = value;
  registers->known |= UINT32_C(1) << number;
}

// From a perf event's sample: `words` holds a little-endian 64-bit value for each bit of `mask`,
// and need not be aligned. Returns false if the program counter or stack pointer is missing.
bool registers_from_perf(Registers *registers, const Machine *machine, uint64_t mask,
                         const void *words);
