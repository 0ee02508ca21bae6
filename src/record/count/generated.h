// What a process ran in generated code. Its runtime may name that code only as it exits, so
// the counts wait here, under provisional functions: the addresses that were called.
//
// Past a limit only costly code is kept in detail, so that memory stays bounded.
#pragma once
#include "record/count/jit_logs.h"
#include "record/count/tally.h"
#include "translator/protocol.h"

// A provisional FunctionId is this bit and an index. Index 0 stands for all the functions that
// were too cheap to keep.
#define FUNCTION_PROVISIONAL (UINT32_C(1) << 31)

// Shared by all processes.
typedef struct {
  size_t functions, entries;
  int64_t cost; // Of all generated code so far.
} GeneratedBudget;

typedef struct {
  Tally tally; // Runs and jumps in generated code, and calls to and from it.
  VEC(JournalFunction) functions;
  Map function_ids;
  VEC(StackId) stacks; // The profile's that have provisional functions.
  size_t budgeted_entries;
  JitLogs logs;
} Generated;

static inline bool function_is_provisional(FunctionId function) {
  return function & FUNCTION_PROVISIONAL;
}

Generated generated_new(uint32_t process_id, const Generated *parent);
void generated_free(Generated *generated);

// Keeps only the logs, for the counts that follow.
void generated_forget_counts(Generated *generated);

FunctionId generated_function(Generated *generated, const JournalFunction *function, int64_t cost,
                              GeneratedBudget *budget);

static inline const JournalFunction *generated_get(const Generated *generated, FunctionId id) {
  return &generated->functions.items[id & ~FUNCTION_PROVISIONAL];
}

// Whether a block or call of this cost keeps its own address, or goes to its function's entry.
bool generated_keeps_detail(Generated *generated, FunctionId function, int64_t cost,
                            GeneratedBudget *budget);

bool generated_is_over(const GeneratedBudget *budget);
