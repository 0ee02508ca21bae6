// Which functions can run under a set of calls, and which can run outside it. Each of the 64
// bits of a mask answers for a different set, so that one walk of the graph serves them all.
#pragma once
#include "analysis/digraph.h"

#include <stdbool.h>

typedef uint64_t SetMask;
enum { NESTING_SETS = 64 };

typedef struct {
  const Digraph *links;
  const bool *is_root;
  SetMask *members; // By edge: the sets that it is in. The user fills and clears this.
  SetMask *under;   // By component.
  SetMask *outside; // By node.
  Buckets nodes;    // By component.
  uint32_t *queue;
  bool *is_queued;
} Nesting;

Nesting nesting_new(Arena *arena, const Digraph *links, const bool *is_root);

// Brings `under` and `outside` up to date with `members`.
void nesting_solve(Nesting *nesting);

static inline SetMask nesting_under(const Nesting *nesting, uint32_t node) {
  return nesting->under[nesting->links->components[node]];
}
