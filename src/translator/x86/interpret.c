#include "translator/x86/interpret.h"

#include "translator/x86/address.h"

#include <string.h>

enum { WORD_SIZE = sizeof(uint64_t), FLAG_CARRY = 0x1, FLAG_ZERO = 0x40 };

typedef struct {
  Machine *machine;
  const uint8_t *next;
  uint8_t rex;
  bool has_gs;
  unsigned field;
  uint64_t *operand; // A register, or memory.
  bool is_memory;
} Step;

static int64_t fetch(Step *step, size_t size) {
  int64_t value = 0;
  memcpy(&value, step->next, size);
  step->next += size;
  unsigned unused_bits = 8 * (WORD_SIZE - size);
  return (int64_t)((uint64_t)value << unused_bits) >> unused_bits;
}

// `trailing` bytes of immediate follow.
static void fetch_operand(Step *step, size_t trailing) {
  uint64_t *registers = step->machine->registers;
  unsigned high_base = step->rex & REX_B ? R8 : 0;
  Fields modrm = fields_of(*step->next++);
  step->field = modrm.middle | (step->rex & REX_R ? R8 : 0);
  step->operand = &registers[modrm.low | high_base];
  step->is_memory = modrm.high != MODE_REGISTER;
  if (!step->is_memory)
    return;

  Address address = address_named(step->next - 1, step->rex, registers);
  step->next = address.end;
  step->operand =
      (uint64_t *)(address.value + (address.is_relative ? (uint64_t)address.end + trailing : 0) +
                   (step->has_gs ? step->machine->gs_base : 0));
}

static bool is_own(const Step *step, uint64_t address) {
  return step->machine->is_own_memory(address, step->machine->gs_base);
}

static bool fetch_own_operand(Step *step, size_t trailing) {
  fetch_operand(step, trailing);
  return !step->is_memory || is_own(step, (uint64_t)step->operand);
}

// Our sequences test only for equality, or for "above" after comparing a register with a constant.
// They change flags only where they are dead or saved.
static bool set_result(const Step *step, uint64_t *to, uint64_t result) {
  step->machine->flags = (step->machine->flags & ~(uint64_t)FLAG_ZERO) | (result ? 0 : FLAG_ZERO);
  if (to)
    *to = result;
  return true;
}

static bool push(const Step *step, uint64_t value) {
  uint64_t *stack_pointer = &step->machine->registers[RSP];
  if (!is_own(step, *stack_pointer - WORD_SIZE))
    return false;
  *stack_pointer -= WORD_SIZE;
  *(uint64_t *)*stack_pointer = value;
  return true;
}

static bool jump_by(Step *step, size_t size, Condition condition) {
  int64_t distance = fetch(step, size);
  bool is_equal = step->machine->flags & FLAG_ZERO;
  bool is_above = !(step->machine->flags & (FLAG_ZERO | FLAG_CARRY));
  if (condition == ALWAYS ||
      (condition == IF_ABOVE ? is_above : is_equal == (condition == IF_EQUAL)))
    step->next += distance;
  return condition == ALWAYS || condition == IF_EQUAL || condition == IF_NOT_EQUAL ||
         condition == IF_ABOVE;
}

static bool load_32_bits(const Step *step, Opcode opcode) {
  uint32_t value = (uint32_t)(uint64_t)step->operand;
  if (opcode == LOAD)
    memcpy(&value, step->operand, sizeof value);
  else if (opcode != LOAD_ADDRESS)
    return false;
  step->machine->registers[step->field] = value;
  return true;
}

static bool zero_extend(Step *step) {
  fetch_operand(step, 0);
  if (!step->is_memory)
    step->machine->registers[step->field] = (uint16_t)*step->operand;
  return !step->is_memory;
}

static bool jump_if_rcx_zero(Step *step) {
  int64_t distance = fetch(step, sizeof(int8_t));
  step->next += step->machine->registers[RCX] ? 0 : distance;
  return true;
}

static bool with_register(Step *step, Opcode opcode) {
  bool is_known = fetch_own_operand(step, 0) || opcode == LOAD_ADDRESS;
  if (!is_known)
    return false;
  if (!(step->rex & REX_W))
    return load_32_bits(step, opcode);
  uint64_t *name = &step->machine->registers[step->field];
  uint64_t *operand = step->operand;
  switch (opcode) {
  case LOAD_ADDRESS:
    *name = (uint64_t)operand;
    return true;
  case LOAD:
    *name = *operand;
    return true;
  case STORE:
    *operand = *name;
    return true;
  case ADD_TO_OPERAND:
    return set_result(step, operand, *operand + *name);
  case ADD_TO_REGISTER:
    return set_result(step, name, *name + *operand);
  case AND_TO_REGISTER:
    return set_result(step, name, *name & *operand);
  case SUBTRACT_FROM_REGISTER:
    return set_result(step, name, *name - *operand);
  case SUBTRACT_FROM_OPERAND:
    return set_result(step, operand, *operand - *name);
  case COMPARE:
    return set_result(step, NULL, *name - *operand);
  case EXCHANGE:
    break;
  }
  return false;
}

static bool with_constant(Step *step, uint8_t opcode) {
  size_t size = opcode == OPCODE_ARITHMETIC_8 || opcode == OPCODE_ARITHMETIC_BYTE ? 1 : 4;
  fetch_operand(step, size);
  int64_t value = fetch(step, size);
  if (opcode != OPCODE_STORE_CONSTANT && step->field == EXTENSION_COMPARE) {
    size_t width = opcode == OPCODE_ARITHMETIC_BYTE ? 1 : step->rex & REX_W ? WORD_SIZE : 4;
    bool is_below = !step->is_memory && *step->operand < (uint64_t)value;
    step->machine->flags = (step->machine->flags & ~(uint64_t)FLAG_CARRY) | is_below;
    return set_result(step, NULL, memcmp(step->operand, &value, width) != 0);
  }
  if (opcode == OPCODE_ARITHMETIC_BYTE)
    return step->has_gs && step->field == EXTENSION_ADD &&
           set_result(step, NULL, *(uint8_t *)step->operand += value);
  if ((step->is_memory && !step->has_gs) || !(step->rex & REX_W))
    return false;
  if (opcode != OPCODE_STORE_CONSTANT && step->field == EXTENSION_AND)
    return set_result(step, step->operand, *step->operand & value);
  if (step->field != EXTENSION_ADD)
    return false;
  if (opcode != OPCODE_STORE_CONSTANT)
    return set_result(step, step->operand, *step->operand + value);
  *step->operand = value;
  return true;
}

static bool through_operand(Step *step) {
  if (!fetch_own_operand(step, 0))
    return false;
  if (step->field == EXTENSION_JUMP)
    step->next = (const uint8_t *)*step->operand;
  return step->field == EXTENSION_JUMP ||
         (step->field == EXTENSION_PUSH && push(step, *step->operand));
}

static bool call(Step *step) {
  uint64_t landing = (uint64_t)step->next + sizeof(int32_t);
  return push(step, landing) && jump_by(step, sizeof(int32_t), ALWAYS);
}

static bool return_and_pop(Step *step) {
  uint64_t *stack_pointer = &step->machine->registers[RSP];
  int64_t popped = fetch(step, sizeof(uint16_t));
  step->next = *(const uint8_t **)*stack_pointer;
  *stack_pointer += WORD_SIZE + popped;
  return true;
}

static bool hash(Step *step, uint8_t opcode) {
  if (!fetch_own_operand(step, 0) || step->rex & REX_W)
    return false;
  uint32_t operand = (uint32_t)*step->operand;
  if (opcode == OPCODE_SHIFT)
    return set_result(step, step->operand, operand >> fetch(step, 1));
  step->machine->registers[step->field] = (uint32_t)(operand * fetch(step, sizeof(int32_t)));
  return true;
}

static bool rotate(Step *step) {
  const uint8_t head[] = {RORX_HEAD};
  if (memcmp(step->next, head, sizeof head) != 0)
    return false;
  step->next += sizeof head;
  fetch_operand(step, 1);
  uint32_t value = (uint32_t)*step->operand, count = (uint32_t)fetch(step, 1);
  step->machine->registers[step->field] = value >> count | value << -count % 32;
  return true;
}

static bool move_flags(Step *step, uint8_t opcode) {
  enum { ALWAYS_SET = 0x2 };
  uint64_t *flags = &step->machine->flags;
  uint8_t *al = (uint8_t *)&step->machine->registers[RAX];
  uint8_t *ah = al + 1;
  if (opcode == OPCODE_LAHF) {
    *ah = (*flags & FLAGS_IN_AH) | ALWAYS_SET;
  } else if (opcode == OPCODE_SAHF) {
    *flags = (*flags & ~(uint64_t)FLAGS_IN_AH) | (*ah & FLAGS_IN_AH);
  } else if (opcode == OPCODE_ADD_AL) {
    *flags = (*flags & ~(uint64_t)FLAG_OVERFLOW) | (*al ? FLAG_OVERFLOW : 0);
    *al += fetch(step, 1);
  } else {
    *al = (*flags & FLAG_OVERFLOW) != 0;
    step->next++;
  }
  return true;
}

static bool exchange_or_rest(const Step *step, uint8_t opcode) {
  uint64_t *registers = step->machine->registers;
  uint64_t other = registers[opcode & 7];
  registers[opcode & 7] = registers[RAX];
  registers[RAX] = other;
  return true;
}

static bool run(Step *step, uint8_t opcode) {
  switch (opcode) {
  case ADD_TO_OPERAND:
  case ADD_TO_REGISTER:
  case AND_TO_REGISTER:
  case SUBTRACT_FROM_OPERAND:
  case SUBTRACT_FROM_REGISTER:
  case COMPARE:
  case STORE:
  case LOAD:
  case LOAD_ADDRESS:
    return with_register(step, opcode);
  case OPCODE_ARITHMETIC_BYTE:
  case OPCODE_ARITHMETIC_8:
  case OPCODE_ARITHMETIC_32:
  case OPCODE_STORE_CONSTANT:
    return with_constant(step, opcode);
  case OPCODE_MOVE_CONSTANT | RCX:
  case OPCODE_MOVE_CONSTANT | (R11 & 7):
    step->machine->registers[(opcode & 7) | (step->rex & REX_B ? R8 : 0)] =
        step->rex & REX_W ? fetch(step, WORD_SIZE) : (uint32_t)fetch(step, sizeof(uint32_t));
    return true;
  case OPCODE_PUSH_REGISTER | RAX:
    return !step->rex && push(step, step->machine->registers[RAX]);
  case OPCODE_GROUP_5:
    return through_operand(step);
  case OPCODE_CALL:
    return call(step);
  case OPCODE_RETURN_AND_POP:
    return return_and_pop(step);
  case OPCODE_JUMP:
    return jump_by(step, sizeof(int32_t), ALWAYS);
  case OPCODE_SHORT_JUMP:
    return jump_by(step, sizeof(int8_t), ALWAYS);
  case OPCODE_JUMP_IF_RCX_ZERO:
    return jump_if_rcx_zero(step);
  case OPCODE_ESCAPE:
    opcode = *step->next++;
    if (opcode == OPCODE_ZERO_EXTEND_16)
      return zero_extend(step);
    if (opcode == OPCODE_SETO)
      return move_flags(step, opcode);
    return (opcode & ~(ALWAYS - 1)) == OPCODE_JUMP_IF &&
           jump_by(step, sizeof(int32_t), opcode & (ALWAYS - 1));
  case OPCODE_MULTIPLY_CONSTANT:
  case OPCODE_SHIFT:
    return hash(step, opcode);
  case PREFIX_VEX_3:
    return rotate(step);
  case OPCODE_LAHF:
  case OPCODE_SAHF:
  case OPCODE_ADD_AL:
    return move_flags(step, opcode);
  case OPCODE_NOP:
  case OPCODE_NOP | RSP:
    return exchange_or_rest(step, opcode);
  default:
    return false;
  }
}

bool interpret_one(Machine *machine) {
  Step step = {.machine = machine, .next = (const uint8_t *)machine->pc};
  const uint8_t *after_padding = step.next;
  while (*after_padding == PREFIX_OPERAND_SIZE)
    after_padding++;
  if (*after_padding == OPCODE_NOP)
    step.next = after_padding;
  step.has_gs = *step.next == PREFIX_GS;
  step.next += step.has_gs;
  if ((*step.next & ~(REX_W | REX_R | REX_X | REX_B)) == REX)
    step.rex = *step.next++;
  if (!run(&step, *step.next++))
    return false;
  machine->pc = (uint64_t)step.next;
  return true;
}
