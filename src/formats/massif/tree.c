#include "formats/massif/tree.h"

#include "base/memory.h"
#include "formats/massif/label.h"
#include "formats/scaled.h"

#include <glib.h>
#include <string.h>

// Each leaf is a whole stack, so without their indentation deep trees would take quadratic time.
enum { DEEPEST_UNINDENTED = 256 };

typedef uint32_t NodeId;
enum { NODE_ROOT = 0 };

// A path from the root, in whichever snapshots have it.
typedef struct {
  NodeId callee;
  StringId label;
  StringId innermost_label; // Of the frames that are inlined into one another with this one.
  bool inlines_callee;
  StackPlace place; // Of the stack that begins here, once that has held something.
} Node;

typedef struct {
  NodeId node;
  int64_t children_left, bytes_left;
} OpenNode;

struct MassifTrees {
  HeapFrames *frames;
  Strings label_texts;
  VEC(MassifLabel) labels;
  Map node_ids, locations;
  VEC(Node) nodes;
  VEC(OpenNode) open;
  Holdings *holdings;
  int64_t live_bytes;
  bool wants_root, overflowed;
};

MassifTrees *massif_trees_new(HeapFrames *frames) {
  MassifTrees *trees = memory_new(1, sizeof *trees);
  trees->frames = frames;
  strings_init(&trees->label_texts);
  VEC_PUSH(&trees->labels, (MassifLabel){.name = STR("???")});
  VEC_RESIZE(&trees->nodes, 1);
  return trees;
}

void massif_trees_free(MassifTrees *trees) {
  strings_free(&trees->label_texts);
  VEC_FREE(&trees->labels);
  map_free(&trees->node_ids);
  map_free(&trees->locations);
  VEC_FREE(&trees->nodes);
  VEC_FREE(&trees->open);
  free(trees);
}

void massif_trees_begin(MassifTrees *trees, int64_t live_bytes, Holdings *holdings) {
  trees->holdings = holdings;
  trees->live_bytes = live_bytes;
  trees->wants_root = true;
}

bool massif_trees_are_open(const MassifTrees *trees) {
  return trees->wants_root || trees->open.count;
}

bool massif_trees_overflowed(const MassifTrees *trees) {
  return trees->overflowed;
}

static StringId find_label(MassifTrees *trees, Str text) {
  StringId label = strings_intern(&trees->label_texts, text);
  if (label == trees->labels.count)
    VEC_PUSH(&trees->labels, massif_label_parse(strings_get(&trees->label_texts, label)));
  return label;
}

// Inlined calls are nodes of one address. So is recursion, but there the labels come round again.
static NodeId find_node(MassifTrees *trees, NodeId callee, Str text) {
  StringId label = find_label(trees, text);
  if (trees->labels.items[label].is_below_threshold) // Whatever their number.
    label = find_label(trees, callee ? STR("(callers below threshold)") : STR("(below threshold)"));
  uint32_t *id = map_slot(&trees->node_ids, (MapKey){callee, label});
  if (*id == MAP_ABSENT) {
    const Node *inner = &trees->nodes.items[callee];
    uint64_t address = trees->labels.items[label].address;
    bool inlines = address && address == trees->labels.items[inner->label].address &&
                   label != inner->innermost_label;
    Node node = {callee, label, inlines ? inner->innermost_label : label, inlines, {0}};
    *id = (NodeId)VEC_PUSH(&trees->nodes, node);
  }
  return *id;
}

// `outer` is LOCATION_UNKNOWN unless the frame is inlined there.
static LocationId locate(MassifTrees *trees, LocationId outer, StringId id) {
  uint32_t *location = map_slot(&trees->locations, (MapKey){outer, id});
  if (*location == MAP_ABSENT) {
    const MassifLabel *label = &trees->labels.items[id];
    NamedFrame frame = {.name = label->name,
                        .object = stack_rows_object(trees->frames->rows, label->object, STR("")),
                        .file = label->file,
                        .line = label->line,
                        .is_inlined = outer != LOCATION_UNKNOWN};
    *location = heap_frames_locate(trees->frames, outer, frame, label->address);
  }
  return *location;
}

static bool find_place(MassifTrees *trees, NodeId outermost, Error *error) {
  StackPlace *place = &trees->nodes.items[outermost].place;
  if (place->stack)
    return true;
  bool is_inlined = false;
  for (const Node *node = &trees->nodes.items[outermost]; node != trees->nodes.items;
       node = &trees->nodes.items[node->callee]) {
    if (is_inlined)
      place->location = locate(trees, place->location, node->label);
    else if (!stack_rows_enter(trees->frames->rows, place,
                               locate(trees, LOCATION_UNKNOWN, node->label), error))
      return false;
    is_inlined = node->inlines_callee;
  }
  return true;
}

static bool close_node(MassifTrees *trees, Error *error) {
  OpenNode open = trees->open.items[--trees->open.count];
  if (!open.bytes_left || open.node == NODE_ROOT)
    return true;
  if (!find_place(trees, open.node, error))
    return false;
  StackPlace place = trees->nodes.items[open.node].place;
  VEC_PUSH(trees->holdings,
           (Holding){.bytes = open.bytes_left, .stack = place.stack, .location = place.location});
  return true;
}

bool massif_trees_close(MassifTrees *trees, Error *error) {
  trees->wants_root = false;
  while (trees->open.count)
    if (!close_node(trees, error))
      return false;
  return true;
}

static bool take_number(const char **at, int64_t *value) {
  Str digits = {*at, strspn(*at, "0123456789")};
  *at += digits.size;
  return scaled_parse(digits, 0, value);
}

static const char *skip_blanks(const char *at) {
  return at + strspn(at, " \t");
}

bool massif_trees_read_node(MassifTrees *trees, Str line, Error *error) {
  const char *at = skip_blanks(line.data), *end = line.data + line.size;
  if (trees->open.count > DEEPEST_UNINDENTED && (size_t)(at - line.data) < trees->open.count)
    return error_set(error, "a node is not indented as deep as it lies in its tree");
  OpenNode open = {0};
  if (*at++ != 'n' || !take_number(&at, &open.children_left) || *at++ != ':')
    return error_set(error, "expected a node of the heap's tree, such as 'n0: 40 0x4005DB: main'");
  at = skip_blanks(at);
  if (!take_number(&at, &open.bytes_left) || (at < end && skip_blanks(at) == at))
    return error_set(error, "a node's size is not a number of up to 63 bits");
  at = MIN(skip_blanks(at), end);

  if (trees->wants_root) {
    trees->wants_root = false;
    open.bytes_left = trees->live_bytes;
  } else {
    OpenNode *callee = &trees->open.items[trees->open.count - 1];
    if (open.bytes_left > callee->bytes_left) {
      open.bytes_left = callee->bytes_left;
      trees->overflowed = true;
    }
    callee->bytes_left -= open.bytes_left;
    callee->children_left--;
    open.node = find_node(trees, callee->node, (Str){at, (size_t)(end - at)});
  }
  VEC_PUSH(&trees->open, open);
  while (trees->open.count && !trees->open.items[trees->open.count - 1].children_left)
    if (!close_node(trees, error))
      return false;
  return true;
}
