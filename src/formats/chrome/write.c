#include "formats/chrome/write.h"

#include "analysis/paths.h"
#include "analysis/time_events.h"
#include "analysis/whole_stacks.h"
#include "formats/chrome/emit.h"
#include "formats/chrome/plan.h"
#include "formats/export_paths.h"

#include <glib.h>
#include <math.h>

// The stacks that read the same. Node 0 has no frames, and parents come first.
typedef struct {
  uint32_t parent, depth;
  FunctionId function;
  uint32_t size, rank; // Of its subtree, and in the order of a walk.
} Node;

// A stretch of one stack, or for a span of its innermost frame.
typedef struct {
  int64_t order, value; // `order` is a time or a rank.
  ThreadId thread;
  uint32_t node;
} Slice;

typedef struct {
  const Profile *profile;
  Plan plan;
  Emitter emitter;
  VEC(Node) nodes;
  Map node_ids;
  VEC(Slice) slices;
  VEC(uint32_t) entering;
  uint32_t at; // The node that is open.
  Arena arena;
} Writer;

#define NO_STACK (MERGED_FUNCTION - 1)

static Str name_of(const Profile *profile, FunctionId function) {
  if (function >= NO_STACK)
    return function == MERGED_FUNCTION ? MERGED_NAME : STR("[no stack]");
  InlineId inlined = inline_of_function(profile, function);
  StringId name =
      inlined ? profile->inlines.items[inlined].name : profile->functions.items[function].name;
  return name ? profile_string(profile, name) : STR("[unknown]");
}

static uint32_t node_under(Writer *writer, uint32_t parent, FunctionId function) {
  uint32_t *id = map_slot(&writer->node_ids, (MapKey){parent, function});
  if (*id == MAP_ABSENT) {
    Node node = {parent, writer->nodes.items[parent].depth + 1, function, .size = 1};
    *id = (uint32_t)VEC_PUSH(&writer->nodes, node);
  }
  return *id;
}

// Returns the node of each stack.
static uint32_t *add_nodes(Writer *writer, const Stack *stacks, size_t count) {
  uint32_t *ids = arena_new(&writer->arena, count, sizeof *ids);
  for (StackId id = 1; id < count; id++)
    ids[id] = node_under(writer, ids[stacks[id].parent], paths_function_of(&stacks[id]));
  ids[STACK_EMPTY] = node_under(writer, 0, NO_STACK);
  return ids;
}

static void add_slice(Writer *writer, Slice slice) {
  if (slice.value > 0)
    VEC_PUSH(&writer->slices, slice);
}

static void gather_spans(Writer *writer) {
  const Profile *profile = writer->profile;
  const uint32_t *ids = add_nodes(writer, profile->stacks.items, profile->stacks.count);
  VEC_EACH (span, &profile->spans)
    if (span->kind == SPAN_CALL)
      add_slice(writer, (Slice){span->start_ns, span->duration_ns, span->thread, ids[span->stack]});
}

static void gather_samples(Writer *writer) {
  const Profile *profile = writer->profile;
  Unfolded unfolded = whole_stacks_unfold(&writer->arena, profile);
  const uint32_t *ids = add_nodes(writer, unfolded.stacks, unfolded.count);
  AUTO_MAP Map places = {0};
  for (size_t row = 0; row < profile->stack_costs.count; row++) {
    const StackCost *cost = &profile->stack_costs.items[row];
    *map_slot(&places, (MapKey){cost->stack, cost->location}) = unfolded.of_cost[row];
  }
  for (size_t row = 0; row < profile->samples.count; row++) {
    const Sample *sample = &profile->samples.items[row];
    StackId stack = map_get(&places, (MapKey){sample->stack, sample->location});
    add_slice(writer, (Slice){sample->time_ns, *profile_sample_values(profile, row), sample->thread,
                              ids[stack == MAP_ABSENT ? STACK_EMPTY : stack]});
  }
}

static void rank_slices(Writer *writer) {
  Node *nodes = writer->nodes.items;
  for (size_t id = writer->nodes.count; --id;)
    nodes[nodes[id].parent].size += nodes[id].size;
  uint32_t *used = arena_new(&writer->arena, writer->nodes.count, sizeof *used);
  for (size_t id = 1; id < writer->nodes.count; id++) {
    nodes[id].rank = nodes[nodes[id].parent].rank + 1 + used[nodes[id].parent];
    used[nodes[id].parent] += nodes[id].size;
  }
  VEC_EACH (slice, &writer->slices)
    slice->order = nodes[slice->node].rank;
}

static void gather_stacks(Writer *writer) {
  const Profile *profile = writer->profile;
  Unfolded unfolded = whole_stacks_unfold(&writer->arena, profile);
  const uint32_t *ids = add_nodes(writer, unfolded.stacks, unfolded.count);
  for (size_t row = 0; row < profile->stack_costs.count; row++)
    add_slice(writer, (Slice){0, *profile_stack_values(profile, row),
                              profile->stack_costs.items[row].thread, ids[unfolded.of_cost[row]]});
}

static void gather_estimate(Writer *writer) {
  ExportPaths paths = export_paths_new(writer->profile);
  const uint32_t *ids = add_nodes(writer, paths.stacks, paths.stack_count);
  for (size_t row = 0; row < paths.costs.count; row++)
    add_slice(writer, (Slice){0, paths.values.items[row * writer->profile->events.count],
                              paths.costs.items[row].thread, ids[paths.costs.items[row].stack]});
  export_paths_free(&paths);
}

// A caller comes before its callees.
static int compare_slices(const void *left, const void *right) {
  const Slice *a = left, *b = right;
  return ORDER(a->thread, b->thread)
             ?: ORDER(a->order, b->order) ?: ORDER(b->value, a->value) ?: ORDER(a->node, b->node);
}

// Ends and begins frames so that `target` is open.
static void move_to(Writer *writer, uint32_t target, int64_t time_ns) {
  const Node *nodes = writer->nodes.items;
  uint32_t from = writer->at, to = target;
  while (from != to) {
    if (nodes[from].depth >= nodes[to].depth) {
      emit_end(&writer->emitter, time_ns);
      from = nodes[from].parent;
    } else {
      VEC_PUSH(&writer->entering, to);
      to = nodes[to].parent;
    }
  }
  while (writer->entering.count) {
    FunctionId function = nodes[writer->entering.items[--writer->entering.count]].function;
    emit_begin(&writer->emitter, name_of(writer->profile, function), time_ns);
  }
  writer->at = target;
}

// Sums are rounded, not lengths, so that no error builds up. A gap of under half a sample is
// jitter, and would split every frame.
static void write_stacks(Writer *writer, const Slice *slice, const Slice *end) {
  bool has_times = writer->plan.layout == LAYOUT_SAMPLES;
  int64_t now_ns = has_times ? slice->order : 0, written_ns = 0;
  for (long double sum = 0; slice < end; slice++) {
    sum += slice->value;
    int64_t length_ns = llroundl(sum * writer->plan.ns_per_value) - written_ns;
    if (!length_ns)
      continue;
    if (has_times && slice->order - now_ns > length_ns / 2) {
      move_to(writer, 0, now_ns);
      now_ns = slice->order;
    }
    move_to(writer, slice->node, now_ns);
    now_ns += length_ns;
    written_ns += length_ns;
  }
  move_to(writer, 0, now_ns);
}

static void write_spans(Writer *writer, const Slice *slice, const Slice *end) {
  AUTO_VEC VEC(int64_t) ends = {0};
  for (;; slice++) {
    while (ends.count && (slice == end || ends.items[ends.count - 1] <= slice->order))
      emit_end(&writer->emitter, ends.items[--ends.count]);
    if (slice == end)
      return;
    int64_t latest_ns = ends.count ? ends.items[ends.count - 1] : INT64_MAX;
    VEC_PUSH(&ends, MIN(slice->order + slice->value, latest_ns));
    emit_begin(&writer->emitter,
               name_of(writer->profile, writer->nodes.items[slice->node].function), slice->order);
  }
}

static void write_threads(Writer *writer) {
  VEC_SORT(&writer->slices, compare_slices);
  const Slice *slices = writer->slices.items;
  for (size_t start = 0, end = 0; start < writer->slices.count; start = end) {
    while (end < writer->slices.count && slices[end].thread == slices[start].thread)
      end++;
    emit_thread(&writer->emitter, slices[start].thread);
    (writer->plan.layout == LAYOUT_SPANS ? write_spans : write_stacks)(writer, slices + start,
                                                                       slices + end);
  }
}

static void write_states_and_counters(Writer *writer) {
  VEC_EACH (span, &writer->profile->spans)
    if (plan_holds_time(span->start_ns) && plan_holds_time(span->duration_ns))
      emit_state(&writer->emitter, span);
  VEC_EACH (point, &writer->profile->track_points)
    if (plan_holds_time(point->time_ns))
      emit_counter(
          &writer->emitter,
          &(TrackPoint){point->time_ns, isnan(point->value) ? 0 : point->value, point->track});
}

// Beside a flame graph, real times would mean nothing.
static bool has_clock(const Profile *profile, Plan plan) {
  return plan.layout != LAYOUT_FLAME || !profile->costs.count;
}

bool chrome_write(const Profile *profile, FILE *stream, Error *error) {
  (void)error;
  Writer writer = {profile, plan_choose(profile),
                   .emitter = {.profile = profile, .stream = stream}};
  VEC_RESIZE(&writer.nodes, 1);
  if (writer.plan.layout == LAYOUT_FLAME) {
    (profile_has_stacks(profile) ? gather_stacks : gather_estimate)(&writer);
    rank_slices(&writer);
  } else {
    (writer.plan.layout == LAYOUT_SPANS ? gather_spans : gather_samples)(&writer);
  }
  emit_start(&writer.emitter, plan_describe(&writer.arena, profile, writer.plan));
  write_threads(&writer);
  if (has_clock(profile, writer.plan))
    write_states_and_counters(&writer);
  emit_finish(&writer.emitter);
  VEC_FREE(&writer.nodes);
  map_free(&writer.node_ids);
  VEC_FREE(&writer.slices);
  VEC_FREE(&writer.entering);
  arena_free(&writer.arena);
  return true;
}

static bool keeps_every_call(const Profile *profile, Plan plan) {
  int64_t calls = 0;
  VEC_EACH (cost, &profile->stack_costs)
    calls += cost->calls;
  VEC_EACH (span, &profile->spans)
    calls -= span->kind == SPAN_CALL && span->duration_ns;
  return plan.layout == LAYOUT_SPANS && !calls;
}

Contents chrome_cannot_hold(const Profile *profile) {
  Plan plan = plan_choose(profile);
  return (keeps_every_call(profile, plan) ? 0 : CONTENT_CALL_COUNTS) |
         (plan.layout == LAYOUT_FLAME ? CONTENT_TIMES : 0) |
         (has_clock(profile, plan) ? 0 : CONTENT_TRACKS);
}

Str chrome_remark(Arena *arena, const Profile *profile) {
  Str text = plan_describe(arena, profile, plan_choose(profile));
  TimeEvents times = time_events_find(profile);
  if (!times.exist || !times.off_cpu || !event_named(profile, STR(WALL_EVENT)))
    return text;
  return str_format(arena, "%s; --event " WALL_EVENT " adds the stacks of waits", text.data);
}
