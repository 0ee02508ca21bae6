// A treap whose keys are the ranges' starts. Its priorities are random, so that no input can make
// it deep.
#include "symbols/process/range_tree.h"

#include "base/hash.h"

#include <glib.h>

struct RangeNode {
  uint64_t start, last;
  RangeNode *lower, *higher;
  uint64_t owner;
  uint32_t value, priority;
};

typedef struct {
  RangeForest *forest;
  uint64_t owner;
} Editor;

static RangeNode *add_node(const Editor *editor, RangeNode contents) {
  RangeNode *node = arena_new(&editor->forest->arena, 1, sizeof *node);
  *node = contents;
  node->owner = editor->owner;
  return node;
}

static RangeNode *new_range(const Editor *editor, uint64_t start, uint64_t last, uint32_t value) {
  RangeForest *forest = editor->forest;
  forest->random = (forest->random ? forest->random : g_random_int()) + GOLDEN_RATIO;
  uint32_t priority = (uint32_t)hash_word(forest->random);
  return add_node(editor,
                  (RangeNode){.start = start, .last = last, .value = value, .priority = priority});
}

static RangeNode *own(const Editor *editor, RangeNode *node) {
  return node->owner == editor->owner ? node : add_node(editor, *node);
}

static RangeNode *join(const Editor *editor, RangeNode *lower, RangeNode *higher) {
  RangeNode *root, **link = &root;
  while (lower && higher) {
    if (lower->priority > higher->priority) {
      *link = own(editor, lower);
      link = &(*link)->higher;
      lower = *link;
    } else {
      *link = own(editor, higher);
      link = &(*link)->lower;
      higher = *link;
    }
  }
  *link = lower ? lower : higher;
  return root;
}

// Divides a tree, and any range that straddles `address`, into what lies below that and the rest.
static void split(const Editor *editor, RangeNode *node, uint64_t address, RangeNode **lower,
                  RangeNode **higher) {
  RangeNode **lower_link = lower, **higher_link = higher, *last_below = NULL;
  while (node) {
    node = own(editor, node);
    if (node->start < address) {
      *lower_link = last_below = node;
      lower_link = &node->higher;
      node = node->higher;
    } else {
      *higher_link = node;
      higher_link = &node->lower;
      node = node->lower;
    }
  }
  *lower_link = *higher_link = NULL;
  if (last_below && last_below->last >= address) {
    *higher =
        join(editor, new_range(editor, address, last_below->last, last_below->value), *higher);
    last_below->last = address - 1;
  }
}

void range_tree_set(RangeForest *forest, RangeTree *tree, uint64_t start, uint64_t size,
                    uint32_t value) {
  if (!size)
    return;
  if (!tree->owner)
    tree->owner = ++forest->last_owner;
  Editor editor = {forest, tree->owner};
  uint64_t last = start + MIN(size - 1, UINT64_MAX - start);
  RangeNode *below, *replaced, *above = NULL;
  split(&editor, tree->root, start, &below, &replaced);
  if (last < UINT64_MAX)
    split(&editor, replaced, last + 1, &replaced, &above);
  tree->root = join(&editor, join(&editor, below, new_range(&editor, start, last, value)), above);
}

bool range_tree_find(const RangeTree *tree, uint64_t address, uint32_t *value) {
  const RangeNode *node = tree->root;
  while (node && (address < node->start || address > node->last))
    node = address < node->start ? node->lower : node->higher;
  if (node)
    *value = node->value;
  return node != NULL;
}

bool range_tree_find_last_start(const RangeTree *tree, uint64_t address, uint64_t *start,
                                uint32_t *value) {
  const RangeNode *found = NULL;
  for (const RangeNode *node = tree->root; node; node = found == node ? node->higher : node->lower)
    found = node->start <= address ? node : found;
  if (found) {
    *start = found->start;
    *value = found->value;
  }
  return found != NULL;
}

RangeTree range_tree_copy(RangeTree *tree) {
  tree->owner = 0;
  return *tree;
}
