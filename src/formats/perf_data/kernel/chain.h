// Joins what a sample has of its stack: its address, the kernel's call chain, the processor's
// record of calls (LBR), and a copy of the user's stack to unwind.
#pragma once
#include "formats/perf_data/kernel/record.h"
#include "formats/stack_rows.h"
#include "symbols/process/symbolizer.h"

// Set the first three fields and zero the rest. Free `frames` afterwards.
typedef struct {
  Symbolizer *symbolizer;
  StackRows *rows;
  const char *architecture; // As `uname -m` prints it.
  LocationIds frames;       // Innermost first.
  bool is_deferred;         // The user's frames follow in a record of their own, with this cookie.
  uint64_t cookie;
  uint64_t foreign_stack_count; // Of copies that were of a machine that we cannot unwind.
} Chain;

// Replaces the frames. The first is always the sample's own address, if it has one.
void chain_read(Chain *chain, const Record *record, const Attribute *attribute,
                const SampleRecord *sample);

// Appends a deferred chain's frames.
void chain_append_user(Chain *chain, uint32_t process_id, Wire addresses);
