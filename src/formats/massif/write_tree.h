// Writes the tree of a detailed snapshot: who holds the heap, from the allocator's callers outward.
#pragma once
#include "formats/heap/history.h"

#include <stdio.h>

typedef struct {
  size_t depth;             // Inlined frames do not count.
  double threshold_percent; // Of the snapshot's total.
  char **allocators;        // Functions that count as the allocator. The list ends with a null.
  bool shows_below_main;
} MassifTreeStyle;

// Whether the list has one of a function's names.
bool massif_names_function(char **names, Str name, Str full_name);

void massif_write_tree(FILE *stream, const Profile *profile, const KeptMoment *snapshot,
                       const MassifTreeStyle *style);
