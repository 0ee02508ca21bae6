// Turns the trees of Massif's snapshots into what each stack held. A tree's root is the allocator,
// and a node's children are its callers.
#pragma once
#include "formats/heap/frames.h"
#include "formats/heap/history.h"
#include "formats/input.h"

typedef struct MassifTrees MassifTrees;

MassifTrees *massif_trees_new(HeapFrames *frames);
void massif_trees_free(MassifTrees *trees);

// Begins a tree, whose stacks are to be added to `holdings`.
void massif_trees_begin(MassifTrees *trees, int64_t live_bytes, Holdings *holdings);

// Whether the tree wants more nodes.
bool massif_trees_are_open(const MassifTrees *trees);

// Reads "n2: 120 0x40069A: foo (a.c:48)", with its indentation. An error gives only the cause.
bool massif_trees_read_node(MassifTrees *trees, Str line, Error *error);

// Ends a tree that was cut short: its open nodes keep what their children did not take.
bool massif_trees_close(MassifTrees *trees, Error *error);

// Whether some nodes were larger than their parent had room for, and were cut down to that.
bool massif_trees_overflowed(const MassifTrees *trees);
