#include "symbols/call_sites.h"

#include "symbols/disassemble.h"

#include <string.h>

enum { X86_CALL = 0xe8, DIRECT_CALL_SIZE = 5, AARCH64_CALL_SIZE = 4 };
enum { X86_GROUP_5 = 0xff, MODRM_OPERATION = 0x38, MODRM_CALL = 0x10 };
enum { SHORTEST_INDIRECT_CALL = 2, LONGEST_INDIRECT_CALL = 7 }; // Without prefixes.

// x86 decoding falls into step within a few instructions, wherever it starts.
enum { RUN_UP_SIZE = 128 };

static uint64_t direct_callee(const ElfFile *file, uint64_t return_address) {
  Str code = elf_file_bytes(file, return_address - DIRECT_CALL_SIZE);
  if (code.size < DIRECT_CALL_SIZE || (uint8_t)code.data[0] != X86_CALL)
    return 0;
  int32_t displacement;
  memcpy(&displacement, code.data + 1, sizeof displacement);
  uint64_t callee = return_address + (uint64_t)displacement;
  return elf_file_area(file, callee) ? callee : 0;
}

// These have the same lengths in 32-bit code.
static bool may_follow_indirect_call(const ElfFile *file, uint64_t return_address) {
  for (size_t size = SHORTEST_INDIRECT_CALL; size <= LONGEST_INDIRECT_CALL; size++) {
    Str code = elf_file_bytes(file, return_address - size);
    if (code.size >= size && (uint8_t)code.data[0] == X86_GROUP_5 &&
        (code.data[1] & MODRM_OPERATION) == MODRM_CALL && disassemble_size(code) == size)
      return true;
  }
  return false;
}

uint64_t instruction_holding(Binary *binary, uint64_t address) {
  const ElfFile *file = binary_file(binary);
  if (file->header.e_machine != EM_X86_64 || !elf_file_area(file, address))
    return address;
  uint64_t at = binary_range_at(binary, address).start;
  if (address - at > RUN_UP_SIZE)
    at = address - RUN_UP_SIZE;
  while (at < address) {
    size_t size = disassemble_size(elf_file_bytes(file, at));
    if (size > address - at)
      break;
    at += size ? size : 1;
  }
  return at;
}

CallSite call_site_before(Binary *binary, uint64_t return_address) {
  const ElfFile *file = binary_file(binary);
  uint16_t machine = file->header.e_machine;
  uint64_t last_byte = return_address - 1;
  if (machine == EM_AARCH64)
    return (CallSite){.address = return_address - AARCH64_CALL_SIZE};
  if ((machine != EM_X86_64 && machine != EM_386) || !elf_file_bytes(file, last_byte).size)
    return (CallSite){.address = last_byte};
  uint64_t callee = direct_callee(file, return_address);
  if (callee)
    return (CallSite){return_address - DIRECT_CALL_SIZE, callee};
  if (!may_follow_indirect_call(file, return_address))
    return (CallSite){0};
  return (CallSite){.address = instruction_holding(binary, last_byte)};
}
