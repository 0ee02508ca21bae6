#include "formats/massif/write_tree.h"

#include "analysis/frames.h"
#include "base/map.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

// Node 0 is the allocator.
typedef struct {
  int64_t bytes;
  uint32_t id, parent, depth;
  LocationId location;
  Frame frame;
} Node;

typedef struct {
  const Profile *profile;
  const MassifTreeStyle *style;
  VEC(Node) nodes;
  Map ids;
} Tree;

bool massif_names_function(char **names, Str name, Str full_name) {
  for (; *names; names++)
    if (str_equal(str_from(*names), name) || str_equal(str_from(*names), full_name))
      return true;
  return false;
}

static Str name_of(const Profile *profile, LocationId location, Frame frame, bool is_full) {
  const Inline *call = &profile->inlines.items[frame.inlined];
  const Function *function = &profile->functions.items[profile->locations.items[location].function];
  return profile_string(profile, frame.inlined ? (is_full ? call->full_name : call->name)
                                               : (is_full ? function->full_name : function->name));
}

// Returns false where the path ends.
static bool enter(Tree *tree, uint32_t *node, LocationId location, Frame frame, int64_t bytes) {
  const MassifTreeStyle *style = tree->style;
  Str name = name_of(tree->profile, location, frame, false);
  if (!*node &&
      massif_names_function(style->allocators, name, name_of(tree->profile, location, frame, true)))
    return true;
  uint32_t *id = map_slot(&tree->ids, (MapKey){*node, map_pack(location, frame.inlined)});
  uint32_t depth = tree->nodes.items[*node].depth + 1;
  if (*id == MAP_ABSENT) {
    *id = (uint32_t)tree->nodes.count;
    VEC_PUSH(&tree->nodes, (Node){0, *id, *node, depth, location, frame});
  }
  *node = *id;
  tree->nodes.items[*node].bytes += bytes;
  return style->shows_below_main || !str_equal(name, STR("main"));
}

static void add_holding(Tree *tree, const Holding *holding) {
  const Profile *profile = tree->profile;
  uint32_t node = 0;
  LocationId location = holding->location;
  StackId stack = holding->stack;
  for (size_t depth = 0; stack && depth < tree->style->depth; depth += node != 0) {
    Frame frame = frame_innermost(profile, &profile->locations.items[location]);
    do
      if (!enter(tree, &node, location, frame, holding->bytes))
        return;
    while (frame_step_out(profile, &frame));
    location = profile->stacks.items[stack].site;
    stack = profile->stacks.items[stack].parent;
  }
}

static int compare_nodes(const void *left, const void *right) {
  const Node *a = left, *b = right;
  if (a->parent != b->parent)
    return a->parent < b->parent ? -1 : 1;
  return a->bytes != b->bytes ? (a->bytes > b->bytes ? -1 : 1) : (a->id > b->id) - (a->id < b->id);
}

static void write_text(FILE *stream, Str text) {
  for (size_t i = 0; i < text.size; i++)
    fputc(iscntrl((unsigned char)text.data[i]) ? '?' : text.data[i], stream);
}

static void write_label(FILE *stream, const Profile *profile, const Node *node) {
  const Location *location = &profile->locations.items[node->location];
  const Object *object =
      &profile->objects.items[profile->functions.items[location->function].object];
  Str name = name_of(profile, node->location, node->frame, true);
  fprintf(stream, "0x%" PRIX64 ": ", location->address);
  write_text(stream, name.size && !strstr(name.data, "+0x") ? name : STR("???"));
  fputs(node->frame.line ? " (" : " (in ", stream);
  write_text(stream, node->frame.line
                         ? str_from(basename(profile_string(profile, node->frame.file).data))
                         : profile_string(profile, object->path));
  if (node->frame.line)
    fprintf(stream, ":%" PRIu32, node->frame.line);
  fputs(")\n", stream);
}

// A node, or with `small_count` the sum of that many that are below the threshold.
typedef struct {
  Node node;
  size_t small_count;
} Line;

typedef VEC(Line) Lines;

// Pushes them so that they come off the stack in order, and returns how many lines they make.
static size_t push_children(Lines *lines, const Node *first, const Node *end, const Node *parent,
                            double least_bytes) {
  const Node *last = first;
  Line small = {.node.depth = parent->depth + 1};
  for (const Node *child = first; child < end && child->parent == parent->id; child++) {
    bool is_small = (double)child->bytes < least_bytes;
    last += !is_small;
    small.node.bytes += is_small ? child->bytes : 0;
    small.small_count += is_small;
  }
  if (small.small_count)
    VEC_PUSH(lines, small);
  for (const Node *child = last; child > first;)
    VEC_PUSH(lines, (Line){.node = *--child});
  return (size_t)(last - first) + (small.small_count > 0);
}

static void write_nodes(FILE *stream, Tree *tree, double least_bytes) {
  Node *nodes = tree->nodes.items;
  size_t count = tree->nodes.count;
  qsort(nodes + 1, count - 1, sizeof *nodes, compare_nodes);
  AUTO_VEC VEC(size_t) first_children = {0};
  VEC_RESIZE(&first_children, count);
  for (size_t at = count; --at;)
    first_children.items[nodes[at].parent] = at;
  AUTO_VEC Lines lines = {0};
  for (VEC_PUSH(&lines, (Line){.node = *nodes}); lines.count;) {
    Line line = lines.items[--lines.count];
    size_t first = line.small_count ? 0 : first_children.items[line.node.id];
    fprintf(stream, "%*sn%zu: %" PRId64 " ", (int)line.node.depth, "",
            first ? push_children(&lines, nodes + first, nodes + count, &line.node, least_bytes)
                  : 0,
            line.node.bytes);
    if (line.small_count)
      fprintf(stream, "in %zu %s below massif's threshold (%.2f%%)\n", line.small_count,
              line.small_count == 1 ? "place," : "places, all", tree->style->threshold_percent);
    else if (line.node.id)
      write_label(stream, tree->profile, &line.node);
    else
      fputs("(heap allocation functions) malloc/new/new[], --alloc-fns, etc.\n", stream);
  }
}

void massif_write_tree(FILE *stream, const Profile *profile, const KeptMoment *snapshot,
                       const MassifTreeStyle *style) {
  const Moment *moment = &snapshot->moment;
  Tree tree = {profile, .style = style};
  VEC_PUSH(&tree.nodes, (Node){.bytes = moment->live_bytes});
  VEC_EACH (holding, &snapshot->holdings)
    add_holding(&tree, holding);
  int64_t total = moment->live_bytes + moment->overhead_bytes + moment->stack_bytes;
  write_nodes(stream, &tree, (double)total * style->threshold_percent / 100);
  VEC_FREE(&tree.nodes);
  map_free(&tree.ids);
}
