// Call paths as a tree, for the flame graph and the maps.
#include "analysis/call_tree.h"
#include "analysis/groups.h"
#include "api/anchor.h"
#include "api/reply.h"
#include "api/routes/routes.h"
#include "base/map.h"
#include "base/memory.h"
#include "query/pattern.h"

#include <string.h>

enum { USUAL_NODES = 1200, MOST_NODES = 100000, PERCENT = 100 };

static const char *const DIRECTION_NAMES[] = {[TO_CALLEES] = "callees", [TO_CALLERS] = "callers"};
static const char *const ROOT_NAMES[] = {"profile", "selection"};

// The keys of functions, with dots between them.
static bool read_path(const Query *query, FunctionList *path) {
  const char *text = arguments_text(query->arguments, "zoom");
  if (!text)
    return true;
  FunctionId *functions = arena_new(query->arena, strlen(text), sizeof *functions);
  path->items = functions;
  for (const char *step = text;; step++) {
    Str key = str_copy(query->arena, (Str){step, strcspn(step, ".")});
    size_t id;
    if (*key.data != 'f' || !arguments_parse_count(key.data + 1, &id) || id >= NO_FUNCTION)
      return error_set(query->error, "zoom must be a path such as f1.f7, not '%s'", text);
    functions[path->count++] = (FunctionId)id;
    step += key.size;
    if (!*step)
      return true;
  }
}

static bool read_request(const Query *query, const Flow *flow, TreeRequest *request) {
  const Arguments *arguments = query->arguments;
  const double usual_least_percent = 0.2;
  double least = usual_least_percent;
  size_t direction = TO_CALLEES, is_of_selection = false, count = USUAL_NODES;
  *request = (TreeRequest){.measure = query->shown[0], .most_depth = SIZE_MAX};
  if (!arguments_choice(arguments, "direction", DIRECTION_NAMES, COUNT_OF(DIRECTION_NAMES),
                        &direction, query->error) ||
      !arguments_choice(arguments, "root", ROOT_NAMES, COUNT_OF(ROOT_NAMES), &is_of_selection,
                        query->error) ||
      !arguments_percent(arguments, "least", &least, query->error) ||
      !arguments_count(arguments, "count", &count, query->error) ||
      !arguments_count(arguments, "depth", &request->most_depth, query->error) ||
      !read_path(query, &request->path))
    return false;
  request->root = is_of_selection ? anchor_of_subject(query, flow) : NULL;
  request->direction = (Direction)direction;
  request->least_share = least / PERCENT;
  request->most_nodes = count < MOST_NODES ? count : MOST_NODES;
  return true;
}

static Row row_of_node(const Query *query, const TreeRequest *request, const TreeNode *node) {
  if (node->function != NO_FUNCTION)
    return row_of_function(query->graph, node->function);
  if (node->remainder) {
    Str name = str_format(query->arena, "%u more", node->remainder);
    return (Row){.name = name, .full_name = name};
  }
  return request->root ? query->subject->row : (Row){.name = STR("all"), .full_name = STR("all")};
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
      Row row = row_of_node(query, request, &tree->nodes[i]);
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
    reply_flag(query, "remainder", node->remainder);
    reply_flag(query, "recursive", node->is_reentry);
    json_end_object(json);
  }
  json_end_array(json);
}

static void classify_found(void *context, const Location *location, GroupIds *groups) {
  const bool *found = context;
  if (found[location->function])
    VEC_PUSH(groups, 0);
}

// The graph also knows of the matches that are too small to be drawn.
static void write_found_in_profile(const Query *query, Str search) {
  size_t count = query->graph->profile->functions.count;
  bool *found = arena_new(query->arena, count, sizeof *found);
  FunctionId *functions = arena_new(query->arena, count, sizeof *functions);
  FunctionList list = {functions, 0};
  for (FunctionId id = 0; id < count; id++) {
    Row row = row_of_function(query->graph, id);
    found[id] = graph_has(query->graph, id) && is_found(&row, search);
    if (found[id])
      functions[list.count++] = id;
  }
  GroupCosts costs = groups_measure(query->arena, query->graph, list, classify_found, found);
  if (costs.count)
    reply_cost(query, "found", costs.items->inclusive, costs.items->estimates & ESTIMATE_INCLUSIVE);
}

static void write_found_in_tree(const Query *query, const TreeRequest *request,
                                const CallTree *tree, Str search) {
  bool *is_within = arena_new(query->arena, tree->count, sizeof *is_within), has_any = false;
  int64_t *cost = values_new(query->arena, 1, query->graph->width);
  for (size_t i = tree->focus; i < tree->count; i++) {
    const TreeNode *node = &tree->nodes[i];
    Row row = row_of_node(query, request, node);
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
  const Flow *flow = anchor_flow(query);
  TreeRequest request;
  if (!read_request(query, flow, &request))
    return false;
  CallTree tree = call_tree_estimate(query->arena, flow, &request);
  Str search = str_from(arguments_text(query->arguments, "search"));
  reply_flag(query, "estimate", true);
  json_integer(json_key(query->json, "focus"), tree.focus);
  write_nodes(query, &tree, write_names(query, &request, &tree, search));
  if (search.size && !request.root && !tree.focus)
    write_found_in_profile(query, search);
  else if (search.size)
    write_found_in_tree(query, &request, &tree, search);
  return true;
}
