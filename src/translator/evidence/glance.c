#include "translator/evidence/glance.h"

#include "translator/guest/memory.h"

#include <Zydis/Zydis.h>

enum { MOST_STEPS = 128, WORD_SIZE = 8, WORD_BITS = 64, HALF_WORD_BITS = 32 };

typedef struct {
  uint64_t bits;
  bool is_known;
} Value;

typedef struct {
  uint64_t address, size;
  Value value;
} Store;

typedef struct {
  Value registers[REGISTER_COUNT];
  Store stores[MOST_STEPS]; // The program's memory is left as it is.
  uint32_t store_count;
  Value left, right;   // What the flags come from comparing, shifted up to 64 bits.
  uint64_t next;       // The address after the instruction in hand.
  bool may_be_skipped; // After a guess, so the program may never touch this memory.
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

static Value load(const Lookahead *ahead, Value address, uint64_t size, bool is_safe) {
  enum { NEARBY_STACK = 16 * PAGE_BYTES };
  if (!address.is_known || size > WORD_SIZE)
    return UNKNOWN;
  for (uint32_t i = ahead->store_count; i--;) {
    const Store *made = &ahead->stores[i];
    if (address.bits < made->address + made->size && made->address < address.bits + size)
      return address.bits == made->address && size == made->size ? made->value : UNKNOWN;
  }
  is_safe |= !ahead->may_be_skipped || address.bits - ahead->registers[RSP].bits < NEARBY_STACK;
  Value value = {0};
  value.is_known = is_safe && guest_read(&value.bits, address.bits, size);
  return value;
}

static void store(Lookahead *ahead, Value address, uint64_t size, Value value) {
  if (address.is_known && ahead->store_count < MOST_STEPS)
    ahead->stores[ahead->store_count++] = (Store){address.bits, size, value};
}

static void push(Lookahead *ahead, Value value) {
  ahead->registers[RSP].bits -= WORD_SIZE;
  store(ahead, ahead->registers[RSP], WORD_SIZE, value);
}

static Value pop(Lookahead *ahead) {
  Value value = load(ahead, ahead->registers[RSP], WORD_SIZE, true);
  ahead->registers[RSP].bits += WORD_SIZE;
  return value;
}

static Value operand_value(const Lookahead *ahead, int which) {
  const ZydisDecodedOperand *operand = &ahead->operands[which];
  if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
    return (Value){operand->imm.value.u + (operand->imm.is_relative ? ahead->next : 0), true};
  if (operand->size < HALF_WORD_BITS)
    return UNKNOWN;
  if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
    return register_value(ahead, operand->reg.value);
  if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY)
    return UNKNOWN;
  Value address = address_of(ahead, &operand->mem);
  if (operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN)
    return address;
  return load(ahead, address, operand->size / WORD_SIZE, is_variable(ahead, &operand->mem));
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

// What the first operand becomes.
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

static void write_operand(Lookahead *ahead, const ZydisDecodedOperand *operand, Value value) {
  value.bits = operand->size == HALF_WORD_BITS ? (uint32_t)value.bits : value.bits;
  value.is_known &= operand->size >= HALF_WORD_BITS;
  if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
    store(ahead, address_of(ahead, &operand->mem), operand->size / WORD_SIZE, value);
  else if (general_register(operand->reg.value) != NO_REGISTER)
    ahead->registers[general_register(operand->reg.value)] = value;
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

static bool go_to(Lookahead *ahead, Value target) {
  ahead->next = target.bits;
  return target.is_known;
}

static void note_comparison(Lookahead *ahead) {
  const ZydisAccessedFlags *flags = ahead->instruction.cpu_flags;
  if (ahead->instruction.mnemonic == ZYDIS_MNEMONIC_CMP) {
    ahead->left = operand_value(ahead, 0);
    ahead->right = operand_value(ahead, 1);
    ahead->left.bits <<= WORD_BITS - ahead->operands->size;
    ahead->right.bits <<= WORD_BITS - ahead->operands->size;
  } else if (flags && (flags->modified | flags->set_0 | flags->set_1 | flags->undefined)) {
    ahead->left = UNKNOWN;
  }
}

// Where that is unknown, a jump backwards is the likelier way.
static bool is_taken(Lookahead *ahead) {
  uint64_t left = ahead->left.bits, right = ahead->right.bits;
  ZydisMnemonic jump = ahead->instruction.mnemonic;
  if (ahead->left.is_known && ahead->right.is_known) {
    if (jump == ZYDIS_MNEMONIC_JZ || jump == ZYDIS_MNEMONIC_JNZ)
      return (left == right) == (jump == ZYDIS_MNEMONIC_JZ);
    if (jump == ZYDIS_MNEMONIC_JB || jump == ZYDIS_MNEMONIC_JNB)
      return (left < right) == (jump == ZYDIS_MNEMONIC_JB);
    if (jump == ZYDIS_MNEMONIC_JBE || jump == ZYDIS_MNEMONIC_JNBE)
      return (left <= right) == (jump == ZYDIS_MNEMONIC_JBE);
    if (jump == ZYDIS_MNEMONIC_JL || jump == ZYDIS_MNEMONIC_JNL)
      return ((int64_t)left < (int64_t)right) == (jump == ZYDIS_MNEMONIC_JL);
    if (jump == ZYDIS_MNEMONIC_JLE || jump == ZYDIS_MNEMONIC_JNLE)
      return ((int64_t)left <= (int64_t)right) == (jump == ZYDIS_MNEMONIC_JLE);
  }
  ahead->may_be_skipped = true;
  return ahead->operands->imm.value.s < 0;
}

// Returns false where the way on is unknown.
static bool run(Lookahead *ahead) {
  const ZydisDecodedOperand *operands = ahead->operands;
  Value target;
  switch (ahead->instruction.mnemonic) {
  case ZYDIS_MNEMONIC_JMP:
    return go_to(ahead, operand_value(ahead, 0));
  case ZYDIS_MNEMONIC_CALL:
    target = operand_value(ahead, 0);
    push(ahead, (Value){ahead->next, true});
    return go_to(ahead, target);
  case ZYDIS_MNEMONIC_RET:
    return go_to(ahead, pop(ahead));
  case ZYDIS_MNEMONIC_PUSH:
    push(ahead, operand_value(ahead, 0));
    return true;
  case ZYDIS_MNEMONIC_POP:
    write_operand(ahead, operands, pop(ahead));
    return true;
  case ZYDIS_MNEMONIC_LEAVE:
    ahead->registers[RSP] = ahead->registers[RBP];
    ahead->registers[RBP] = pop(ahead);
    return true;
  default:
    break;
  }
  if (ahead->instruction.meta.category == ZYDIS_CATEGORY_COND_BR)
    return !is_taken(ahead) || go_to(ahead, operand_value(ahead, 0));
  note_comparison(ahead);
  for (int i = 0; i < ahead->instruction.operand_count; i++)
    if (operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
      write_operand(ahead, &operands[i], i == 0 ? result(ahead) : UNKNOWN);
  return true;
}

static bool decode_next(Lookahead *ahead, const ZydisDecoder *decoder) {
  uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
  size_t size = guest_read_some(bytes, ahead->next, sizeof bytes);
  if (ZYAN_FAILED(
          ZydisDecoderDecodeFull(decoder, bytes, size, &ahead->instruction, ahead->operands)))
    return false;
  ahead->next += ahead->instruction.length;
  return true;
}

Glance glance_at(uint64_t address, const uint64_t *registers, uint64_t round_cost) {
  uint64_t steps = round_cost < MOST_STEPS ? round_cost : MOST_STEPS;
  Lookahead ahead = {.next = address};
  for (Register name = RAX; name < REGISTER_COUNT; name++)
    ahead.registers[name] = (Value){registers[name], true};
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);

  Glance glance = {0};
  for (int found = 0;
       found < MOST_GLANCED && glance.step_count++ < steps && decode_next(&ahead, &decoder);) {
    const ZydisDecodedOperandMem *memory = element_accessed(&ahead);
    if (memory) {
      Value element = address_of(&ahead, memory);
      glance.addresses[found++] = element.is_known ? element.bits : 0;
    }
    if (!run(&ahead) || ahead.next == address)
      break;
  }
  return glance;
}
