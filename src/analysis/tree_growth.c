#include "analysis/tree_growth.h"

#include "base/hash.h"
#include "base/map.h"
#include "base/memory.h"

#include <math.h>
#include <string.h>

// What has become of a shoot. Its children stand together, the largest first, and the first
// `taken` of them are in the tree.
typedef struct {
  uint64_t size;
  double size_left; // Of all its children that are not in the tree.
  uint32_t first_child, child_count, taken;
  uint32_t refused; // Children that were too small or too deep to become shoots.
  bool refused_is_estimate;
  int64_t *refused_cost;
} Progress;

typedef struct {
  uint64_t size;
  const Shoot *shoot;
} Ranked;

struct TreeGrowth {
  Arena *arena;
  const TreeRequest *request;
  size_t width;
  Divide *divide;
  void *source;
  Division division;
  VEC(Ranked) ranked;
  VEC(Shoot) shoots;
  VEC(Progress) progress; // By shoot.
  VEC(uint32_t) waiting;  // A heap of shoots: each parent's largest that is not taken.
  uint32_t focus;
  double least;
  size_t taken, remainders; // The nodes under the focus.
};

static uint64_t size_of(const TreeGrowth *growth, const int64_t *cost) {
  return value_magnitude(measure_value(growth->request->measure, cost));
}

static int64_t *keep(const TreeGrowth *growth, const int64_t *values) {
  int64_t *kept = values_new(growth->arena, 1, growth->width);
  return values ? memcpy(kept, values, growth->width * sizeof *values) : kept;
}

static bool goes_before(const TreeGrowth *growth, uint32_t a, uint32_t b) {
  const Progress *progress = growth->progress.items;
  return progress[a].size != progress[b].size ? progress[a].size > progress[b].size : a < b;
}

static void let_wait(TreeGrowth *growth, uint32_t shoot) {
  size_t at = VEC_PUSH(&growth->waiting, shoot);
  uint32_t *heap = growth->waiting.items;
  for (; at && goes_before(growth, shoot, heap[(at - 1) / 2]); at = (at - 1) / 2)
    heap[at] = heap[(at - 1) / 2];
  heap[at] = shoot;
}

static uint32_t pop_largest(TreeGrowth *growth) {
  uint32_t *heap = growth->waiting.items;
  size_t count = --growth->waiting.count, at = 0;
  uint32_t largest = heap[0], last = heap[count];
  for (size_t child; (child = 2 * at + 1) < count; at = child) {
    child += child + 1 < count && goes_before(growth, heap[child + 1], heap[child]);
    if (goes_before(growth, last, heap[child]))
      break;
    heap[at] = heap[child];
  }
  heap[at] = last;
  return largest;
}

static int compare_ranked(const void *left, const void *right) {
  const Ranked *a = left, *b = right;
  if (a->size != b->size)
    return a->size > b->size ? -1 : 1;
  FunctionId first = a->shoot->node.function, second = b->shoot->node.function;
  return (first > second) - (first < second);
}

static void add_shoot(TreeGrowth *growth, uint32_t parent, Shoot shoot, uint64_t size) {
  const TreeNode *above = &growth->shoots.items[parent].node;
  shoot.node.cost = keep(growth, shoot.node.cost);
  shoot.node.id = (uint32_t)hash_word(map_pack(above->id, shoot.node.function));
  shoot.node.depth = above->depth + 1;
  shoot.node.parent = parent;
  VEC_PUSH(&growth->shoots, shoot);
  VEC_PUSH(&growth->progress, (Progress){.size = size});
}

// Leaves in `ranked` the children that count at all.
static void divide_shoot(TreeGrowth *growth, uint32_t index) {
  Division *division = &growth->division;
  *division = (Division){.children = division->children};
  division->children.count = growth->ranked.count = 0;
  growth->divide(growth->source, growth->shoots.items, index, division);
  TreeNode *node = &growth->shoots.items[index].node;
  node->own = keep(growth, division->own);
  node->own_is_estimate = division->own_is_estimate;
  VEC_EACH (child, &division->children) {
    uint64_t size = size_of(growth, child->node.cost);
    if (size || (growth->request->accounts_for_all &&
                 (child->node.calls > 0 || !values_are_zero(child->node.cost, growth->width))))
      VEC_PUSH(&growth->ranked, (Ranked){size, child});
  }
}

static bool step_to(TreeGrowth *growth, FunctionId function) {
  if (growth->focus >= growth->request->most_depth)
    return false;
  divide_shoot(growth, growth->focus);
  VEC_EACH (child, &growth->ranked)
    if (child->shoot->node.function == function) {
      add_shoot(growth, growth->focus++, *child->shoot, child->size);
      return true;
    }
  return false;
}

TreeGrowth *tree_growth_start(Arena *arena, const TreeRequest *request, size_t width, Shoot root,
                              Divide *divide, void *source) {
  TreeGrowth *growth = memory_new(1, sizeof *growth);
  *growth = (TreeGrowth){arena, request, width, divide, .source = source};
  root.node.cost = keep(growth, root.node.cost);
  root.node.id = (uint32_t)hash_word(map_pack(request->direction + 1, root.node.function));
  VEC_PUSH(&growth->shoots, root);
  VEC_PUSH(&growth->progress, (Progress){.size = size_of(growth, root.node.cost)});
  for (size_t step = 0; step < request->path.count; step++)
    if (!step_to(growth, request->path.items[step]))
      break;
  return growth;
}

Shoot tree_growth_focus(const TreeGrowth *growth) {
  return growth->shoots.items[growth->focus];
}

static double size_of_focus(const TreeGrowth *growth) {
  return fmax(1, (double)growth->progress.items[growth->focus].size);
}

static uint32_t count_left_out(const Progress *progress) {
  return progress->child_count - progress->taken + progress->refused;
}

static bool has_remainder(const TreeGrowth *growth, uint32_t index) {
  const Progress *progress = &growth->progress.items[index];
  return count_left_out(progress) &&
         (growth->request->accounts_for_all || progress->size_left >= growth->least);
}

static void refuse(const TreeGrowth *growth, Progress *progress, const TreeNode *child) {
  if (!progress->refused++)
    progress->refused_cost = keep(growth, NULL);
  values_add(progress->refused_cost, child->cost, growth->width);
  progress->refused_is_estimate |= child->is_estimate;
}

static void open_shoot(TreeGrowth *growth, uint32_t index) {
  const TreeRequest *request = growth->request;
  divide_shoot(growth, index);
  TreeNode *node = &growth->shoots.items[index].node;
  Progress progress = growth->progress.items[index];
  node->is_shut = request->opens && !request->opens(request->context, node,
                                                    (double)progress.size / size_of_focus(growth));
  bool has_room = !node->is_shut && node->depth < request->most_depth;
  VEC_EACH (child, &growth->ranked) {
    progress.size_left += (double)child->size;
    if (has_room && (double)child->size >= growth->least)
      growth->ranked.items[progress.child_count++] = *child;
    else
      refuse(growth, &progress, &child->shoot->node);
  }
  growth->ranked.count = progress.child_count;
  VEC_SORT(&growth->ranked, compare_ranked);
  progress.first_child = (uint32_t)growth->shoots.count;
  growth->progress.items[index] = progress;
  VEC_EACH (child, &growth->ranked)
    add_shoot(growth, index, *child->shoot, child->size);
  if (progress.child_count)
    let_wait(growth, progress.first_child);
  growth->remainders += has_remainder(growth, index);
}

static void take_largest(TreeGrowth *growth) {
  uint32_t index = pop_largest(growth), parent = growth->shoots.items[index].node.parent;
  Progress *above = &growth->progress.items[parent];
  growth->remainders -= has_remainder(growth, parent);
  above->size_left -= (double)growth->progress.items[index].size;
  if (++above->taken < above->child_count)
    let_wait(growth, index + 1);
  growth->remainders += has_remainder(growth, parent);
  growth->taken++;
  open_shoot(growth, index);
}

static bool is_full(const TreeGrowth *growth) {
  const TreeRequest *request = growth->request;
  return growth->taken + (request->accounts_for_all ? 0 : growth->remainders) >=
         request->most_nodes;
}

static TreeNode make_remainder(const TreeGrowth *growth, uint32_t index) {
  Progress progress = growth->progress.items[index];
  const Shoot *children = growth->shoots.items + progress.first_child;
  for (uint32_t i = progress.taken; i < progress.child_count; i++)
    refuse(growth, &progress, &children[i].node);
  return (TreeNode){.cost = progress.refused_cost,
                    .own = keep(growth, NULL),
                    .calls = -1,
                    .depth = growth->shoots.items[index].node.depth + 1,
                    .function = NO_FUNCTION,
                    .remainder = progress.refused,
                    .is_estimate = progress.refused_is_estimate};
}

// The last node that was taken may have brought a remainder for which there is no room.
static CallTree put_in_order(const TreeGrowth *growth) {
  size_t room = growth->remainders;
  if (!growth->request->accounts_for_all && growth->taken + room > growth->request->most_nodes)
    room = growth->request->most_nodes - growth->taken;
  CallTree tree = {
      arena_new(growth->arena, growth->focus + 1 + growth->taken + room, sizeof(TreeNode)),
      .focus = growth->focus};
  for (; tree.count <= tree.focus; tree.count++)
    tree.nodes[tree.count] = growth->shoots.items[tree.count].node;

  typedef struct {
    uint32_t shoot, place, children_done;
  } Visit;
  AUTO_VEC VEC(Visit) visits = {0};
  VEC_PUSH(&visits, (Visit){tree.focus, tree.focus, 0});
  while (visits.count) {
    Visit *visit = &visits.items[visits.count - 1];
    const Progress *progress = &growth->progress.items[visit->shoot];
    uint32_t parent = visit->place;
    if (visit->children_done < progress->taken) {
      uint32_t child = progress->first_child + visit->children_done++;
      tree.nodes[tree.count] = growth->shoots.items[child].node;
      VEC_PUSH(&visits, (Visit){child, (uint32_t)tree.count, 0});
    } else {
      visits.count--;
      if (!room || !has_remainder(growth, visit->shoot))
        continue;
      tree.nodes[tree.count] = make_remainder(growth, visit->shoot);
      room--;
    }
    tree.nodes[tree.count++].parent = parent;
  }
  return tree;
}

CallTree tree_growth_finish(TreeGrowth *growth) {
  growth->least = growth->request->least_share * size_of_focus(growth);
  open_shoot(growth, growth->focus);
  while (growth->waiting.count && !is_full(growth))
    take_largest(growth);
  CallTree tree = put_in_order(growth);
  VEC_FREE(&growth->division.children);
  VEC_FREE(&growth->ranked);
  VEC_FREE(&growth->shoots);
  VEC_FREE(&growth->progress);
  VEC_FREE(&growth->waiting);
  free(growth);
  return tree;
}
