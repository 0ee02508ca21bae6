// Bytes are matched without decoding, as data may lie among the code. A chance
// match would have to hit a label exactly.
#include "symbols/label_uses.h"

#include <glib.h>
#include <string.h>

// A local label is used only by its own source file, whose code lies together.
enum { REACH = 64 * 1024 };
enum { X86_CALL = 0xe8, X86_LEA = 0x8d, MODRM_LESS_REGISTER = 0xc7, MODRM_RIP_RELATIVE = 0x05 };

static void scan(LabelUses *uses, Str code, uint64_t address, uint64_t size) {
  const uint8_t *bytes = (const uint8_t *)code.data;
  int32_t displacement;
  for (size_t i = 0; i < size && i + 1 + sizeof displacement <= code.size; i++) {
    bool is_call = bytes[i] == X86_CALL;
    bool is_lea =
        i && bytes[i - 1] == X86_LEA && (bytes[i] & MODRM_LESS_REGISTER) == MODRM_RIP_RELATIVE;
    if (!is_call && !is_lea)
      continue;
    memcpy(&displacement, bytes + i + 1, sizeof displacement);
    uint64_t target = address + i + 1 + sizeof displacement + (uint64_t)displacement;
    uint32_t *use = map_slot(&uses->targets, (MapKey){.first = target});
    if (*use != LABEL_IS_CALLED)
      *use = is_call ? LABEL_IS_CALLED : LABEL_HAS_ADDRESS_TAKEN;
  }
}

LabelUse label_use(LabelUses *uses, const ElfFile *file, const CodeArea *area, uint64_t label) {
  if (label == file->header.e_entry || file->header.e_machine != EM_X86_64)
    return LABEL_IS_CALLED;
  uint64_t start = MAX(uses->scanned_to, label - MIN(label - area->start, REACH));
  uint64_t end = label + MIN(area->end - label, REACH);
  if (start < end) {
    start -= start > area->start; // An opcode may be the last byte scanned before.
    scan(uses, elf_file_bytes(file, start), start, end - start);
    uses->scanned_to = end;
  }
  uint32_t use = map_get(&uses->targets, (MapKey){.first = label});
  return use == MAP_ABSENT ? LABEL_IS_PLAIN : (LabelUse)use;
}
