#include "translator/evidence/glance.h"

#include "translator/guest/memory.h"

#include <Zydis/Zydis.h>

enum { MOST_STEPS = 40, WORD_BITS = 64, HALF_WORD_BITS = 32 };

typedef struct {
  uint64_t bits;
  bool is_known;
} Value;

typedef struct {
  Value registers[REGISTER_COUNT];
  uint64_t next;       // The address after the instruction in hand.
  bool may_be_skipped; // After a branch, so the program may never touch this memory.
  ZydisDecodedInstruction instruction;
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
} Lookahead;

static const Value UNKNOWN = {0, false};

static Register general_register(ZydisRegister name) {
  ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
  return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15 ? whole - ZYDIS_REGISTER_RAX
                                                                    : NO_REGISTER;
}

static Value register_value(const Lookahead *ahead, ZydisRegister name) {
  if (name == ZYDIS_REGISTER_NONE || name == ZYDIS_REGISTER_RIP)
    return (Value){name == ZYDIS_REGISTER_RIP ? ahead->next : 0, true};
  return general_register(name) == NO_REGISTER ? UNKNOWN : ahead->registers[general_register(name)];
}

static Value address_of(const Lookahead *ahead, const ZydisDecodedOperandMem *memory) {
  Value base = register_value(ahead, memory->base), index = register_value(ahead, memory->index);
  bool is_flat = memory->segment != ZYDIS_REGISTER_FS && memory->segment != ZYDIS_REGISTER_GS;
  return (Value){base.bits + index.bits * memory->scale + (uint64_t)memory->disp.value,
                 base.is_known && index.is_known && is_flat};
}

// A local or a global, as opposed to an element. Optimised code may point rbp at anything.
static bool is_variable(const Lookahead *ahead, const ZydisDecodedOperandMem *memory) {
  enum { LARGEST_FRAME = 8 * MEBIBYTE };
  bool has_frame = ahead->registers[RBP].bits - ahead->registers[RSP].bits < LARGEST_FRAME;
  return memory->index == ZYDIS_REGISTER_NONE &&
         (memory->base == ZYDIS_REGISTER_RSP || memory->base == ZYDIS_REGISTER_RIP ||
          (memory->base == ZYDIS_REGISTER_RBP && has_frame));
}

static Value operand_value(const Lookahead *ahead, int which) {
  const ZydisDecodedOperand *operand = &ahead->operands[which];
  if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
    return (Value){operand->imm.value.u, true};
  if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
    return operand->size < HALF_WORD_BITS ? UNKNOWN : register_value(ahead, operand->reg.value);
  Value address = address_of(ahead, &operand->mem), value = {0};
  if (operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN)
    return address;
  value.is_known = address.is_known && operand->size <= WORD_BITS &&
                   (!ahead->may_be_skipped || is_variable(ahead, &operand->mem)) &&
                   guest_read(&value.bits, address.bits, operand->size / 8);
  return value;
}

static Value arithmetic(const Lookahead *ahead) {
  int last = ahead->instruction.operand_count_visible - 1;
  if (last < 1)
    return UNKNOWN;
  Value left = operand_value(ahead, last - 1), right = operand_value(ahead, last);
  left.is_known &= right.is_known;
  if (ahead->instruction.mnemonic == ZYDIS_MNEMONIC_IMUL)
    left.bits *= right.bits;
  else if (ahead->instruction.mnemonic == ZYDIS_MNEMONIC_SHL)
    left.bits <<= right.bits % WORD_BITS;
  else
    left.bits += ahead->instruction.mnemonic == ZYDIS_MNEMONIC_ADD ? right.bits : -right.bits;
  return left;
}

// Of the first operand, which is a register.
static Value result(const Lookahead *ahead) {
  Value value;
  switch (ahead->instruction.mnemonic) {
  case ZYDIS_MNEMONIC_MOV:
  case ZYDIS_MNEMONIC_LEA:
    return operand_value(ahead, 1);
  case ZYDIS_MNEMONIC_MOVSXD:
  case ZYDIS_MNEMONIC_CDQE:
    value = operand_value(ahead, 1);
    return (Value){(uint64_t)(int32_t)value.bits, value.is_known};
  case ZYDIS_MNEMONIC_ADD:
  case ZYDIS_MNEMONIC_SUB:
  case ZYDIS_MNEMONIC_IMUL:
  case ZYDIS_MNEMONIC_SHL:
    return arithmetic(ahead);
  default:
    return UNKNOWN;
  }
}

static void write_registers(Lookahead *ahead) {
  for (int i = 0; i < ahead->instruction.operand_count; i++) {
    const ZydisDecodedOperand *operand = &ahead->operands[i];
    if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER ||
        !(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) ||
        general_register(operand->reg.value) == NO_REGISTER)
      continue;
    Value value = i == 0 && operand->size >= HALF_WORD_BITS ? result(ahead) : UNKNOWN;
    value.bits = operand->size == HALF_WORD_BITS ? (uint32_t)value.bits : value.bits;
    ahead->registers[general_register(operand->reg.value)] = value;
  }
}

static const ZydisDecodedOperandMem *element_accessed(const Lookahead *ahead) {
  for (int i = 0; i < ahead->instruction.operand_count_visible; i++) {
    const ZydisDecodedOperand *operand = &ahead->operands[i];
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.type == ZYDIS_MEMOP_TYPE_MEM &&
        ahead->instruction.mnemonic != ZYDIS_MNEMONIC_NOP && !is_variable(ahead, &operand->mem))
      return &operand->mem;
  }
  return NULL;
}

// Takes a conditional jump if it goes backwards, as a loop's does.
static bool step(Lookahead *ahead, const ZydisDecoder *decoder) {
  uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
  size_t size = guest_read_some(bytes, ahead->next, sizeof bytes);
  if (ZYAN_FAILED(
          ZydisDecoderDecodeFull(decoder, bytes, size, &ahead->instruction, ahead->operands)))
    return false;
  ahead->next += ahead->instruction.length;
  ZydisInstructionCategory category = ahead->instruction.meta.category;
  if (category != ZYDIS_CATEGORY_COND_BR && category != ZYDIS_CATEGORY_UNCOND_BR)
    return category != ZYDIS_CATEGORY_CALL && category != ZYDIS_CATEGORY_RET;
  if (ahead->operands[0].type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
    return false;
  ahead->may_be_skipped |= category == ZYDIS_CATEGORY_COND_BR;
  if (category == ZYDIS_CATEGORY_UNCOND_BR || ahead->operands[0].imm.value.s < 0)
    ahead->next += ahead->operands[0].imm.value.u;
  return true;
}

Glance glance_at(uint64_t address, const uint64_t *registers) {
  Lookahead ahead = {.next = address};
  for (Register name = RAX; name < REGISTER_COUNT; name++)
    ahead.registers[name] = (Value){registers[name], true};
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);

  Glance glance = {0};
  for (int steps = 0, found = 0; steps < MOST_STEPS && found < MOST_SIGHTINGS; steps++) {
    if (!step(&ahead, &decoder) || ahead.next == address)
      break;
    const ZydisDecodedOperandMem *memory = element_accessed(&ahead);
    if (memory) {
      Value element = address_of(&ahead, memory);
      glance.addresses[found++] = element.is_known ? element.bits : 0;
    }
    write_registers(&ahead);
  }
  return glance;
}
