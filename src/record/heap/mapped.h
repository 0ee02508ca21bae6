// The anonymous mappings that one process has made.
#pragma once
#include "preload/heap/protocol.h"

#include <glib.h>

// Zeroed, it is empty.
typedef struct {
  GTree *ranges; // Disjoint.
  int64_t bytes;
} MappedRanges;

// Returns by how much that changes `bytes`. A call that the kernel must refuse changes nothing.
int64_t mapped_apply(MappedRanges *mapped, HeapMapKind kind, const HeapMapCall *call);

void mapped_free(MappedRanges *mapped);
