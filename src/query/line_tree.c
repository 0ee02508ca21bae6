#include "query/line_tree.h"

#include "query/call_rows.h"
#include "query/grouper.h"

#define NO_PARENT UINT32_MAX

typedef struct {
  LineNodeKind kind;
  PlaceId place;
  GroupId parent; // Smaller than its own id.
  bool is_unfolded;
} Branch;

typedef struct {
  const Scope *scope;
  const Profile *profile;
  Map unfolded;
  Grouper grouper;
  VEC(Branch) branches; // By group.
  Frames frames;
} Builder;

static GroupId last_of(const GroupIds *groups) {
  return groups->items[groups->count - 1];
}

static void add_branch(Builder *builder, LineNodeKind kind, PlaceId place, GroupId parent) {
  bool is_unfolded = map_get(&builder->unfolded, (MapKey){place, 0}) != MAP_ABSENT;
  VEC_PUSH(&builder->branches, (Branch){kind, place, parent, is_unfolded});
}

static void add_line(Builder *builder, GroupId parent, Frame frame, GroupIds *groups) {
  StringId file = frame.line ? frame.file : 0;
  Row *row = grouper_add(&builder->grouper, (MapKey){parent, map_pack(file, frame.line)}, groups);
  if (!row)
    return;
  *row = (Row){.file = profile_string(builder->profile, file), .file_id = file, .line = frame.line};
  PlaceId outer = parent == NO_PARENT ? PLACE_ROOT : builder->branches.items[parent].place;
  add_branch(builder, LINE_NODE_LINE, place_of_line(outer, file, frame.line), parent);
}

static void add_inlined(Builder *builder, GroupId line, InlineId id, GroupIds *groups) {
  const Inline *call = &builder->profile->inlines.items[id];
  MapKey key = {map_pack(call->name, line), map_pack(call->file, call->line)};
  Row *row = grouper_add(&builder->grouper, key, groups);
  if (!row)
    return;
  *row = row_of_inline(builder->scope->graph, id);
  PlaceId place = place_of_inlined(builder->branches.items[line].place, call);
  add_branch(builder, LINE_NODE_INLINED, place, line);
}

static void classify(void *data, const Location *location, GroupIds *groups) {
  Builder *builder = data;
  Placement placement;
  if (!scope_place(builder->scope, location, &placement))
    return;
  places_frames(builder->profile, placement.frame, frame_innermost(builder->profile, location),
                &builder->frames);
  size_t first = groups->count;
  add_line(builder, NO_PARENT, placement.frame, groups);
  for (size_t depth = 1; depth < builder->frames.count; depth++) {
    Frame frame = builder->frames.items[depth];
    add_inlined(builder, last_of(groups), frame.inlined, groups);
    if (!builder->branches.items[last_of(groups)].is_unfolded)
      break;
    add_line(builder, last_of(groups), frame, groups);
  }
  // The innermost comes first, to take the self cost.
  GroupId outermost = groups->items[first];
  groups->items[first] = last_of(groups);
  groups->items[groups->count - 1] = outermost;
}

// A row's `id` is the group that makes the call.
static RowList measure_calls(Arena *arena, Builder *builder, size_t group_count) {
  const Graph *graph = builder->scope->graph;
  CallRows rows = {.graph = graph};
  AUTO_VEC GroupIds groups = {0};
  EACH_ROW_OF (row, &graph_index(graph)->links.edges_from, builder->scope->hosts) {
    const Call *call = &builder->profile->calls.items[*row];
    groups.count = 0;
    classify(builder, &builder->profile->locations.items[call->site], &groups);
    if (!groups.count || groups.items[0] >= group_count)
      continue;
    Row first = row_of_function(graph, call->callee);
    first.id = groups.items[0];
    call_rows_add(arena, &rows, (MapKey){first.id, call->callee}, first, *row);
  }
  return call_rows_finish(arena, &rows, (RowList){0});
}

static uint64_t file_rank(const LineNode *line) {
  if (!line->row.line)
    return UINT64_MAX;
  return line->row.file_id == line->parent->row.file_id ? 0 : (uint64_t)line->row.file_id + 1;
}

static int compare_siblings(const void *left, const void *right) {
  const LineNode *a = *(LineNode *const *)left, *b = *(LineNode *const *)right;
  if (a->kind != LINE_NODE_LINE)
    return value_magnitude(a->cost) != value_magnitude(b->cost)
               ? (value_magnitude(a->cost) > value_magnitude(b->cost) ? -1 : 1)
               : (a > b) - (a < b);
  if (file_rank(a) != file_rank(b))
    return file_rank(a) < file_rank(b) ? -1 : 1;
  return (a->row.line > b->row.line) - (a->row.line < b->row.line);
}

// The root is first, and parents come before their children.
static void link_nodes(Arena *arena, LineNode *nodes, size_t count, const Measure *measure) {
  for (LineNode *node = nodes + count - 1; node > nodes; node--) {
    node->cost = measure_value(measure, node->row.inclusive);
    if (node->row.self)
      node->held = value_sum(node->held, measure_value(measure, node->row.self));
    node->parent->held = value_sum(node->parent->held, node->held);
    node->parent->child_count++;
  }
  nodes->cost = measure_value(measure, nodes->row.inclusive);
  for (LineNode *node = nodes; node < nodes + count; node++) {
    node->children = (LineNode **)arena_new(arena, node->child_count, sizeof(LineNode *));
    node->child_count = 0;
    if (node->parent)
      node->parent->children[node->parent->child_count++] = node;
  }
  for (LineNode *node = nodes; node < nodes + count; node++)
    if (node->child_count > 1)
      qsort((void *)node->children, node->child_count, sizeof(LineNode *), compare_siblings);
}

const LineNode *line_tree_new(Arena *arena, const Scope *scope, const Row *function,
                              const PlaceIds *unfolded, const Measure *measure) {
  Builder builder = {scope, scope->graph->profile,
                     .grouper = {.graph = scope->graph, .within = scope->hosts}};
  VEC_EACH (place, unfolded)
    *map_slot(&builder.unfolded, (MapKey){*place, 0}) = 0;
  RowList groups = grouper_measure(arena, &builder.grouper, classify, &builder, COUNT_NO_CALLS);
  RowList calls = measure_calls(arena, &builder, groups.count);

  size_t count = 1 + groups.count + calls.count;
  LineNode *root = arena_new(arena, count, sizeof *root), *by_group = root + 1, *next = by_group;
  *root = (LineNode){LINE_NODE_ROOT, PLACE_ROOT, *function, .is_unfolded = true};
  for (size_t i = 0; i < groups.count; i++) {
    Branch branch = builder.branches.items[i];
    *next++ = (LineNode){branch.kind, branch.place, groups.items[i], branch.is_unfolded,
                         .parent = branch.parent == NO_PARENT ? root : &by_group[branch.parent]};
  }
  for (size_t i = 0; i < calls.count; i++) {
    LineNode *parent = &by_group[calls.items[i].id];
    *next++ = (LineNode){LINE_NODE_CALL, place_within(~parent->place, calls.items[i].function),
                         calls.items[i], .parent = parent};
  }
  link_nodes(arena, root, count, measure);
  map_free(&builder.unfolded);
  grouper_free(&builder.grouper);
  VEC_FREE(&builder.branches);
  VEC_FREE(&builder.frames);
  return root;
}
