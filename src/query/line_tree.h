// A scope's lines, each with what it calls and inlines. An inlined call that is unfolded has lines
// of its own, to any depth. One that is folded has the self cost of all the code within it, and
// the calls which that code makes. So the self costs of a tree add up to that of the scope's code.
#pragma once
#include "query/places.h"

typedef enum { LINE_NODE_ROOT, LINE_NODE_LINE, LINE_NODE_INLINED, LINE_NODE_CALL } LineNodeKind;

typedef struct LineNode {
  LineNodeKind kind;
  PlaceId place;
  Row row;          // A line's has no name. Code with no line is one line, number 0 of no file.
  bool is_unfolded; // For a line, this only asks that all its calls be listed.
  int64_t cost;     // Inclusive, in the measure.
  int64_t held;     // Self, with that of the nodes below.
  struct LineNode *parent;
  // Lines by file and number, with the function's own file first. Calls by cost.
  struct LineNode **children;
  size_t child_count;
} LineNode;

// Returns the root, whose row is `function`.
const LineNode *line_tree_new(Arena *arena, const Scope *scope, const Row *function,
                              const PlaceIds *unfolded, const Measure *measure);
