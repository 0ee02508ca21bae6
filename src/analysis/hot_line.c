// This runs after every recording, so it keeps to dense arrays and a few passes over the rows.
#include "analysis/hot_line.h"

#include "analysis/fold.h"
#include "analysis/frames.h"
#include "analysis/own_code.h"
#include "analysis/values.h"

// Only a #line directive goes further, and then there is no text to show.
enum { GREATEST_LINE = 1 << 21 };

typedef struct {
  Frame frame;     // The innermost that is the user's; line 0 if there is none.
  InlineId helper; // The foreign inlined call made there.
} OwnFrame;

typedef struct {
  const Profile *profile;
  EventId event;
  OwnCode own;
  OwnFrame *callers;      // By inline: the first own frame outside it.
  bool *wraps;            // By inline: it is an allocator's wrapper.
  bool *is_site, *is_own; // By location.
  Fold fold;
  uint32_t *file_slots; // By string: an index into `lines`, plus one.
  VEC(Values) lines;
  Arena arena;
} Finder;

static bool is_wrapper(const Finder *finder, StringId name) {
  return own_code_is_wrapper_name(profile_string(finder->profile, name));
}

// A wrapper's caller answers for what it calls, but not for its own instructions.
static OwnFrame own_frame(const Finder *finder, Frame frame, bool calls) {
  if (finder->own.files[frame.file] && frame.line && frame.line <= GREATEST_LINE &&
      !(calls && finder->wraps[frame.inlined]))
    return (OwnFrame){.frame = frame};
  return finder->callers[frame.inlined];
}

static OwnFrame own_frame_at(const Finder *finder, LocationId id) {
  const Location *location = &finder->profile->locations.items[id];
  return own_frame(finder, (Frame){location->inlined, location->file, location->line},
                   finder->is_site[id]);
}

static void find_callers(Finder *finder) {
  const Profile *profile = finder->profile;
  finder->callers = arena_new(&finder->arena, profile->inlines.count, sizeof(OwnFrame));
  finder->wraps = arena_new(&finder->arena, profile->inlines.count, sizeof(bool));
  for (InlineId id = 1; id < profile->inlines.count; id++) {
    const Inline *call = &profile->inlines.items[id];
    OwnFrame caller =
        own_frame(finder, (Frame){call->parent, call->call_file, call->call_line}, true);
    finder->wraps[id] = is_wrapper(finder, call->name);
    if (!caller.helper && (!finder->own.files[call->file] || finder->wraps[id]))
      caller.helper = id;
    finder->callers[id] = caller;
  }
}

static bool find_own_locations(Finder *finder) {
  const Profile *profile = finder->profile;
  bool *may_be_own = arena_new(&finder->arena, profile->functions.count, sizeof(bool));
  for (FunctionId id = 0; id < profile->functions.count; id++)
    may_be_own[id] = finder->own.objects[profile->functions.items[id].object];
  finder->is_site = arena_new(&finder->arena, profile->locations.count, sizeof(bool));
  VEC_EACH (call, &profile->calls)
    finder->is_site[call->site] = true;
  finder->is_own = arena_new(&finder->arena, profile->locations.count, sizeof(bool));
  bool any = false;
  for (LocationId id = 0; id < profile->locations.count; id++) {
    FunctionId function = profile->locations.items[id].function;
    if (may_be_own[function] && own_frame_at(finder, id).frame.line &&
        !(finder->is_site[id] && is_wrapper(finder, profile->functions.items[function].name)))
      any = finder->is_own[id] = true;
  }
  return any;
}

// Code with no lines is foreign too: only its caller has a line to show.
static void fold_foreign_code(Finder *finder) {
  const Profile *profile = finder->profile;
  bool *foreign = arena_new(&finder->arena, profile->functions.count, sizeof(bool));
  for (FunctionId id = 0; id < profile->functions.count; id++)
    foreign[id] = !finder->own.functions[id] || !profile->functions.items[id].file ||
                  is_wrapper(finder, profile->functions.items[id].name);
  finder->fold =
      fold_new(profile, (FoldRequest){.functions = foreign, .kept_locations = finder->is_own});
}

static void add_to_line(Finder *finder, LocationId location, int64_t cost) {
  if (!finder->is_own[location])
    return;
  Frame frame = own_frame_at(finder, location).frame;
  uint32_t *slot = &finder->file_slots[frame.file];
  if (!*slot)
    *slot = (uint32_t)VEC_PUSH(&finder->lines, (Values){0}) + 1;
  Values *lines = &finder->lines.items[*slot - 1];
  if (frame.line >= lines->count)
    VEC_RESIZE(lines, (size_t)frame.line + 1);
  lines->items[frame.line] += cost;
}

static int64_t charge_cost(const Finder *finder, size_t charge) {
  return finder->fold.charge_values.items[charge * finder->profile->events.count + finder->event];
}

static HotLine find_hottest(Finder *finder) {
  const Profile *profile = finder->profile;
  finder->file_slots = arena_new(&finder->arena, profile->strings.by_id.count, sizeof(uint32_t));
  for (size_t row = 0; row < profile->costs.count; row++)
    add_to_line(finder, profile->costs.items[row].location,
                profile_cost_values(profile, row)[finder->event]);
  for (size_t i = 0; i < finder->fold.charges.count; i++)
    add_to_line(finder, finder->fold.charges.items[i].site, charge_cost(finder, i));

  HotLine hot = {0};
  for (StringId file = 0; file < profile->strings.by_id.count; file++) {
    if (!finder->file_slots[file])
      continue;
    const Values *lines = &finder->lines.items[finder->file_slots[file] - 1];
    for (uint32_t line = 0; line < lines->count; line++)
      if (lines->items[line] > hot.cost)
        hot = (HotLine){.file = file, .line = line, .cost = lines->items[line]};
  }
  return hot;
}

// Other tools' files do not say where a header's code was inlined. Returns the most that one
// function has of such code, all of which could belong to one of its lines.
static int64_t find_most_unplaced(Finder *finder) {
  const Profile *profile = finder->profile;
  int64_t *sums = values_new(&finder->arena, profile->functions.count, 1), most = 0;
  for (size_t row = 0; profile->inlines.count <= 1 && row < profile->costs.count; row++) {
    LocationId id = profile->costs.items[row].location;
    const Location *location = &profile->locations.items[id];
    if (location->line && !finder->is_own[id] && finder->own.functions[location->function])
      most = value_max(most, sums[location->function] +=
                             profile_cost_values(profile, row)[finder->event]);
  }
  return most;
}

// Finds the name with the greatest sum.
typedef struct {
  Map slots;
  Values sums;
  StringId leader;
  int64_t leader_sum;
} Tally;

static void tally_add(Tally *tally, StringId name, int64_t cost) {
  uint32_t *slot = map_slot(&tally->slots, (MapKey){name, 0});
  if (*slot == MAP_ABSENT)
    *slot = (uint32_t)VEC_PUSH(&tally->sums, 0);
  int64_t sum = tally->sums.items[*slot] += cost;
  if (name && sum > tally->leader_sum) {
    tally->leader = name;
    tally->leader_sum = sum;
  }
}

static void tally_free(Tally *tally) {
  map_free(&tally->slots);
  VEC_FREE(&tally->sums);
}

typedef struct {
  const HotLine *hot;
  Tally functions, helpers;
} Blame;

// Returns whether the location is on the hot line.
static bool blame(const Finder *finder, Blame *blame, LocationId id, FunctionId callee,
                  int64_t cost) {
  if (!finder->is_own[id])
    return false;
  OwnFrame own = own_frame_at(finder, id);
  if (own.frame.line != blame->hot->line || own.frame.file != blame->hot->file)
    return false;
  const Profile *profile = finder->profile;
  const Function *functions = profile->functions.items;
  const Inline *inlines = profile->inlines.items;
  tally_add(&blame->functions,
            own.frame.inlined ? inlines[own.frame.inlined].name
                              : functions[profile->locations.items[id].function].name,
            cost);
  tally_add(&blame->helpers, own.helper ? inlines[own.helper].name : functions[callee].name, cost);
  return true;
}

static void explain(const Finder *finder, HotLine *hot) {
  const Profile *profile = finder->profile;
  Blame found = {.hot = hot};
  for (size_t row = 0; row < profile->costs.count; row++)
    blame(finder, &found, profile->costs.items[row].location, FUNCTION_UNKNOWN,
          profile_cost_values(profile, row)[finder->event]);
  for (size_t i = 0; i < finder->fold.charges.count; i++) {
    const Charge *charge = &finder->fold.charges.items[i];
    if (blame(finder, &found, charge->site, charge->callee, charge_cost(finder, i)))
      hot->is_estimate |= charge->site_is_estimate;
  }
  hot->function = found.functions.leader;
  hot->helper = found.helpers.leader;
  hot->helper_cost = found.helpers.leader_sum;
  tally_free(&found.functions);
  tally_free(&found.helpers);
}

bool hot_line_find(const Profile *profile, EventId event, HotLine *result) {
  Finder finder = {.profile = profile, .event = event};
  finder.own = own_code_find(&finder.arena, profile);
  find_callers(&finder);
  *result = (HotLine){0};
  if (find_own_locations(&finder)) {
    fold_foreign_code(&finder);
    *result = find_hottest(&finder);
  }
  if (result->cost && result->cost < find_most_unplaced(&finder))
    *result = (HotLine){0};
  if (result->cost)
    explain(&finder, result);

  VEC_EACH (lines, &finder.lines)
    VEC_FREE(lines);
  VEC_FREE(&finder.lines);
  fold_free(&finder.fold);
  arena_free(&finder.arena);
  return result->cost > 0;
}
