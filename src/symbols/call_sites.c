#include "symbols/call_sites.h"

#include "symbols/disassemble.h"

#include <string.h>

enum { X86_CALL = 0xe8, DIRECT_CALL_SIZE = 5, AARCH64_CALL_SIZE = 4 };
enum { X86_GROUP_5 = 0xff, MODRM_OPERATION = 0x38, MODRM_CALL = 0x10 };
enum { SHORTEST_INDIRECT_CALL = 2, LONGEST_INDIRECT_CALL = 7 }; // Without prefixes.

// x86 decoding falls into step within a few instructions, wherever it starts.
enum { RUN_UP_SIZE = 128 };

bool call_site_is_direct(const ElfFile *file, uint64_t return_address, uint64_t *target) {
  Str code = elf_file_bytes(file, return_address - DIRECT_CALL_SIZE);
  if (code.size < DIRECT_CALL_SIZE || (uint8_t)code.data[0] != X86_CALL)
    return false;
  int32_t displacement;
  memcpy(&displacement, code.data + 1, sizeof displacement);
  *target = return_address + (uint64_t)displacement;
  return elf_file_area(file, *target) != NULL;
}

bool call_site_may_be_indirect(const ElfFile *file, uint64_t return_address) {
  for (size_t size = SHORTEST_INDIRECT_CALL; size <= LONGEST_INDIRECT_CALL; size++) {
    Str code = elf_file_bytes(file, return_address - size);
    if (code.size >= size && (uint8_t)code.data[0] == X86_GROUP_5 &&
        (code.data[1] & MODRM_OPERATION) == MODRM_CALL && disassemble_size(code) == size)
      return true;
  }
  return false;
}

uint64_t call_site_before(Binary *binary, uint64_t return_address) {
  const ElfFile *file = binary_file(binary);
  uint16_t machine = file->header.e_machine;
  uint64_t target, last_byte = return_address - 1;
  if (machine == EM_AARCH64)
    return return_address - AARCH64_CALL_SIZE;
  if ((machine == EM_X86_64 || machine == EM_386) &&
      call_site_is_direct(file, return_address, &target))
    return return_address - DIRECT_CALL_SIZE;
  if (machine != EM_X86_64)
    return last_byte;
  uint64_t at = binary_range_at(binary, last_byte).start;
  if (last_byte - at > RUN_UP_SIZE)
    at = last_byte - RUN_UP_SIZE;
  while (at < return_address) {
    size_t size = disassemble_size(elf_file_bytes(file, at));
    if (at + size == return_address)
      return at;
    at += size ? size : 1;
  }
  return last_byte;
}
