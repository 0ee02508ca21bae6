// The address that a ModRM byte, and what follows it, name. No segment's base is added.
#pragma once
#include "translator/x86/opcodes.h"

#include <stdbool.h>
#include <string.h>

typedef struct {
  uint64_t value;
  bool is_relative;   // `value` is from the instruction's end.
  const uint8_t *end; // Of the displacement.
} Address;

static inline Address address_named(const uint8_t *next, uint8_t rex, const uint64_t *registers) {
  Fields modrm = fields_of(*next++);
  Fields sib = modrm.low == RM_SIB ? fields_of(*next++) : (Fields){0, RSP, modrm.low};
  unsigned index = sib.middle | (rex & REX_X ? R8 : 0);
  bool has_base = modrm.high != MODE_NO_DISPLACEMENT || sib.low != RBP;

  uint64_t value = index == RSP ? 0 : registers[index] << sib.high;
  if (has_base)
    value += registers[sib.low | (rex & REX_B ? R8 : 0)];
  if (modrm.high == MODE_DISPLACEMENT_8) {
    value += (int8_t)*next++;
  } else if (modrm.high == MODE_DISPLACEMENT_32 || !has_base) {
    int32_t displacement;
    memcpy(&displacement, next, sizeof displacement);
    value += displacement;
    next += sizeof displacement;
  }
  return (Address){value, !has_base && modrm.low == RM_RIP, next};
}
