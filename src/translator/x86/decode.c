#include "translator/x86/decode.h"

#include "base/hash.h"
#include "translator/x86/shape.h"

#include <string.h>

// Shapes are remembered by the bytes before any displacement or immediate. No
// such run is a prefix of another, so trying each length finds at most one.
enum { MEMO_BITS = 13, LONGEST_KEY = 7 };

typedef struct {
  uint64_t key;
  Shape shape;
} Memo;

static Memo memos[1 << MEMO_BITS];

static uint64_t memo_key(const uint8_t *bytes, size_t length) {
  uint64_t word;
  memcpy(&word, bytes, sizeof word);
  return word << (64 - 8 * length) | length;
}

static Memo *memo_for(uint64_t key) {
  return &memos[hash_quickly(key ^ key >> 32) >> (32 - MEMO_BITS)];
}

static DecodeResult decode_anew(const uint8_t *bytes, size_t available, Shape *shape) {
  ZydisDecoder decoder;
  ZydisDecoderContext context;
  ZydisDecodedInstruction decoded;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  ZyanStatus status = ZydisDecoderDecodeInstruction(&decoder, &context, bytes, available, &decoded);
  if (status == ZYDIS_STATUS_NO_MORE_DATA)
    return DECODE_NEEDS_MORE;
  if (!ZYAN_SUCCESS(status))
    return status == ZYDIS_STATUS_INSTRUCTION_TOO_LONG ? DECODE_TOO_LONG : DECODE_INVALID;
  *shape = shape_of(&decoder, &context, &decoded, bytes);

  size_t key_length = decoded.raw.disp.size     ? decoded.raw.disp.offset
                      : decoded.raw.imm[0].size ? decoded.raw.imm[0].offset
                                                : decoded.length;
  // 3DNow! keeps its opcode last.
  if (key_length <= LONGEST_KEY && decoded.encoding != ZYDIS_INSTRUCTION_ENCODING_3DNOW) {
    uint64_t key = memo_key(bytes, key_length);
    *memo_for(key) = (Memo){key, *shape};
  }
  return DECODED;
}

// Every other `int` is a trap, but this one makes a 32-bit system call.
static DecodeResult finish(Instruction *instruction) {
  enum { OPCODE_INT = 0xcd, SYSTEM_CALL_VECTOR = 0x80 };
  Shape *shape = &instruction->shape;
  if (shape->flow == FLOW_TRAP && shape->opcode == OPCODE_INT &&
      instruction->bytes[shape->immediate_offset] == SYSTEM_CALL_VECTOR)
    shape->flow = FLOW_SYSTEM_CALL;
  return DECODED;
}

DecodeResult decode(const uint8_t *bytes, size_t available, uint64_t address,
                    Instruction *instruction) {
  instruction->address = address;
  instruction->bytes = bytes;
  for (size_t length = 1; length <= LONGEST_KEY; length++) {
    uint64_t key = memo_key(bytes, length);
    const Memo *memo = memo_for(key);
    if (memo->key == key && memo->shape.length <= available) {
      instruction->shape = memo->shape;
      return finish(instruction);
    }
  }
  DecodeResult result =
      available ? decode_anew(bytes, available, &instruction->shape) : DECODE_NEEDS_MORE;
  return result == DECODED ? finish(instruction) : result;
}

static int64_t read_signed(const uint8_t *bytes, size_t size) {
  int16_t half;
  int32_t word;
  int64_t whole;
  switch (size) {
  case sizeof(int8_t):
    return (int8_t)*bytes;
  case sizeof half:
    memcpy(&half, bytes, sizeof half);
    return half;
  case sizeof word:
    memcpy(&word, bytes, sizeof word);
    return word;
  case sizeof whole:
    memcpy(&whole, bytes, sizeof whole);
    return whole;
  default:
    return 0;
  }
}

int64_t instruction_immediate(const Instruction *instruction) {
  const Shape *shape = &instruction->shape;
  return read_signed(instruction->bytes + shape->immediate_offset, shape->immediate_size);
}

uint64_t instruction_operand_address(const Instruction *instruction) {
  const uint8_t *displacement = instruction->bytes + instruction->shape.modrm_offset + 1;
  uint64_t address = instruction_end(instruction) + read_signed(displacement, sizeof(int32_t));
  return instruction->shape.has_short_address ? (uint32_t)address : address;
}

InstructionClass instruction_class(const Instruction *instruction) {
  switch (instruction->shape.flow) {
  case FLOW_JUMP:
    return INSTRUCTION_JUMP;
  case FLOW_BRANCH:
  case FLOW_COUNTED_BRANCH:
  case FLOW_TRANSACTION:
    return INSTRUCTION_CONDITIONAL_JUMP;
  case FLOW_CALL:
    return INSTRUCTION_CALL;
  case FLOW_INDIRECT_JUMP:
    return INSTRUCTION_INDIRECT_JUMP;
  case FLOW_INDIRECT_CALL:
    return INSTRUCTION_INDIRECT_CALL;
  case FLOW_RETURN:
    return INSTRUCTION_RETURN;
  case FLOW_SYSTEM_CALL:
    return INSTRUCTION_SYSTEM_CALL;
  default:
    return instruction->shape.arithmetic;
  }
}
