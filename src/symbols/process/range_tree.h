// Disjoint ranges of addresses, each with a number, where a new range replaces what lay there.
// Every operation takes logarithmic time, and a copy shares its nodes with the original.
#pragma once
#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct RangeNode RangeNode;

// Holds the nodes of trees that may be copies of one another. Zeroed, it is ready.
typedef struct {
  Arena arena;
  uint64_t last_owner, random;
} RangeForest;

// Zeroed, it is empty.
typedef struct {
  RangeNode *root;
  uint64_t owner; // The nodes that bear this number are its alone, and change in place.
} RangeTree;

// A range that would pass the last address ends there.
void range_tree_set(RangeForest *forest, RangeTree *tree, uint64_t start, uint64_t size,
                    uint32_t value);

bool range_tree_find(const RangeTree *tree, uint64_t address, uint32_t *value);

// Finds the last range that starts at or before `address`.
bool range_tree_find_last_start(const RangeTree *tree, uint64_t address, uint64_t *start,
                                uint32_t *value);

RangeTree range_tree_copy(RangeTree *tree);
