// The profile's functions for generated code, with their bytes and lines.
#pragma once
#include "record/count/jit_logs.h"
#include "translator/protocol.h"

typedef struct {
  uint64_t address;
  FunctionId function;
  StringId file;
  uint32_t line;
} GeneratedLine;

typedef struct {
  Profile *profile;
  ObjectId object;
  Map named, nameless;
  VEC(GeneratedLine) lines;
} GeneratedRows;

// Code of equal name, size and bytes is one function wherever it lay, in whichever process.
// It has the address at which it was first seen.
FunctionId generated_rows_named(GeneratedRows *rows, const JitLogs *logs, const JitRange *range);

// Other processes share it only if they inherited it by a fork.
FunctionId generated_rows_nameless(GeneratedRows *rows, const JournalFunction *function,
                                   uint32_t process_id);

// For once the profile has its locations.
void generated_rows_add_lines(GeneratedRows *rows);

void generated_rows_free(GeneratedRows *rows);
