#include "formats/svg/flames.h"

enum { MOST_BOXES = 10000, MOST_DEPTH = 500, BOXES_IN_TOTAL = 10000 };

static CallTree grow_tree(Flames *flames, const Profile *profile) {
  Arena *arena = &flames->arena;
  Measure measure = measure_of_event(arena, profile, 0);
  TreeRequest request = {.measure = &measure,
                         .least_share = *flames->graph.is_signed ? 0 : 1.0 / BOXES_IN_TOTAL,
                         .most_depth = MOST_DEPTH,
                         .most_nodes = MOST_BOXES,
                         .accounts_for_all = true};
  return profile_has_stacks(profile)
             ? call_tree_exact(arena, paths_new(arena, profile), &request)
             : call_tree_estimate(arena, flow_new(arena, &flames->graph), &request);
}

// A node keeps whatever its children do not take.
static void measure_widths(Flames *flames) {
  const CallTree *tree = &flames->tree;
  int64_t *taken = arena_new(&flames->arena, tree->count, sizeof *taken);
  for (size_t i = tree->count; i--;) {
    const TreeNode *node = &tree->nodes[i];
    Box *box = &flames->boxes[i];
    box->width += (double)value_magnitude(value_difference(*node->cost, taken[i]));
    flames->is_pruned |= (node->remainder && *node->cost) ||
                         (node->depth == MOST_DEPTH && *node->cost != *node->own);
    if (box->width > 0 && node->depth > flames->depth)
      flames->depth = node->depth;
    if (i) {
      taken[node->parent] = value_sum(taken[node->parent], *node->cost);
      flames->boxes[node->parent].width += box->width;
    }
  }
}

static void place_boxes(Flames *flames) {
  const CallTree *tree = &flames->tree;
  const Profile *profile = flames->graph.profile;
  double *next_left = arena_new(&flames->arena, tree->count, sizeof *next_left);
  double whole = flames->boxes[0].width;
  flames->boxes[0].width = 1;
  for (size_t i = 1; i < tree->count && whole > 0; i++) {
    Box *box = &flames->boxes[i];
    const TreeNode *node = &tree->nodes[i];
    ObjectId object = node->function < profile->functions.count
                          ? profile->functions.items[node->function].object
                          : flames->boxes[node->parent].object;
    *box = (Box){next_left[node->parent], box->width / whole, object};
    next_left[i] = box->left;
    next_left[node->parent] += box->width;
  }
}

void flames_init(Flames *flames, const Profile *profile) {
  *flames = (Flames){.view = {.profile = *profile}};
  flames->graph = graph_new(&flames->view);
  flames->tree = grow_tree(flames, profile);
  flames->boxes = arena_new(&flames->arena, flames->tree.count, sizeof(Box));
  measure_widths(flames);
  place_boxes(flames);
}

void flames_free(Flames *flames) {
  graph_free(&flames->graph);
  arena_free(&flames->arena);
}
