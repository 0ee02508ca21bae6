// A binding that is evaluated again and again within one frame, which shows only its last value.
// It may belong to many objects, which are counted as they are created.
#include "analysis/findings/bindings.h"
#include "base/memory.h"
#include "model/qml.h"

enum { LEAST_FOR_AN_OBJECT = 10, TICK_NS = 16666667 };

typedef struct {
  int64_t objects;
  int64_t frame, in_frame; // The latest frame that it ran in, and how often.
  int64_t most, busy_frames, wasted;
} Tally;

typedef struct {
  StringId file;
  uint32_t line;
  FunctionId function;
  int64_t creations; // 0 for a binding.
} Declaration;

static int compare_declarations(const void *left, const void *right) {
  const Declaration *a = left, *b = right;
  if (a->file != b->file || a->line != b->line)
    return map_pack(a->file, a->line) < map_pack(b->file, b->line) ? -1 : 1;
  if (!a->creations || !b->creations)
    return !a->creations - !b->creations;
  return (a->creations > b->creations) - (a->creations < b->creations);
}

// A binding is taken to be of the last object that is declared before it, of which there are no
// fewer than of the file's outermost. Qt reports an item twice: as it is made, and as it is
// completed.
static void count_objects(const Profile *profile, const bool *bindings, Tally *tallies) {
  AUTO_VEC VEC(Declaration) declarations = {0};
  AUTO_FREE int64_t *calls = memory_new(profile->functions.count, sizeof *calls);
  VEC_EACH (call, &profile->calls)
    calls[call->callee] += call->count;
  for (FunctionId id = 1; id < profile->functions.count; id++) {
    const Function *function = &profile->functions.items[id];
    if (bindings[id] || (calls[id] && qml_is_of_kind(profile, id, QML_CREATING_OBJECT)))
      VEC_PUSH(&declarations,
               (Declaration){function->file, function->line, id, bindings[id] ? 0 : calls[id]});
  }
  VEC_SORT(&declarations, compare_declarations);
  Declaration outermost = {0}, last = {0};
  VEC_EACH (declaration, &declarations) {
    if (declaration->file != outermost.file)
      outermost = last = *declaration;
    if (declaration->creations)
      last = *declaration;
    int64_t creations = value_max(last.creations, outermost.creations);
    tallies[declaration->function].objects = creations - creations / 2;
  }
}

static void end_frame(Tally *tally) {
  int64_t objects = value_max(tally->objects, 1);
  if (tally->in_frame / objects >= LEAST_FOR_AN_OBJECT) {
    tally->most = value_max(tally->most, tally->in_frame);
    tally->busy_frames++;
    tally->wasted += tally->in_frame - objects;
  }
  tally->in_frame = 0;
}

// Where nothing is drawn, a sixtieth of a second stands for a frame. Spans are in the order of
// time.
static int64_t find_frame(const Profile *profile, size_t *next, int64_t time_ns) {
  const ScreenFrame *frames = profile->screen_frames.items;
  while (*next < profile->screen_frames.count && screen_frame_end_ns(&frames[*next]) <= time_ns)
    ++*next;
  bool is_drawn = *next < profile->screen_frames.count && frames[*next].start_ns <= time_ns &&
                  !(frames[*next].flags & SCREEN_FRAME_IS_FIRST);
  return is_drawn ? -1 - (int64_t)*next : time_ns / TICK_NS;
}

static void count_evaluations(const Profile *profile, const bool *bindings, Tally *tallies) {
  const Stack *stacks = profile->stacks.items;
  size_t next = 0;
  VEC_EACH (span, &profile->spans) {
    const Stack *stack = &stacks[span->stack];
    if (!bindings[stack->function])
      continue;
    Tally *tally = &tallies[stack->function];
    int64_t frame = find_frame(profile, &next, span->start_ns);
    if (frame != tally->frame)
      end_frame(tally);
    tally->frame = frame;
    tally->in_frame++;
  }
}

// Past its limit the timeline lacks the shortest calls, but their number still tells.
static void count_on_average(const Profile *profile, Tally *tally, int64_t calls) {
  int64_t length_ns = time_range_length_ns(time_range_of_profile(profile));
  int64_t frames = value_max((int64_t)profile->screen_frames.count, length_ns / TICK_NS + 1);
  int64_t objects = value_max(tally->objects, 1);
  if (calls / frames / objects >= LEAST_FOR_AN_OBJECT)
    *tally = (Tally){tally->objects, .most = calls / frames, .wasted = calls - frames * objects};
}

static Str describe(Inquiry *inquiry, const Tally *tally, FunctionId id) {
  Arena *arena = inquiry->arena;
  Str frames =
      tally->busy_frames > 1
          ? str_format(arena, " It is as busy in %s.",
                       inquiry_plural(inquiry, (size_t)tally->busy_frames - 1, "other frame"))
          : STR("");
  return str_format(
      arena, "It is evaluated %s %s times in %s frame, for %s, and takes %s in all.%s",
      tally->busy_frames ? "up to" : "at least", inquiry_count(inquiry, (double)tally->most),
      tally->busy_frames ? "one" : "an average",
      tally->objects ? inquiry_plural(inquiry, (size_t)tally->objects, "object")
                     : "an unknown number of objects",
      inquiry_time(inquiry, *graph_inclusive(inquiry->graph, id)), frames.data);
}

static void find(Inquiry *inquiry) {
  const Profile *profile = inquiry->profile;
  if (!qml_is_profile(profile))
    return;
  const bool *bindings = bindings_mark(inquiry);
  const LocationId *locations = bindings_locate(inquiry);
  Tally *tallies = arena_new(inquiry->arena, profile->functions.count, sizeof *tallies);
  count_objects(inquiry->graph->view->original, bindings, tallies);
  count_evaluations(profile, bindings, tallies);
  double total = 0;
  for (FunctionId id = 0; id < profile->functions.count; id++)
    total += bindings[id] ? (double)inquiry->graph->calls[id] : 0;
  for (FunctionId id = 0; id < profile->functions.count && total > 0; id++) {
    double calls = (double)inquiry->graph->calls[id];
    end_frame(&tallies[id]);
    if (bindings[id] && profile->shortest_span_ns && calls / total >= FINDING_LEAST_SHARE)
      count_on_average(profile, &tallies[id], inquiry->graph->calls[id]);
    if (tallies[id].wasted)
      inquiry_report(inquiry, (Suspicion){locations[id], (double)tallies[id].wasted / total,
                                          .evidence = describe(inquiry, &tallies[id], id),
                                          .whole = "evaluations of bindings",
                                          .is_estimate = !tallies[id].objects});
  }
}

const Rule BUSY_BINDING_RULE = {
    .kind = "busy-binding",
    .title = "Binding evaluated many times a frame",
    .remedy = "Work in a local variable and assign the property once at the end, or put the update "
              "off with Qt.callLater.",
    .is_of_any_profile = true,
    .find = find,
};
