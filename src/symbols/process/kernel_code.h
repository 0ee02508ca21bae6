// Names the code of the kernel and its modules, from a list of symbols that is of the same build.
#pragma once
#include "symbols/process/identity.h"
#include "symbols/process/kallsyms.h"
#include "symbols/process/mapping.h"
#include "symbols/process/place_rows.h"

typedef struct KernelPart KernelPart;

// Set `rows` and `identity`, and zero the rest.
typedef struct {
  PlaceRows *rows;
  Identity *identity;
  const char *build_id; // That the kernel's mapping gave; null without one.
  uint64_t start, end;  // Of that mapping.
  Kallsyms live, copy;  // The running kernel's list, and that in perf's cache.
  const char *live_problem;
  bool has_sought_copy, has_copy;
  KernelPart *live_part; // A live recording has only one, and names its locations at the end.
  VEC(LocationId) unnamed;
  Arena arena;
} KernelCode;

void kernel_code_free(KernelCode *kernel);

KernelPart *kernel_code_add(KernelCode *kernel, const Mapping *mapping);

// `part` is null for an address in no mapping.
LocationId kernel_code_locate(KernelCode *kernel, KernelPart *part, uint64_t address);

// Reads the symbols that a live recording will need.
void kernel_code_prepare(KernelCode *kernel);

void kernel_code_finish(KernelCode *kernel);
