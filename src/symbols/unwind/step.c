#include "symbols/unwind/step.h"

#include "symbols/unwind/expression.h"

typedef struct {
  const Registers *registers;
  const StackMemory *stack;
  uint64_t address;
} Frame;

const char *unwind_end_reason(UnwindEnd end) {
  static const char *const reasons[UNWIND_END_COUNT] = {
      [UNWIND_GOES_ON] = "",
      [UNWIND_WHOLE] = "",
      [UNWIND_PAST_COPY] = "the stack was deeper than the part that was copied",
      [UNWIND_NO_BINARY] = "a file on the way is missing or of another build",
      [UNWIND_NO_RULE] = "code on the way has neither unwind data nor a frame pointer",
      [UNWIND_LACKS_REGISTER] = "a register that is needed was not recorded",
      [UNWIND_ASTRAY] = "the unwind data led to no caller",
  };
  return reasons[end];
}

static inline UnwindEnd load(const Frame *frame, const Recipe *recipe, uint64_t address,
                             uint64_t *value) {
  const Registers *registers = frame->registers;
  if (stack_memory_read(frame->stack, address, registers->machine->word_size, value))
    return UNWIND_GOES_ON;
  if (address >= registers->values[registers->machine->stack_pointer])
    return UNWIND_PAST_COPY;
  // Compilers leave a rule in force after the epilogue has popped its register.
  if (!registers_have(registers, recipe->target))
    return UNWIND_ASTRAY;
  *value = registers->values[recipe->target];
  return UNWIND_GOES_ON;
}

static inline UnwindEnd follow(const Frame *frame, const Recipe *recipe, uint64_t *value) {
  const Registers *registers = frame->registers;
  uint64_t offset = (uint64_t)recipe->offset;
  if (recipe->kind == RECIPE_AT_FRAME)
    return load(frame, recipe, frame->address + offset, value);
  if (recipe->kind == RECIPE_REGISTER) {
    *value = registers->values[recipe->base] + offset;
    return registers_have(registers, recipe->base) ? UNWIND_GOES_ON : UNWIND_LACKS_REGISTER;
  }
  if (recipe->kind == RECIPE_FRAME) {
    *value = frame->address + offset;
    return UNWIND_GOES_ON;
  }
  UnwindEnd end = expression_evaluate(recipe, registers, frame->address, frame->stack, value);
  return end == UNWIND_GOES_ON && recipe->kind == RECIPE_AT_EXPRESSION
             ? load(frame, recipe, *value, value)
             : end;
}

UnwindEnd unwind_step(Registers *registers, const FrameRule *rule, const StackMemory *stack) {
  const Machine *machine = registers->machine;
  if (rule->return_address.kind == RECIPE_UNDEFINED)
    return UNWIND_WHOLE;
  Frame frame = {.registers = registers, .stack = stack};
  uint64_t frame_address, return_address;
  UnwindEnd end = follow(&frame, &rule->frame_address, &frame_address);
  if (end != UNWIND_GOES_ON)
    return end;
  frame.address = frame_address;
  // A handler may run on a stack of its own.
  if (frame.address < registers->values[machine->stack_pointer] &&
      !(rule->flags & RULE_IS_SIGNAL_FRAME))
    return UNWIND_ASTRAY;
  end = follow(&frame, &rule->return_address, &return_address);
  if (end != UNWIND_GOES_ON)
    return end;

  uint64_t values[REGISTER_COUNT];
  uint32_t found = 0;
  for (size_t i = 0; i < rule->saved_count; i++)
    found |= (uint32_t)(follow(&frame, &rule->saved[i], &values[i]) == UNWIND_GOES_ON) << i;
  registers->known &= machine->preserved;
  registers_set(registers, machine->stack_pointer, frame.address);
  for (size_t i = 0; i < rule->saved_count; i++)
    if (found >> i & 1)
      registers_set(registers, rule->saved[i].target, values[i]);
    else
      registers->known &= ~(UINT32_C(1) << rule->saved[i].target);
  registers->pc = return_address & machine->address_mask;
  return registers->pc ? UNWIND_GOES_ON : UNWIND_WHOLE;
}
