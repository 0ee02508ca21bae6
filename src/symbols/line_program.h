// Runs a line table's program, in constant memory.
#pragma once
#include "symbols/line_table.h"

// Code that one row describes. Of several rows at one address, the last counts.
typedef struct {
  uint64_t start, end;
  uint64_t sequence_start; // Linkers move the sequences of discarded code to 0 or to -1.
  uint64_t file;
  uint32_t line;
} LineSpan;

typedef struct {
  const LineTable *table;
  Cursor code;
  uint64_t address, file, line;
  bool in_sequence;
  LineSpan open; // The last row, which the next one ends.
} LineProgram;

LineProgram line_program_start(const LineTable *table);

// Returns false at the end, where `program->code.failed` tells of damage.
bool line_program_next(LineProgram *program, LineSpan *span);
