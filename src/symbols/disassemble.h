// Machine code as text, in the AT&T syntax that objdump prints.
#pragma once
#include "base/str.h"
#include "model/profile.h"

#include <stdbool.h>
#include <stdint.h>

enum { DISASSEMBLY_TEXT_SIZE = 160 };

typedef enum {
  TARGET_NONE,
  TARGET_BRANCH, // Where a direct jump or call leads. The text ends with it, as "0x1234".
  TARGET_MEMORY, // What a RIP-relative operand addresses. The text has only the displacement.
} TargetKind;

typedef struct {
  char text[DISASSEMBLY_TEXT_SIZE]; // "mov    0x10(%rax,%rbx,8),%rcx"
  uint32_t size;                    // In bytes.
  TargetKind target_kind;
  uint64_t target;
} Disassembly;

// Whether code of a profile's `architecture` can be decoded.
bool disassemble_supports(Str architecture);

// Decodes the instruction at `address`, and fails only if that lies outside
// `code`. Bytes that are no instruction give "(bad)", with size 1.
bool disassemble_instruction(const Code *code, uint64_t address, Disassembly *result);

// Returns the size of the instruction that `bytes` start with, or 0 if there is none.
size_t disassemble_size(Str bytes);

// The same for its class, which is unknown if there is none, and may need arithmetic_settle.
InstructionClass disassemble_class(Str bytes);
