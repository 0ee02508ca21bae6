// Works upward from the innermost knots of hidden code: each hands what it holds to the calls
// that enter it.
#include "analysis/fold.h"

#include "analysis/graph.h"
#include "analysis/hidden_graph.h"
#include "analysis/values.h"
#include "base/memory.h"

#include <string.h>

#define OWNER_NONE UINT32_MAX
#define OWNER_SEVERAL (UINT32_MAX - 1)

// The calls from a knot, or from those below it, to one visible function.
typedef struct Callback {
  struct Callback *next;
  FunctionId callee;
  int64_t figures[]; // A cost for each event, then the calls and the recursive calls.
} Callback;

enum { FIRST_CALLS, RECURSIVE_CALLS, CALL_FIGURES };

typedef struct {
  Callback *callbacks;
  uint32_t owner_site, owner_function; // The visible caller that it runs under.
  bool calls_back, site_is_estimate, function_is_estimate;
} Knot;

// How the entries of a knot share one event.
typedef enum { BY_COST, BY_CALLS, EQUALLY, WEIGHING_COUNT } Weighing;

typedef struct {
  Weighing weighing;
  uint64_t total;
} Scale;

typedef struct {
  const Profile *profile;
  size_t width;
  bool wants_calls;
  HiddenGraph graph;
  Knot *knots;
  Map callback_ids; // By knot and callee.
  VEC(Callback *) callbacks;
  Scale *scales;         // By event, for the knot at hand.
  uint64_t *weight_left; // By figure.
  int64_t *share;        // By figure.
  Fold *fold;
  Arena arena;
} Folder;

static Callback *callback_of(Folder *folder, uint32_t knot, FunctionId callee) {
  uint32_t *id = map_slot(&folder->callback_ids, (MapKey){knot, callee});
  if (*id == MAP_ABSENT) {
    size_t size = sizeof(Callback) + (folder->width + CALL_FIGURES) * sizeof(int64_t);
    Callback *callback = arena_new(&folder->arena, 1, size);
    callback->next = folder->knots[knot].callbacks;
    callback->callee = callee;
    folder->knots[knot].callbacks = callback;
    *id = (uint32_t)VEC_PUSH(&folder->callbacks, callback);
  }
  return folder->callbacks.items[*id];
}

static void collect_callbacks(Folder *folder) {
  for (size_t row = 0; row < folder->profile->calls.count; row++) {
    uint32_t source = folder->graph.sources[row], target = folder->graph.targets[row];
    folder->fold->moved_calls[row] = source != KNOT_NONE || target != KNOT_NONE;
    if (source == KNOT_NONE || target != KNOT_NONE)
      continue;
    folder->knots[source].calls_back = true;
    if (!folder->wants_calls)
      continue;
    const Call *call = &folder->profile->calls.items[row];
    int64_t *figures = callback_of(folder, source, call->callee)->figures;
    values_add(figures, profile_call_values(folder->profile, row), folder->width);
    figures[folder->width + FIRST_CALLS] += call->count - call->recursive_count;
    figures[folder->width + RECURSIVE_CALLS] += call->recursive_count;
  }
}

static uint32_t merge_owners(uint32_t known, uint32_t found) {
  return known == OWNER_NONE || known == found ? found : OWNER_SEVERAL;
}

static void find_owners(Folder *folder) {
  for (uint32_t id = (uint32_t)folder->graph.knot_count; id--;) {
    Knot *knot = &folder->knots[id];
    knot->owner_site = knot->owner_function = OWNER_NONE;
    BUCKET_EACH (row, &folder->graph.entries, id) {
      const Call *call = &folder->profile->calls.items[*row];
      uint32_t source = folder->graph.sources[*row];
      Knot above = {.owner_site = call->site, .owner_function = call_caller(folder->profile, call)};
      if (source != KNOT_NONE)
        above = folder->knots[source];
      knot->owner_site = merge_owners(knot->owner_site, above.owner_site);
      knot->owner_function = merge_owners(knot->owner_function, above.owner_function);
    }
  }
}

static uint64_t weight_of(const Folder *folder, uint32_t row, EventId event, Weighing weighing) {
  if (weighing == BY_COST)
    return value_magnitude(profile_call_values(folder->profile, row)[event]);
  return weighing == BY_CALLS ? (uint64_t)folder->profile->calls.items[row].count : 1;
}

static void choose_scales(Folder *folder, uint32_t knot) {
  for (EventId event = 0; event < folder->width; event++) {
    Scale scale = {0};
    for (Weighing weighing = BY_COST; !scale.total && weighing < WEIGHING_COUNT; weighing++) {
      scale.weighing = weighing;
      BUCKET_EACH (row, &folder->graph.entries, knot)
        scale.total += weight_of(folder, *row, event, weighing);
    }
    folder->scales[event] = scale;
  }
}

// Counts of calls follow the first event.
static EventId event_of_figure(const Folder *folder, size_t figure) {
  return figure < folder->width ? (EventId)figure : 0;
}

static void begin_sharing(Folder *folder) {
  for (size_t figure = 0; figure < folder->width + CALL_FIGURES; figure++)
    folder->weight_left[figure] = folder->scales[event_of_figure(folder, figure)].total;
}

static const int64_t *take_share(Folder *folder, uint32_t row, int64_t *figures, size_t count) {
  for (size_t figure = 0; figure < count; figure++) {
    EventId event = event_of_figure(folder, figure);
    uint64_t weight = weight_of(folder, row, event, folder->scales[event].weighing);
    folder->share[figure] =
        value_take_share(&figures[figure], weight, &folder->weight_left[figure]);
  }
  return folder->share;
}

static void append_values(Values *values, const int64_t *row, size_t width) {
  size_t start = values->count;
  VEC_RESIZE(values, start + width);
  memcpy(values->items + start, row, width * sizeof *row);
}

static void hand_up_cost(Folder *folder, const Knot *knot, uint32_t row, const int64_t *cost) {
  uint32_t source = folder->graph.sources[row];
  if (source == KNOT_NONE) {
    const Call *call = &folder->profile->calls.items[row];
    VEC_PUSH(&folder->fold->charges, (Charge){call->thread, call->site, call->callee,
                                              knot->site_is_estimate, knot->function_is_estimate});
    append_values(&folder->fold->charge_values, cost, folder->width);
    return;
  }
  values_add(folder->graph.self + source * folder->width, cost, folder->width);
  folder->knots[source].calls_back |= knot->calls_back;
  folder->knots[source].site_is_estimate |= knot->site_is_estimate;
  folder->knots[source].function_is_estimate |= knot->function_is_estimate;
}

static void hand_up_callback(Folder *folder, FunctionId callee, uint32_t row,
                             const int64_t *figures) {
  size_t width = folder->width;
  uint32_t source = folder->graph.sources[row];
  if (values_are_zero(figures, width + CALL_FIGURES))
    return;
  if (source != KNOT_NONE) {
    values_add(callback_of(folder, source, callee)->figures, figures, width + CALL_FIGURES);
    return;
  }
  Call call = folder->profile->calls.items[row];
  call.callee = callee;
  call.recursive_count = figures[width + RECURSIVE_CALLS];
  call.count = figures[width + FIRST_CALLS] + call.recursive_count;
  VEC_PUSH(&folder->fold->calls, call);
  append_values(&folder->fold->call_values, figures, width);
}

// Whether the entries' own costs say exactly what each is owed.
static bool is_self_contained(Folder *folder, uint32_t knot) {
  if (folder->knots[knot].calls_back)
    return false;
  memcpy(folder->share, folder->graph.self + knot * folder->width, folder->width * sizeof(int64_t));
  BUCKET_EACH (row, &folder->graph.entries, knot)
    values_subtract(folder->share, profile_call_values(folder->profile, *row), folder->width);
  return values_are_zero(folder->share, folder->width);
}

static void fold_knot(Folder *folder, uint32_t id) {
  Knot *knot = &folder->knots[id];
  const Buckets *entries = &folder->graph.entries;
  if (is_self_contained(folder, id)) {
    knot->site_is_estimate = knot->function_is_estimate = false;
    BUCKET_EACH (row, entries, id)
      hand_up_cost(folder, knot, *row, profile_call_values(folder->profile, *row));
    return;
  }
  knot->site_is_estimate |= knot->owner_site == OWNER_SEVERAL;
  knot->function_is_estimate |= knot->owner_function == OWNER_SEVERAL;
  choose_scales(folder, id);
  begin_sharing(folder);
  int64_t *self = folder->graph.self + id * folder->width;
  BUCKET_EACH (row, entries, id)
    hand_up_cost(folder, knot, *row, take_share(folder, *row, self, folder->width));
  for (Callback *callback = knot->callbacks; callback; callback = callback->next) {
    begin_sharing(folder);
    BUCKET_EACH (row, entries, id)
      hand_up_callback(folder, callback->callee, *row,
                       take_share(folder, *row, callback->figures, folder->width + CALL_FIGURES));
  }
}

Fold fold_new(const Profile *profile, FoldRequest request) {
  Fold fold = {
      .moved_costs = memory_new(profile->costs.count, sizeof(bool)),
      .moved_calls = memory_new(profile->calls.count, sizeof(bool)),
  };
  size_t width = profile->events.count;
  Folder folder = {
      .profile = profile, .width = width, .wants_calls = request.wants_calls, .fold = &fold};
  folder.graph = hidden_graph_new(&folder.arena, profile, request, fold.moved_costs);
  folder.knots = arena_new(&folder.arena, folder.graph.knot_count, sizeof(Knot));
  folder.scales = arena_new(&folder.arena, width, sizeof(Scale));
  folder.weight_left = arena_new(&folder.arena, width + CALL_FIGURES, sizeof(uint64_t));
  folder.share = values_new(&folder.arena, 1, width + CALL_FIGURES);

  collect_callbacks(&folder);
  find_owners(&folder);
  for (uint32_t knot = 0; knot < folder.graph.knot_count; knot++)
    if (buckets_size(&folder.graph.entries, knot))
      fold_knot(&folder, knot);

  map_free(&folder.callback_ids);
  VEC_FREE(&folder.callbacks);
  arena_free(&folder.arena);
  return fold;
}

void fold_free(Fold *fold) {
  free(fold->moved_costs);
  free(fold->moved_calls);
  VEC_FREE(&fold->charges);
  VEC_FREE(&fold->calls);
  VEC_FREE(&fold->charge_values);
  VEC_FREE(&fold->call_values);
}
