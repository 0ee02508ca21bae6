// What kind of work an instruction does. The values are stored in files and
// must fit in four bits.
#pragma once
#include <stdbool.h>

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

  // Without PROFILE_HAS_ARITHMETIC_CLASSES, all of these are plain.
  INSTRUCTION_VECTOR,          // Packed integers, shuffles, and moves of 16 bytes or more.
  INSTRUCTION_VECTOR_FLOAT,    // Packed arithmetic, comparison or conversion.
  INSTRUCTION_SCALAR_FLOAT,    // The same on one number, be it x87, SSE or AVX. Moves are plain.
  INSTRUCTION_DIVISION,        // Of integers.
  INSTRUCTION_SCALAR_DIVISION, // Of floating-point numbers, or a square root.
  INSTRUCTION_VECTOR_DIVISION,
  INSTRUCTION_STRING, // With a `rep` prefix.
  INSTRUCTION_CLASS_COUNT,
} InstructionClass;

static inline bool instruction_is_vector(InstructionClass class) {
  return class == INSTRUCTION_VECTOR || class == INSTRUCTION_VECTOR_FLOAT ||
         class == INSTRUCTION_VECTOR_DIVISION;
}
