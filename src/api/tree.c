#include "api/tree.h"

#include "api/anchor.h"
#include "api/reply.h"
#include "base/memory.h"

static const char *const DIRECTION_NAMES[] = {[TO_CALLEES] = "callees", [TO_CALLERS] = "callers"};
static const char *const ROOT_NAMES[] = {"profile", "selection"};

bool tree_read_request(const Query *query, TreeRequest *request) {
  size_t direction = TO_CALLEES, is_of_selection = false;
  if (!arguments_choice(query->arguments, "direction", DIRECTION_NAMES, COUNT_OF(DIRECTION_NAMES),
                        &direction, query->error) ||
      !arguments_choice(query->arguments, "root", ROOT_NAMES, COUNT_OF(ROOT_NAMES),
                        &is_of_selection, query->error))
    return false;
  *request = (TreeRequest){
      .root = is_of_selection ? anchor_of_subject(query) : NULL,
      .direction = (Direction)direction,
      .measure = query->sizing,
      .most_depth = SIZE_MAX,
      .most_nodes = SIZE_MAX,
  };
  return true;
}

CallTree tree_find(Arena *arena, const Query *query, const TreeRequest *request) {
  const Profile *profile = query->graph->profile;
  bool is_exact = request->root && query->subject->row.inlined ? whole_stacks_exist(profile)
                                                               : profile_has_stacks(profile);
  return is_exact ? call_tree_exact(arena, lens_paths(query->lens), request)
                  : call_tree_estimate(arena, lens_flow(query->lens), request);
}

Row tree_row(const Query *query, const TreeRequest *request, const TreeNode *node) {
  return call_paths_row(query->arena, query->graph, node,
                        request->root ? &query->subject->row : NULL);
}

static void reply_any_cost(const Query *query, const char *key, const int64_t *values) {
  if (measure_value(query->sizing, values))
    reply_cost(query, key, values, false);
}

void tree_reply_accuracy(const Query *query, const CallTree *tree) {
  reply_flag(query, "estimate", !tree->is_exact);
  if (!tree->is_exact)
    return;
  reply_any_cost(query, "merged", lens_paths(query->lens)->merged);
  reply_any_cost(query, "elsewhere", call_paths_elsewhere(query->arena, query->graph, tree->nodes));
}

void tree_reply_kind(const Query *query, const TreeNode *node) {
  reply_flag(query, "remainder", node->remainder);
  reply_flag(query, "recursive", node->is_reentry);
  reply_flag(query, "folded", node->is_folded);
  reply_flag(query, "merged", node->function == MERGED_FUNCTION);
}
