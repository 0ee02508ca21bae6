// A listing laid out for reading, with its jumps as arrows in lanes beside it.
#pragma once
#include "query/listing.h"

#define NO_ROW UINT32_MAX

// An instruction with several callees or targets has a row for each, after its own.
typedef enum { CODE_INSTRUCTION, CODE_CALL, CODE_JUMP, CODE_FUNCTION, CODE_GAP } CodeRowKind;

typedef struct {
  CodeRowKind kind;
  const Instruction *instruction; // For a function's heading or a gap, the one that follows.
  uint32_t part;                  // Which call or jump.
  uint32_t target;                // The row that it jumps to, or NO_ROW.
} CodeRow;

typedef struct {
  uint32_t from, to; // Rows.
  uint32_t lane;     // From 1, nearest the code. 0 if it is too long, or no lane is free.
  int64_t taken;
} Arrow;

typedef struct {
  VEC(CodeRow) rows;
  VEC(Arrow) arrows; // Those with one target share a lane.
  uint32_t lane_count;
} CodeRows;

// `names_functions` puts a heading over the code of each function.
CodeRows code_rows_new(Listing listing, bool names_functions);
void code_rows_free(CodeRows *rows);

// Returns null unless the row shows one.
const ListedJump *code_row_jump(const CodeRow *row);
const Row *code_row_call(const CodeRow *row);
