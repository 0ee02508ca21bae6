// Call paths as a table whose rows open and shut.
#include "api/reply.h"
#include "api/routes/routes.h"
#include "api/tree.h"
#include "base/map.h"
#include "base/radix.h"

#include <string.h>

enum { USUAL_COUNT = 100, MOST_NODES = 500000, DEEPEST_OPEN = 60, PERCENT = 100 };

typedef struct {
  Map chosen; // By id: whether the user opened it, or else shut it.
  double least_share;
} Opening;

// Ids with dots between them.
static bool read_ids(const Query *query, const char *name, bool is_open, Map *chosen) {
  const char *text = arguments_text(query->arguments, name);
  for (char *at = (char *)text; at; at = *at ? at + 1 : NULL) {
    const char *start = at;
    *map_slot(chosen, (MapKey){strtoull(start, &at, HEXADECIMAL), 0}) = is_open;
    if (at == start || (*at && *at != '.'))
      return error_set(query->error, "%s must be ids with dots between them, not '%s'", name, text);
  }
  return true;
}

static bool opens(void *context, const TreeNode *node, double share) {
  const Opening *opening = context;
  uint32_t choice = map_get(&opening->chosen, (MapKey){node->id, 0});
  if (choice != MAP_ABSENT)
    return choice;
  return !node->depth || (share > opening->least_share && node->depth < DEEPEST_OPEN);
}

// What a shut node holds is counted, and not listed.
static void list_rows(TreeRows *rows, CallTree tree) {
  rows->tree = tree;
  rows->items = arena_new(&rows->arena, tree.count, sizeof *rows->items);
  uint32_t *places = arena_new(&rows->arena, tree.count, sizeof *places);
  for (size_t i = 0; i < tree.count; i++) {
    const TreeNode *node = &tree.nodes[i];
    if (i)
      rows->items[places[node->parent]].children += node->remainder ? node->remainder : 1;
    if (i && tree.nodes[node->parent].is_shut)
      continue;
    places[i] = (uint32_t)rows->count;
    rows->items[rows->count++] = (TreeRow){node, .parent = places[node->parent]};
  }
}

static bool shapes_rows(const Argument *argument) {
  return strcmp(argument->name, "offset") && strcmp(argument->name, "count") &&
         strcmp(argument->name, "relative");
}

static bool renew_rows(const Query *query, TreeRequest request, TreeRows *rows) {
  const double usual_least_percent = 10;
  Str key = arguments_join(query->arena, query->arguments, shapes_rows);
  if (rows->items && str_equal(key, rows->key))
    return true;
  double least = usual_least_percent;
  AUTO_MAP Map chosen = {0};
  if (!arguments_percent(query->arguments, "least", &least, query->error) ||
      !read_ids(query, "open", true, &chosen) || !read_ids(query, "shut", false, &chosen))
    return false;
  Opening opening = {chosen, least / PERCENT};
  request.opens = opens;
  request.context = &opening;
  request.most_nodes = MOST_NODES;
  arena_free(&rows->arena);
  *rows = (TreeRows){0};
  rows->key = str_copy(&rows->arena, key);
  list_rows(rows, tree_find(&rows->arena, query, &request));
  return true;
}

static void write_row(const Query *query, const TreeRequest *request, const TreeRow *listed) {
  Json *json = query->json;
  const TreeNode *node = listed->node;
  Row row = tree_row(query, request, node);
  json_begin_object(json);
  reply_name(query, &row);
  reply_cost(query, "inclusive", node->cost, node->is_estimate);
  if (!node->remainder)
    reply_cost(query, "self", node->own, node->own_is_estimate);
  reply_count(query, "calls", row.calls);
  if (!node->remainder)
    reply_text(query, "id", str_format(query->arena, "%x", node->id));
  json_integer(json_key(json, "depth"), node->depth);
  if (node->depth)
    json_integer(json_key(json, "parent"), listed->parent);
  if (listed->children)
    json_integer(json_key(json, "children"), listed->children);
  reply_flag(query, "open", listed->children && !node->is_shut);
  tree_reply_kind(query, node);
  json_end_object(json);
}

bool route_tree_rows(Query *query) {
  TreeRequest request;
  TreeRows *rows = &query->lens->tree_rows;
  size_t offset = 0, count = USUAL_COUNT;
  if (!arguments_count(query->arguments, "offset", &offset, query->error) ||
      !arguments_count(query->arguments, "count", &count, query->error) ||
      !tree_read_request(query, &request) || !renew_rows(query, request, rows))
    return false;
  Json *json = query->json;
  tree_reply_accuracy(query, &rows->tree);
  json_integer(json_key(json, "total"), (int64_t)rows->count);
  json_integer(json_key(json, "offset"), (int64_t)offset);
  json_begin_array(json_key(json, "rows"));
  for (size_t i = offset; i < rows->count && i - offset < count; i++)
    write_row(query, &request, &rows->items[i]);
  json_end_array(json);
  return true;
}
