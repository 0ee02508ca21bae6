#include "formats/dot/write.h"

#include "analysis/flow.h"
#include "base/decimal.h"
#include "formats/picture.h"
#include "query/names.h"
#include "query/rows.h"

#include <math.h>

enum { MOST_NODES = 80, MOST_EDGES = 200, NAME_COLUMNS = 60, CAPTION_COLUMNS = 120 };
enum { NODES_IN_TOTAL = 200, EDGES_IN_TOTAL = 1000 }; // What is drawn is one such part, or more.
enum { SMALLEST_FONT = 11, FONT_RANGE = 14, PEN_RANGE = 5 };

typedef struct {
  uint64_t size;
  FunctionId function; // For an edge, the caller.
  const Link *link;    // Null for a node.
  bool is_needed;      // An edge that is the largest into its callee.
} Item;

typedef VEC(Item) Items;

typedef struct {
  View view;
  Graph graph;
  const Flow *flow;
  uint64_t whole; // The total, but for signs.
  Items nodes, edges;
  size_t function_count, link_count; // Drawn or not.
  Arena arena;
  FILE *stream;
} Drawing;

static int compare_items(const void *left, const void *right) {
  const Item *a = left, *b = right;
  if (a->is_needed != b->is_needed)
    return b->is_needed - a->is_needed;
  if (a->size != b->size)
    return a->size > b->size ? -1 : 1;
  if (a->function != b->function)
    return a->function > b->function ? 1 : -1;
  return (a->link > b->link) - (a->link < b->link);
}

static void keep_largest(Items *items, size_t most, uint64_t least) {
  VEC_SORT(items, compare_items);
  size_t count = 0;
  while (count < items->count && count < most &&
         (items->items[count].is_needed || items->items[count].size >= least))
    count++;
  items->count = count;
}

static void choose_nodes(Drawing *drawing) {
  const Graph *graph = &drawing->graph;
  for (FunctionId id = 0; id < graph->profile->functions.count; id++) {
    uint64_t self = value_magnitude(*graph_self(graph, id));
    uint64_t inclusive = value_magnitude(*graph_inclusive(graph, id));
    drawing->whole += self;
    if (graph_has(graph, id))
      VEC_PUSH(&drawing->nodes, (Item){self > inclusive ? self : inclusive, .function = id});
  }
  drawing->function_count = drawing->nodes.count;
  bool all_fit = drawing->nodes.count <= MOST_NODES / 2;
  keep_largest(&drawing->nodes, MOST_NODES, all_fit ? 0 : drawing->whole / NODES_IN_TOTAL + 1);
}

static void choose_edges(Drawing *drawing) {
  size_t count = drawing->graph.profile->functions.count;
  bool *is_drawn = arena_new(&drawing->arena, count, sizeof *is_drawn);
  bool *is_reached = arena_new(&drawing->arena, count, sizeof *is_reached);
  VEC_EACH (node, &drawing->nodes)
    is_drawn[node->function] = true;
  for (FunctionId id = 0; id < count; id++) {
    Links links = drawing->flow->functions[id].links[TO_CALLEES];
    drawing->link_count += links.count;
    for (size_t i = 0; is_drawn[id] && i < links.count; i++)
      if (is_drawn[links.items[i].other])
        VEC_PUSH(&drawing->edges,
                 (Item){value_magnitude(*links.items[i].cost), id, .link = &links.items[i]});
  }
  VEC_SORT(&drawing->edges, compare_items);
  VEC_EACH (edge, &drawing->edges) {
    edge->is_needed = !is_reached[edge->link->other] || edge->link->flags & CALL_REENTERS;
    is_reached[edge->link->other] = true;
  }
  bool all_fit = drawing->edges.count <= MOST_EDGES / 2;
  keep_largest(&drawing->edges, MOST_EDGES, all_fit ? 0 : drawing->whole / EDGES_IN_TOTAL + 1);
}

static void drawing_init(Drawing *drawing, const Profile *profile) {
  *drawing = (Drawing){.view = {.profile = *profile}};
  Graph graph = graph_new(&drawing->view);
  drawing->graph = graph;
  drawing->flow = flow_new(&drawing->arena, &drawing->graph);
  choose_nodes(drawing);
  choose_edges(drawing);
}

static void drawing_free(Drawing *drawing) {
  VEC_FREE(&drawing->nodes);
  VEC_FREE(&drawing->edges);
  graph_free(&drawing->graph);
  arena_free(&drawing->arena);
}

static bool is_pruned(const Drawing *drawing) {
  return drawing->nodes.count < drawing->function_count ||
         drawing->edges.count < drawing->link_count;
}

Contents dot_cannot_hold(const Profile *profile) {
  __attribute__((cleanup(drawing_free))) Drawing drawing;
  drawing_init(&drawing, profile);
  return is_pruned(&drawing) ? CONTENT_SMALL_FUNCTIONS : 0;
}

// Within a quoted label, Graphviz expands both backslashes and HTML's entities.
static void write_line(Drawing *drawing, Str text, size_t most_columns, const char *ending) {
  for (const char *at = picture_text(&drawing->arena, text, most_columns).data; *at; at++) {
    if (*at == '"' || *at == '\\')
      fputc('\\', drawing->stream);
    fputc(*at, drawing->stream);
    if (*at == '&')
      fputs("amp;", drawing->stream);
  }
  fputs(ending, drawing->stream);
}

static void write_caption(Drawing *drawing) {
  Arena *arena = &drawing->arena;
  const Profile *profile = drawing->graph.profile;
  fputs("  graph [labelloc=t, labeljust=l, fontname=Helvetica, label=\"", drawing->stream);
  if (picture_subject(profile).size)
    write_line(drawing, picture_subject(profile), CAPTION_COLUMNS, "\\l");
  write_line(drawing, picture_total(arena, &drawing->graph), CAPTION_COLUMNS, " in all\\l");
  if (is_pruned(drawing))
    fprintf(drawing->stream,
            "Left out: the smallest %zu of %zu functions, and %zu of %zu calls between them\\l",
            drawing->function_count - drawing->nodes.count, drawing->function_count,
            drawing->link_count - drawing->edges.count, drawing->link_count);
  fputs("~ marks an estimate. A dashed arrow has recursive calls, which add no cost.\\l",
        drawing->stream);
  for (size_t i = 0; i < profile->warnings.count && i < PICTURE_MOST_WARNINGS; i++) {
    fputs("Warning: ", drawing->stream);
    write_line(drawing, profile_string(profile, profile->warnings.items[i]), CAPTION_COLUMNS,
               "\\l");
  }
  fputs("\\l\"];\n", drawing->stream);
}

// From 0 to 1, and already well above 0 for small costs.
static double emphasis(const Drawing *drawing, int64_t cost) {
  return sqrt(fmin(1, (double)value_magnitude(cost) / fmax(1, (double)drawing->whole)));
}

static void write_calls(Drawing *drawing, int64_t calls) {
  if (drawing->graph.profile->flags & PROFILE_HAS_CALL_COUNTS && calls > 0)
    fprintf(drawing->stream, " %s call%s\\n", decimal_grouped(calls, 0).text,
            calls == 1 ? "" : "s");
}

static void write_node(Drawing *drawing, FunctionId id, const uint32_t *colours) {
  const double palest = 0.15, range = 0.6;
  Arena *arena = &drawing->arena;
  const Graph *graph = &drawing->graph;
  Row row = row_of_function(graph, id);
  fprintf(drawing->stream, "  f%u [label=\"", id);
  write_line(drawing, row.name, NAME_COLUMNS, "\\n");
  if (row.file.size || row.object.size)
    write_line(drawing, name_of_path(row.file.size ? row.file : row.object), NAME_COLUMNS, "\\n");
  fprintf(drawing->stream, "self %s\\ninclusive %s\\n",
          picture_cost(arena, graph, *row.self, row.estimates & ESTIMATE_SELF).data,
          picture_cost(arena, graph, *row.inclusive, row.estimates & ESTIMATE_INCLUSIVE).data);
  write_calls(drawing, row.calls);
  double weight = emphasis(drawing, *row.self);
  uint32_t colour = colours[graph->profile->functions.items[id].object];
  fprintf(drawing->stream, "\", fontsize=%ld, color=\"#%06x\", fillcolor=\"#%06x\"];\n",
          SMALLEST_FONT + lround(FONT_RANGE * weight), colour,
          picture_tint(colour, palest + range * weight));
  int64_t calls_to_itself = drawing->flow->functions[id].calls_to_itself;
  if (calls_to_itself) {
    fprintf(drawing->stream, "  f%u -> f%u [style=dashed, label=\"", id, id);
    write_calls(drawing, calls_to_itself);
    fputs("\"];\n", drawing->stream);
  }
}

static void write_edge(Drawing *drawing, const Item *edge) {
  const Link *link = edge->link;
  bool is_estimate = link->flags & CALL_IS_ESTIMATE;
  fprintf(drawing->stream, "  f%u -> f%u [label=\" %s\\n", edge->function, link->other,
          picture_cost(&drawing->arena, &drawing->graph, *link->cost, is_estimate).data);
  write_calls(drawing, link->calls);
  long pen = 1 + lround(PEN_RANGE * emphasis(drawing, *link->cost));
  fprintf(drawing->stream, "\", penwidth=%ld, weight=%ld%s];\n", pen, pen,
          link->flags & CALL_REENTERS ? ", style=dashed" : "");
}

bool dot_write(const Profile *profile, FILE *stream, Error *error) {
  (void)error;
  __attribute__((cleanup(drawing_free))) Drawing drawing;
  drawing_init(&drawing, profile);
  drawing.stream = stream;
  fputs("digraph calls {\n", stream);
  write_caption(&drawing);
  fputs("  node [shape=box, style=\"filled,rounded\", fontname=Helvetica];\n"
        "  edge [fontname=Helvetica, fontsize=10, color=\"#777777\"];\n",
        stream);
  const uint32_t *colours = picture_object_colours(&drawing.arena, &drawing.graph);
  VEC_EACH (node, &drawing.nodes)
    write_node(&drawing, node->function, colours);
  VEC_EACH (edge, &drawing.edges)
    write_edge(&drawing, edge);
  fputs("}\n", stream);
  return true;
}
