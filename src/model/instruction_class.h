// What kind of work an instruction does. The values are stored in files and
// must fit in four bits.
#pragma once

typedef enum {
  INSTRUCTION_UNKNOWN,
  INSTRUCTION_PLAIN,
  INSTRUCTION_JUMP,
  INSTRUCTION_CONDITIONAL_JUMP,
  INSTRUCTION_INDIRECT_JUMP,
  INSTRUCTION_CALL,
  INSTRUCTION_INDIRECT_CALL,
  INSTRUCTION_RETURN,
  INSTRUCTION_SYSTEM_CALL,
  INSTRUCTION_CLASS_COUNT,
} InstructionClass;
