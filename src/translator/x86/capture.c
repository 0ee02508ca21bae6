#include "translator/x86/capture.h"

#include "translator/x86/opcodes.h"

enum { PREFIX_EVEX = 0x62, OPCODE_STORE_MASK = 0x91, OPCODE_STORE_VECTOR = 0x7f };

// The fields of VEX and EVEX. Those that name registers are inverted.
enum {
  NO_R = 0x80,
  NO_X_OR_B = 0x60,
  NO_SECOND_R = 0x10,
  MAP_0F = 0x01,
  WIDE = 0x80,
  NO_EXTRA_REGISTER = 0x78,
  LENGTH_256 = 0x04,
  EVEX_ALWAYS_SET = 0x04,
  IMPLIES_F3 = 0x02,
  EVEX_LENGTH_512_UNMASKED = 0x48,
};

static void store(Code *code, const uint8_t *head, size_t size, unsigned name, size_t offset) {
  x86_byte(code, PREFIX_GS);
  x86_bytes(code, head, size);
  x86_byte(code, modrm(MODE_NO_DISPLACEMENT, name, RM_SIB));
  x86_byte(code, SIB_ABSOLUTE);
  x86_int32(code, (int32_t)offset);
}

// kmovw, or kmovq
void capture_mask(Code *code, unsigned name, unsigned bits, size_t offset) {
  enum { WORD_BITS = 16 };
  const uint8_t head[] = {PREFIX_VEX_3, NO_R | NO_X_OR_B | MAP_0F,
                          (bits > WORD_BITS ? WIDE : 0) | NO_EXTRA_REGISTER, OPCODE_STORE_MASK};
  store(code, head, sizeof head, name, offset);
}

// vmovdqu, or vmovdqu64
void capture_vector(Code *code, unsigned name, unsigned size, size_t offset) {
  enum { VEX_REGISTERS = 16, VEX_SIZE = 32 };
  uint8_t r = name & R8 ? 0 : NO_R;
  const uint8_t vex[] = {PREFIX_VEX_2, r | NO_EXTRA_REGISTER | LENGTH_256 | IMPLIES_F3,
                         OPCODE_STORE_VECTOR};
  const uint8_t evex[] = {PREFIX_EVEX,
                          r | NO_X_OR_B | (name < VEX_REGISTERS ? NO_SECOND_R : 0) | MAP_0F,
                          WIDE | NO_EXTRA_REGISTER | EVEX_ALWAYS_SET | IMPLIES_F3,
                          EVEX_LENGTH_512_UNMASKED, OPCODE_STORE_VECTOR};
  if (name < VEX_REGISTERS && size <= VEX_SIZE)
    store(code, vex, sizeof vex, name, offset);
  else
    store(code, evex, sizeof evex, name, offset);
}
