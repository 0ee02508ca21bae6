// What an x86-64 instruction in a profile's machine code reads and writes.
#pragma once
#include "model/profile.h"

// A register, the flags, or a local or global variable. Any other memory is an element.
typedef uint64_t Holder;
enum { HOLDER_NONE, HOLDER_FLAGS, MOST_HOLDERS = 4 };

typedef enum {
  OPERATION_OTHER,
  OPERATION_COMPARE,
  OPERATION_BRANCH, // A conditional jump.
  OPERATION_CALL,
} OperationKind;

typedef struct {
  OperationKind kind;
  Holder sources[MOST_HOLDERS], results[MOST_HOLDERS]; // Each source is listed once.
  uint32_t source_count, result_count;
  bool loads, stores; // An element, at an address made of the next two.
  Holder base, index;
  bool multiplies, subtracts, has_constant, is_for_equality;
} Operation;

// One function's code.
typedef struct {
  const Code *first, *end;
  FunctionId function;
  bool has_frame_pointer;
} Operations;

Operations operations_of(const Profile *profile, FunctionId function);

// An instruction that the profile lacks does nothing.
Operation operation_at(const Operations *code, uint64_t address);
