// The outermost loops are the strongly connected components. Cutting the edges back to their
// headers leaves the next level as the components of the rest. This needs no dominators, and so
// takes irreducible loops as they come.
#include "analysis/loops/forest.h"

#include "analysis/loops/naming.h"

// From this many indirect jumps on, a loop is a threaded interpreter.
enum { FEWEST_DISPATCHES = 3 };

typedef struct {
  Arena *arena;
  const ControlFlow *flow;
  Loop **loops;         // By block.
  uint32_t *cycles;     // By block: the latest component with a cycle that holds it, from 1.
  uint32_t cycle_count; // The last is the one in hand.
  Namer namer;
  Buckets edges_from, edges_to; // By block.
  bool *is_cut;                 // By edge.
  uint32_t *sources, *targets;  // By edge, for the level in hand.
  Loop *loop;                   // In hand.
} Finder;

static const Edge *edge_at(const Finder *finder, const uint32_t *index) {
  return &finder->flow->edges.items[*index];
}

static const Block *block_at(const Finder *finder, uint32_t block) {
  return &finder->flow->blocks.items[block];
}

static int64_t runs_of(const Finder *finder, uint32_t block) {
  return finder->flow->steps.items[block_at(finder, block)->first].runs;
}

static bool is_inner_edge(const Finder *finder, const uint32_t *index) {
  const Edge *edge = edge_at(finder, index);
  return !finder->is_cut[*index] && finder->cycles[edge->from] == finder->cycle_count &&
         finder->cycles[edge->to] == finder->cycle_count;
}

// Counts the entries, and returns the busiest block that has any.
static uint32_t find_header(const Finder *finder) {
  const ControlFlow *flow = finder->flow;
  uint64_t start = flow->graph->profile->functions.items[flow->function].address;
  Loop *loop = finder->loop;
  uint32_t header = BUCKET_NONE, first = BUCKET_NONE, entrances = 0;
  VEC_EACH (id, &finder->namer.blocks) {
    const Block *block = block_at(finder, *id);
    bool is_entered = block->is_entry && block->arrivals, is_reached = false;
    if (!block->follows_call)
      loop->entries = value_sum(loop->entries, block->arrivals);
    BUCKET_EACH (edge, &finder->edges_to, *id)
      if (!is_inner_edge(finder, edge)) {
        loop->entries = value_sum(loop->entries, edge_at(finder, edge)->count);
        is_entered |= !finder->is_cut[*edge];
        is_reached = true;
      }
    // A cold part may lie before the function.
    if (first == BUCKET_NONE || flow->steps.items[block_at(finder, first)->first].address < start)
      first = *id;
    entrances += is_entered;
    if ((is_entered || is_reached) &&
        (header == BUCKET_NONE || runs_of(finder, *id) > runs_of(finder, header)))
      header = *id;
  }
  loop->is_irreducible = entrances > 1;
  return header == BUCKET_NONE ? first : header; // A dump or a region began within the loop.
}

static void find_branches(Finder *finder, uint32_t header) {
  Namer *namer = &finder->namer;
  namer->exits.count = namer->latches.count = 0;
  VEC_EACH (id, &namer->blocks)
    BUCKET_EACH (edge, &finder->edges_from, *id)
      if (!is_inner_edge(finder, edge))
        VEC_PUSH(&namer->exits, block_at(finder, *id)->last);
      else if (edge_at(finder, edge)->to == header)
        VEC_PUSH(&namer->latches, block_at(finder, *id)->last);
}

static bool has_dispatch(const Finder *finder, const Buckets *edges, uint32_t block) {
  BUCKET_EACH (edge, edges, block)
    if (edge_at(finder, edge)->kind == EDGE_INDIRECT && is_inner_edge(finder, edge))
      return true;
  return false;
}

// Several `switch` statements have targets of their own.
static bool has_shared_target(const Finder *finder, uint32_t block) {
  uint32_t source = BUCKET_NONE;
  BUCKET_EACH (index, &finder->edges_to, block) {
    const Edge *edge = edge_at(finder, index);
    if (edge->kind != EDGE_INDIRECT || !is_inner_edge(finder, index))
      continue;
    if (source != BUCKET_NONE && source != edge->from)
      return true;
    source = edge->from;
  }
  return false;
}

// With computed gotos, each operation ends in a copy of the header. A round is one of their jumps.
static bool cut_dispatches(Finder *finder, uint32_t header) {
  size_t dispatches = 0, shared_targets = 0;
  if (!finder->loop->is_irreducible && !has_dispatch(finder, &finder->edges_to, header) &&
      !has_dispatch(finder, &finder->edges_from, header))
    return false;
  VEC_EACH (id, &finder->namer.blocks) {
    dispatches += has_dispatch(finder, &finder->edges_from, *id);
    shared_targets += has_shared_target(finder, *id);
  }
  if (dispatches < FEWEST_DISPATCHES || !shared_targets)
    return false;
  finder->loop->iterations = finder->loop->entries;
  VEC_EACH (id, &finder->namer.blocks)
    BUCKET_EACH (edge, &finder->edges_from, *id)
      if (edge_at(finder, edge)->kind == EDGE_INDIRECT && is_inner_edge(finder, edge)) {
        finder->is_cut[*edge] = true;
        finder->loop->iterations =
            value_sum(finder->loop->iterations, edge_at(finder, edge)->count);
      }
  return true;
}

static bool closes_inner_loop(const Finder *finder, uint32_t header, const uint32_t *edge) {
  return naming_is_inner_latch(&finder->namer, finder->loop, block_at(finder, header)->first,
                               block_at(finder, edge_at(finder, edge)->from)->last);
}

// Whether the edges into a block close both this loop and one within it.
static bool is_shared(const Finder *finder, uint32_t header, uint32_t block) {
  bool closes[2] = {false, false};
  if (finder->loop->place.line && buckets_size(&finder->edges_to, block) > 1)
    BUCKET_EACH (edge, &finder->edges_to, block)
      if (is_inner_edge(finder, edge))
        closes[closes_inner_loop(finder, header, edge)] = true;
  return closes[false] && closes[true];
}

// The ways back may meet a little before the header, for an increment that they have in common.
static uint32_t meeting_place(const Finder *finder, uint32_t header) {
  const Namer *namer = &finder->namer;
  if (namer->latches.count != 1)
    return header;
  uint32_t latch = finder->flow->steps.items[namer->latches.items[0]].block;
  return buckets_size(&finder->edges_from, latch) == 1 && is_shared(finder, header, latch) ? latch
                                                                                           : header;
}

static void cut_back_edges(Finder *finder, uint32_t header) {
  uint32_t block = meeting_place(finder, header);
  bool keeps_inner = is_shared(finder, header, block);
  int64_t iterations = runs_of(finder, header);
  BUCKET_EACH (edge, &finder->edges_to, block) {
    if (!is_inner_edge(finder, edge))
      continue;
    if (keeps_inner && closes_inner_loop(finder, header, edge))
      iterations = value_difference(iterations, edge_at(finder, edge)->count);
    else
      finder->is_cut[*edge] = true;
  }
  // An irreducible loop may be left before its header is reached.
  const Loop *loop = finder->loop;
  finder->loop->iterations =
      loop->is_irreducible ? value_max(iterations, loop->entries) : iterations;
}

// A return from `setjmp` comes again without anything being repeated.
static bool only_unwinds(const Finder *finder, uint32_t header) {
  BUCKET_EACH (edge, &finder->edges_to, header)
    if (is_inner_edge(finder, edge) && edge_at(finder, edge)->kind != EDGE_UNWINDING)
      return false;
  return true;
}

static bool leads_on_within(const Finder *finder, const Loop *parent) {
  VEC_EACH (id, &finder->namer.blocks)
    BUCKET_EACH (edge, &finder->edges_from, *id) {
      const Loop *next = finder->loops[edge_at(finder, edge)->to];
      if (finder->is_cut[*edge] || !next || (next != parent && next->parent != parent))
        return false;
    }
  return true;
}

// Returns null for a cycle that is no loop of its own.
static Loop *add_loop(Finder *finder, const Buckets *members, uint32_t component) {
  Loop *parent = finder->loops[members->items[members->starts[component]]];
  Loop *loop = finder->loop = arena_new(finder->arena, 1, sizeof *loop);
  *loop = (Loop){finder->flow->function, parent, .depth = parent ? parent->depth + 1 : 1};
  finder->namer.blocks.count = 0;
  finder->cycle_count++;
  BUCKET_EACH (id, members, component) {
    VEC_PUSH(&finder->namer.blocks, *id);
    finder->cycles[*id] = finder->cycle_count;
  }
  uint32_t header = find_header(finder);
  const Step *first = &finder->flow->steps.items[block_at(finder, header)->first];
  loop->header = first->location;
  loop->address = first->address;
  bool is_loop = !only_unwinds(finder, header);
  bool ends_within_parent = parent && leads_on_within(finder, parent);
  find_branches(finder, header);
  naming_place_loop(&finder->namer, loop);
  if (!cut_dispatches(finder, header))
    cut_back_edges(finder, header);
  if (!is_loop)
    return NULL;
  if (ends_within_parent)
    naming_move_parent_out(&finder->namer, parent, loop);
  if (parent && naming_is_same_statement(&finder->namer, parent, loop)) {
    if (loop->iterations > parent->iterations) {
      parent->header = loop->header;
      parent->address = loop->address;
      parent->iterations = loop->iterations;
    }
    return NULL;
  }
  VEC_EACH (id, &finder->namer.blocks)
    finder->loops[*id] = loop;
  return loop;
}

// Drops the edges that are not within a cycle from `first_cycle` on. Returns false if the rest
// cannot close another.
static bool keep_edges(const Finder *finder, uint32_t first_cycle) {
  bool leads_back = false;
  for (size_t i = 0; i < finder->flow->edges.count; i++) {
    const Edge *edge = &finder->flow->edges.items[i];
    uint32_t cycle = finder->cycles[edge->from];
    if (finder->is_cut[i] || cycle != finder->cycles[edge->to] || cycle < first_cycle)
      finder->sources[i] = BUCKET_NONE;
    else
      leads_back |= edge->to <= edge->from;
  }
  return leads_back;
}

static void add_level(Finder *finder, LoopDrafts *drafts) {
  const ControlFlow *flow = finder->flow;
  Digraph graph = digraph_new(finder->arena, flow->blocks.count, finder->sources, finder->targets,
                              flow->edges.count);
  bool *is_loop = arena_new(finder->arena, graph.component_count, sizeof *is_loop);
  for (size_t i = 0; i < flow->edges.count; i++)
    if (finder->sources[i] != BUCKET_NONE &&
        graph.components[finder->sources[i]] == graph.components[finder->targets[i]])
      is_loop[graph.components[finder->sources[i]]] = true;
  Buckets members =
      buckets_new(finder->arena, graph.components, flow->blocks.count, graph.component_count);
  for (uint32_t component = 0; component < graph.component_count; component++) {
    Loop *loop = is_loop[component] ? add_loop(finder, &members, component) : NULL;
    if (loop)
      VEC_PUSH(drafts, loop);
  }
}

void forest_find(Arena *arena, const ControlFlow *flow, SourceShapes *shapes, LoopDrafts *drafts,
                 Loop **loops_of_blocks) {
  size_t edge_count = flow->edges.count;
  Finder finder = {
      .arena = arena,
      .flow = flow,
      .loops = loops_of_blocks,
      .cycles = arena_new(arena, flow->blocks.count, sizeof(uint32_t)),
      .namer = {.flow = flow, .shapes = shapes},
      .is_cut = arena_new(arena, edge_count, sizeof(bool)),
      .sources = arena_new(arena, edge_count, sizeof(uint32_t)),
      .targets = arena_new(arena, edge_count, sizeof(uint32_t)),
  };
  for (size_t i = 0; i < edge_count; i++) {
    finder.sources[i] = flow->edges.items[i].from;
    finder.targets[i] = flow->edges.items[i].to;
  }
  finder.edges_from = buckets_new(arena, finder.sources, edge_count, flow->blocks.count);
  finder.edges_to = buckets_new(arena, finder.targets, edge_count, flow->blocks.count);
  for (uint32_t level = 0, first = 0; level < DEEPEST_LOOP && keep_edges(&finder, first); level++) {
    first = finder.cycle_count + 1;
    add_level(&finder, drafts);
  }
  naming_free(&finder.namer);
}
