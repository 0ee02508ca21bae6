#include "symbols/unwind/registers.h"

#include "base/memory.h"

#include <elf.h>
#include <string.h>

#define BIT(number) (UINT32_C(1) << (number))
#define BITS(first, last) ((BIT(last) - BIT(first)) | BIT(last))

enum { RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R8, R9, R10, R11, R12, R13, R14, R15 };
enum { EAX, ECX, EDX, EBX, ESP, EBP, ESI, EDI };
enum { X19 = 19, X29 = 29, X30, AARCH64_SP, AARCH64_ADDRESS_BITS = 48 };
enum { PC = REGISTER_COUNT, UNUSED };

const Machine MACHINE_X86_64 = {.elf_machine = EM_X86_64,
                                .word_size = sizeof(uint64_t),
                                .register_count = R15 + 1,
                                .stack_pointer = RSP,
                                .frame_pointer = RBP,
                                .calls_push = true,
                                .preserved = BIT(RBX) | BIT(RBP) | BITS(R12, R15),
                                .address_mask = UINT64_MAX};

const Machine MACHINE_I386 = {.elf_machine = EM_386,
                              .word_size = sizeof(uint32_t),
                              .register_count = EDI + 1,
                              .stack_pointer = ESP,
                              .frame_pointer = EBP,
                              .calls_push = true,
                              .preserved = BIT(EBX) | BIT(EBP) | BIT(ESI) | BIT(EDI),
                              .address_mask = UINT32_MAX};

const Machine MACHINE_AARCH64 = {.elf_machine = EM_AARCH64,
                                 .word_size = sizeof(uint64_t),
                                 .register_count = AARCH64_SP + 1,
                                 .stack_pointer = AARCH64_SP,
                                 .frame_pointer = X29,
                                 .link_register = X30,
                                 .preserved = BITS(X19, X29),
                                 .address_mask = (UINT64_C(1) << AARCH64_ADDRESS_BITS) - 1};

const Machine *machine_find(const char *architecture, bool is_32_bit_process) {
  if (!strcmp(architecture, "x86_64"))
    return is_32_bit_process ? &MACHINE_I386 : &MACHINE_X86_64;
  if (architecture[0] == 'i' && architecture[1] && !strcmp(architecture + 2, "86"))
    return &MACHINE_I386;
  return !strcmp(architecture, "aarch64") && !is_32_bit_process ? &MACHINE_AARCH64 : NULL;
}

const Machine *machine_of_elf(uint16_t elf_machine) {
  static const Machine *const all[] = {&MACHINE_X86_64, &MACHINE_I386, &MACHINE_AARCH64};
  for (size_t i = 0; i < COUNT_OF(all); i++)
    if (all[i]->elf_machine == elf_machine)
      return all[i];
  return NULL;
}

// The order is that of the kernel's asm/perf_regs.h. On x86, flags and segments follow the PC.
static unsigned from_perf_number(const Machine *machine, unsigned number) {
  enum { PERF_R8 = 16, PERF_R15 = 23 };
  static const uint8_t x86_64[] = {RAX, RBX, RCX, RDX, RSI, RDI, RBP, RSP, PC};
  static const uint8_t x86[] = {EAX, EBX, ECX, EDX, ESI, EDI, EBP, ESP, PC};
  if (machine == &MACHINE_AARCH64)
    return number;
  if (number < COUNT_OF(x86))
    return machine == &MACHINE_I386 ? x86[number] : x86_64[number];
  bool is_numbered = machine == &MACHINE_X86_64 && number >= PERF_R8 && number <= PERF_R15;
  return is_numbered ? number - PERF_R8 + R8 : UNUSED;
}

bool registers_from_perf(Registers *registers, const Machine *machine, uint64_t mask,
                         const void *words) {
  *registers = (Registers){.machine = machine};
  bool has_pc = false;
  for (const char *word = words; mask; mask &= mask - 1, word += sizeof(uint64_t)) {
    uint64_t value;
    memcpy(&value, word, sizeof value);
    value = machine_wrap(machine, value);
    unsigned number = from_perf_number(machine, (unsigned)__builtin_ctzll(mask));
    if (number < REGISTER_COUNT) {
      registers_set(registers, number, value);
    } else if (number == PC) {
      registers->pc = value;
      has_pc = true;
    }
  }
  return has_pc && registers_have(registers, machine->stack_pointer);
}
