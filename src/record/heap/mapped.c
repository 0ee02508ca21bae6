#include "record/heap/mapped.h"

#include "base/processor.h"

enum { ADDRESS_BITS = 57 };

// Keys are the ranges' ends, and values their starts.
static int compare_ends(const void *a, const void *b) {
  return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static void add(MappedRanges *mapped, uintptr_t start, uintptr_t end) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): only keys and values
  g_tree_insert(mapped->ranges, GSIZE_TO_POINTER(end), GSIZE_TO_POINTER(start));
  mapped->bytes += (int64_t)(end - start);
}

// Returns whether any of it was there.
static bool take_out(MappedRanges *mapped, uintptr_t start, uintptr_t end) {
  for (bool was_there = false;; was_there = true) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): only a key
    GTreeNode *node = g_tree_upper_bound(mapped->ranges, GSIZE_TO_POINTER(start));
    if (!node || start == end || (uintptr_t)g_tree_node_value(node) >= end)
      return was_there;
    uintptr_t old_start = (uintptr_t)g_tree_node_value(node);
    uintptr_t old_end = (uintptr_t)g_tree_node_key(node);
    g_tree_remove(mapped->ranges, g_tree_node_key(node));
    mapped->bytes -= (int64_t)(old_end - old_start);
    if (old_start < start)
      add(mapped, old_start, start);
    if (old_end > end)
      add(mapped, end, old_end);
  }
}

static uintptr_t end_of(uint64_t start, uint64_t size) {
  return page_start(start + size + page_size() - 1);
}

int64_t mapped_apply(MappedRanges *mapped, HeapMapKind kind, const HeapMapCall *call) {
  if (call->start % page_size() || !call->size ||
      (call->start | call->size | call->old_start | call->old_size) >> ADDRESS_BITS)
    return 0;
  mapped->ranges = mapped->ranges ?: g_tree_new(compare_ends);
  int64_t before = mapped->bytes;
  bool is_anonymous = kind == MAP_IS_ANONYMOUS ||
                      (kind == MAP_IS_MOVED &&
                       take_out(mapped, call->old_start, end_of(call->old_start, call->old_size)));
  take_out(mapped, call->start, end_of(call->start, call->size));
  if (is_anonymous)
    add(mapped, call->start, end_of(call->start, call->size));
  return mapped->bytes - before;
}

void mapped_free(MappedRanges *mapped) {
  g_clear_pointer(&mapped->ranges, g_tree_unref);
}
