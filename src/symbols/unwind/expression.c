#include "symbols/unwind/expression.h"

#include <dwarf.h>

enum { GREATEST_DEPTH = 32, VALUE_BITS = 64 };

typedef struct {
  uint64_t values[GREATEST_DEPTH];
  size_t depth;
  bool failed;
} Operands;

static void push(Operands *operands, uint64_t value) {
  if (operands->depth == GREATEST_DEPTH)
    operands->failed = true;
  else
    operands->values[operands->depth++] = value;
}

static uint64_t peek(Operands *operands, uint64_t from_top) {
  operands->failed |= from_top >= operands->depth;
  return operands->failed ? 0 : operands->values[operands->depth - 1 - from_top];
}

static uint64_t pop(Operands *operands) {
  uint64_t value = peek(operands, 0);
  operands->depth -= !operands->failed;
  return value;
}

static uint64_t combine(Operands *operands, uint8_t atom) {
  uint64_t right = pop(operands);
  uint64_t left = pop(operands);
  switch (atom) {
  case DW_OP_plus:
    return left + right;
  case DW_OP_minus:
    return left - right;
  case DW_OP_mul:
    return left * right;
  case DW_OP_and:
    return left & right;
  case DW_OP_or:
    return left | right;
  case DW_OP_xor:
    return left ^ right;
  case DW_OP_shl:
    return right < VALUE_BITS ? left << right : 0;
  case DW_OP_shr:
    return right < VALUE_BITS ? left >> right : 0;
  case DW_OP_eq:
    return left == right;
  case DW_OP_ne:
    return left != right;
  case DW_OP_ge:
    return (int64_t)left >= (int64_t)right;
  case DW_OP_gt:
    return (int64_t)left > (int64_t)right;
  case DW_OP_le:
    return (int64_t)left <= (int64_t)right;
  case DW_OP_lt:
    return (int64_t)left < (int64_t)right;
  default:
    operands->failed = true;
    return 0;
  }
}

static void calculate(Operands *operands, const Dwarf_Op *operation) {
  uint8_t atom = operation->atom;
  if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31) {
    push(operands, atom - DW_OP_lit0);
  } else if (atom >= DW_OP_const1u && atom <= DW_OP_consts) {
    push(operands, operation->number);
  } else if (atom == DW_OP_plus_uconst) {
    push(operands, pop(operands) + operation->number);
  } else if (atom == DW_OP_neg || atom == DW_OP_not) {
    push(operands, ~pop(operands) + (atom == DW_OP_neg));
  } else if (atom == DW_OP_dup || atom == DW_OP_over || atom == DW_OP_pick) {
    push(operands, peek(operands, atom == DW_OP_pick ? operation->number : atom == DW_OP_over));
  } else if (atom == DW_OP_drop) {
    pop(operands);
  } else if (atom == DW_OP_swap) {
    uint64_t top = pop(operands);
    uint64_t below = pop(operands);
    push(operands, top);
    push(operands, below);
  } else if (atom != DW_OP_nop) {
    push(operands, combine(operands, atom));
  }
}

// On x86 the program counter is the register after the general ones.
static bool push_register(Operands *operands, const Registers *registers, uint64_t number,
                          uint64_t offset) {
  const Machine *machine = registers->machine;
  bool is_pc = machine->calls_push && number == machine->register_count;
  if (!is_pc && !registers_have(registers, number))
    return false;
  push(operands, (is_pc ? registers->pc : registers->values[number]) + offset);
  return true;
}

UnwindEnd expression_evaluate(const Recipe *recipe, const Registers *registers,
                              uint64_t frame_address, const StackMemory *stack, uint64_t *result) {
  const Machine *machine = registers->machine;
  Operands operands = {0};
  for (size_t i = 0; i < recipe->operation_count && !operands.failed; i++) {
    const Dwarf_Op *operation = &recipe->operations[i];
    uint8_t atom = operation->atom;
    if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31) {
      if (!push_register(&operands, registers, atom - DW_OP_breg0, operation->number))
        return UNWIND_LACKS_REGISTER;
    } else if (atom == DW_OP_bregx) {
      if (!push_register(&operands, registers, operation->number, operation->number2))
        return UNWIND_LACKS_REGISTER;
    } else if (atom == DW_OP_call_frame_cfa) {
      push(&operands, frame_address);
    } else if (atom == DW_OP_deref) {
      uint64_t word;
      if (!stack_memory_read(stack, machine_wrap(machine, pop(&operands)), machine->word_size,
                             &word))
        return UNWIND_PAST_COPY;
      push(&operands, word);
    } else {
      calculate(&operands, operation);
    }
  }
  *result = machine_wrap(machine, pop(&operands));
  return operands.failed ? UNWIND_NO_RULE : UNWIND_GOES_ON;
}
