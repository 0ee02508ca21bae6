// Call paths as a tree, for the flame graph and the maps.
#include "api/tree.h"
#include "analysis/groups.h"
#include "api/reply.h"
#include "api/routes/routes.h"
#include "base/map.h"
#include "query/pattern.h"

#include <string.h>

enum { USUAL_NODES = 1200, MOST_NODES = 100000, PERCENT = 100 };

// The keys of functions, with dots between them. Merged calls are "m".
static bool read_path(const Query *query, FunctionList *path) {
  const char *text = arguments_text(query->arguments, "zoom");
  if (!text)
    return true;
  FunctionId *functions = arena_new(query->arena, strlen(text), sizeof *functions);
  path->items = functions;
  for (const char *step = text;; step++) {
    Str key = str_copy(query->arena, (Str){step, strcspn(step, ".")});
    size_t id = MERGED_FUNCTION;
    bool is_inlined = *key.data == 'i';
    if (!str_equal(key, STR("m")) &&
        ((*key.data != 'f' && !is_inlined) || !arguments_parse_count(key.data + 1, &id) ||
         id >= NO_FUNCTION))
      return error_set(query->error, "zoom must be a path such as f1.f7, not '%s'", text);
    functions[path->count++] =
        is_inlined ? function_of_inline(query->graph->profile, (InlineId)id) : (FunctionId)id;
    step += key.size;
    if (!*step)
      return true;
  }
}

static bool read_request(const Query *query, TreeRequest *request) {
  const Arguments *arguments = query->arguments;
  const double usual_least_percent = 0.2;
  double least = usual_least_percent;
  size_t count = USUAL_NODES;
  if (!tree_read_request(query, request) ||
      !arguments_percent(arguments, "least", &least, query->error) ||
      !arguments_count(arguments, "count", &count, query->error) ||
      !arguments_count(arguments, "depth", &request->most_depth, query->error) ||
      !read_path(query, &request->path))
    return false;
  request->least_share = least / PERCENT;
  request->most_nodes = count < MOST_NODES ? count : MOST_NODES;
  return true;
}

static bool is_found(const Row *row, Str search) {
  return search.size && row->names_function && pattern_searches(search, row->name);
}

// A function may be in many nodes, so names are written once. Returns each node's index in them.
static const uint32_t *write_names(const Query *query, const TreeRequest *request,
                                   const CallTree *tree, Str search) {
  uint32_t *names = arena_new(query->arena, tree->count, sizeof *names), count = 0;
  AUTO_MAP Map places = {0};
  json_begin_array(json_key(query->json, "names"));
  for (size_t i = 0; i < tree->count; i++) {
    uint32_t *place =
        map_slot(&places, (MapKey){tree->nodes[i].function, tree->nodes[i].remainder});
    if (*place == MAP_ABSENT) {
      *place = count++;
      Row row = tree_row(query, request, &tree->nodes[i]);
      json_begin_object(query->json);
      reply_name(query, &row);
      reply_flag(query, "found", is_found(&row, search));
      json_end_object(query->json);
    }
    names[i] = *place;
  }
  json_end_array(query->json);
  return names;
}

static void write_nodes(const Query *query, const CallTree *tree, const uint32_t *names) {
  Json *json = query->json;
  json_begin_array(json_key(json, "nodes"));
  for (size_t i = 0; i < tree->count; i++) {
    const TreeNode *node = &tree->nodes[i];
    json_begin_object(json);
    json_integer(json_key(json, "name"), names[i]);
    if (i)
      json_integer(json_key(json, "parent"), node->parent);
    reply_cost(query, "cost", node->cost, node->is_estimate);
    if (!values_are_zero(node->own, query->graph->width))
      reply_cost(query, "own", node->own, node->own_is_estimate);
    tree_reply_kind(query, node);
    json_end_object(json);
  }
  json_end_array(json);
}

static void classify_found(void *context, const Location *location, GroupIds *groups) {
  const bool *found = context;
  if (found[location->function])
    VEC_PUSH(groups, 0);
}

static const bool *find_functions(const Query *query, Str search) {
  const Profile *profile = query->graph->profile;
  size_t count = profile->functions.count;
  bool *found = arena_new(query->arena, count + profile->inlines.count, sizeof *found);
  for (FunctionId id = 0; id < count; id++) {
    Row row = row_of_function(query->graph, id);
    found[id] = graph_has(query->graph, id) && is_found(&row, search);
  }
  for (InlineId id = whole_stacks_exist(profile) ? (InlineId)profile->inlines.count : 1; --id;) {
    Row row = row_of_inline(query->graph, id);
    found[function_of_inline(profile, id)] = is_found(&row, search);
  }
  return found;
}

// The graph also knows of the matches that are too small to be drawn.
static void write_found_in_profile(const Query *query, const bool *found) {
  size_t count = query->graph->profile->functions.count;
  FunctionId *functions = arena_new(query->arena, count, sizeof *functions);
  FunctionList list = {functions, 0};
  for (FunctionId id = 0; id < count; id++)
    if (found[id])
      functions[list.count++] = id;
  GroupCosts costs =
      groups_measure(query->arena, query->graph, list, classify_found, (void *)found);
  if (costs.count)
    reply_cost(query, "found", costs.items->inclusive, costs.items->estimates & ESTIMATE_INCLUSIVE);
}

static void write_found_in_tree(const Query *query, const TreeRequest *request,
                                const CallTree *tree, Str search) {
  bool *is_within = arena_new(query->arena, tree->count, sizeof *is_within), has_any = false;
  int64_t *cost = values_new(query->arena, 1, query->graph->width);
  for (size_t i = tree->focus; i < tree->count; i++) {
    const TreeNode *node = &tree->nodes[i];
    Row row = tree_row(query, request, node);
    is_within[i] = is_within[node->parent];
    if (!is_within[i] && is_found(&row, search)) {
      is_within[i] = has_any = true;
      values_add(cost, node->cost, query->graph->width);
    }
  }
  if (has_any)
    reply_cost(query, "found", cost, true);
}

bool route_tree(Query *query) {
  TreeRequest request;
  if (!read_request(query, &request))
    return false;
  Str search = str_from(arguments_text(query->arguments, "search"));
  request.sought = search.size ? find_functions(query, search) : NULL;
  CallTree tree = tree_find(query->arena, query, &request);
  tree_reply_accuracy(query, &tree);
  json_integer(json_key(query->json, "focus"), tree.focus);
  write_nodes(query, &tree, write_names(query, &request, &tree, search));
  if (tree.found)
    reply_cost(query, "found", tree.found, false);
  if (!search.size || tree.is_exact)
    return true;
  if (!request.root && !tree.focus)
    write_found_in_profile(query, request.sought);
  else
    write_found_in_tree(query, &request, &tree, search);
  return true;
}
