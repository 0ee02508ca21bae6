#include "analysis/screen_contrast.h"

#include "analysis/time_range.h"

#include <assert.h>

// A culprit has at least one part in so many of its frame's excess.
enum { CULPRIT_PART = 4 };
enum { DEEPEST_DRIVER = 256 };

// A stack in one thread. Those with one `spot` are at one line, and those of a `group` one Doing.
typedef struct {
  Doing doing;
  uint32_t spot, group;
} Origin;

typedef struct {
  uint32_t origin;
  int64_t time_ns;
} Amount;

typedef VEC(Amount) Amounts;

typedef struct {
  const ScreenFrame *frame;
  uint32_t slot; // The index of a frame that was asked about, or one more for all usual ones.
} Wanted;

typedef struct {
  const Profile *profile;
  PartId part;
  StackSites *sites;
  VEC(Wanted) wanted; // In the order of time.
  VEC(Origin) origins;
  Amounts *amounts; // By slot.
  Map origin_ids, spots, groups, amount_rows;
} Comparer;

static uint32_t intern(Map *map, MapKey key) {
  uint32_t *id = map_slot(map, key);
  return *id = *id == MAP_ABSENT ? (uint32_t)map->count - 1 : *id;
}

// Where no code is the user's, time goes together by the call to OpenGL or Vulkan, if there is one.
static StringId find_graphics_call(const Profile *profile, StackId id) {
  for (size_t depth = 0; id && depth < DEEPEST_DRIVER;
       depth++, id = profile->stacks.items[id].parent) {
    const Function *function = &profile->functions.items[profile->stacks.items[id].function];
    if (str_ends_with(profile_string(profile, profile->objects.items[function->object].path),
                      STR("/" FRAMES_AGENT_FILE)))
      return function->name;
  }
  return STRING_EMPTY;
}

static uint32_t find_group(Comparer *comparer, Doing *doing) {
  const OwnPlace *place = &doing->site.place;
  StringId name = place->function ?: find_graphics_call(comparer->profile, doing->stack);
  if (name && !place->function)
    doing->site.callee = name;
  return intern(&comparer->groups, (MapKey){map_pack(name, place->file),
                                            map_pack(doing->site.cause, doing->is_elsewhere)});
}

static uint32_t find_origin(Comparer *comparer, Doing doing) {
  MapKey key = {map_pack(doing.stack, doing.location), map_pack(doing.thread, doing.is_elsewhere)};
  uint32_t *id = map_slot(&comparer->origin_ids, key);
  if (*id != MAP_ABSENT)
    return *id;
  doing.site = stack_site(comparer->sites, doing.stack, doing.location);
  uint32_t group = find_group(comparer, &doing);
  MapKey spot = {map_pack(group, doing.site.place.line), doing.site.callee};
  Origin origin = {doing, intern(&comparer->spots, spot), group};
  return *id = (uint32_t)VEC_PUSH(&comparer->origins, origin);
}

static size_t find_first_after(const Comparer *comparer, int64_t time_ns) {
  size_t low = 0, high = comparer->wanted.count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (screen_frame_end_ns(comparer->wanted.items[middle].frame) <= time_ns)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

// Another thread is at rest if it waits for a thread, or for far longer than the frame. One that
// waits for a processor has work, which the frame may be waiting for.
static bool is_bystander(const Comparer *comparer, const Doing *doing, TimeRange stretch,
                         const ScreenFrame *frame) {
  FunctionId function = comparer->profile->stacks.items[doing->stack].function;
  WaitCause cause = profile_wait_cause(comparer->profile, function);
  return doing->is_elsewhere && cause != WAIT_CAUSE_COUNT && cause != WAIT_RUNNABLE &&
         (cause == WAIT_LOCK || cause == WAIT_CHILD || cause == WAIT_OTHER ||
          time_range_length_ns(stretch) / 2 > frame->duration_ns);
}

static void add_stretch(Comparer *comparer, Doing doing, TimeRange stretch, int sign) {
  if (comparer->profile->threads.items[doing.thread].part != comparer->part)
    return;
  for (size_t i = find_first_after(comparer, stretch.start_ns); i < comparer->wanted.count; i++) {
    const Wanted *wanted = &comparer->wanted.items[i];
    TimeRange frame = time_range_lasting(wanted->frame->start_ns, wanted->frame->duration_ns);
    if (frame.start_ns >= stretch.end_ns)
      return;
    doing.is_elsewhere = doing.thread != wanted->frame->thread;
    if (is_bystander(comparer, &doing, stretch, wanted->frame))
      continue;
    uint32_t origin = find_origin(comparer, doing);
    const StackSite *site = &comparer->origins.items[origin].doing.site;
    if (doing.is_elsewhere && site->cause != WAIT_CAUSE_COUNT && !site->place.line)
      continue;
    Amounts *amounts = &comparer->amounts[wanted->slot];
    uint32_t *row = map_slot(&comparer->amount_rows, (MapKey){wanted->slot, origin});
    if (*row == MAP_ABSENT)
      *row = (uint32_t)VEC_PUSH(amounts, (Amount){.origin = origin});
    int64_t *time_ns = &amounts->items[*row].time_ns;
    *time_ns = value_sum(*time_ns, sign * time_range_length_ns(time_range_clip(frame, stretch)));
  }
}

// A call's time is taken from its caller's, which leaves self times.
static void add_times(Comparer *comparer, Arena *arena) {
  const Profile *profile = comparer->profile;
  LocationId *locations = arena_new(arena, profile->stacks.count, sizeof *locations);
  VEC_EACH (cost, &profile->stack_costs)
    locations[cost->stack] = cost->location;
  VEC_EACH (sample, &profile->samples)
    if (sample->duration_ns)
      add_stretch(comparer, (Doing){.stack = sample->stack, sample->location, sample->thread},
                  time_range_lasting(sample->time_ns, sample->duration_ns), 1);
  VEC_EACH (span, &profile->spans) {
    if (span->kind != SPAN_CALL)
      continue;
    TimeRange stretch = time_range_lasting(span->start_ns, span->duration_ns);
    StackId parent = profile->stacks.items[span->stack].parent;
    add_stretch(comparer, (Doing){.stack = span->stack, locations[span->stack], span->thread},
                stretch, 1);
    if (parent)
      add_stretch(comparer, (Doing){.stack = parent, locations[parent], span->thread}, stretch, -1);
  }
}

static int compare_wanted(const void *left, const void *right) {
  const ScreenFrame *a = ((const Wanted *)left)->frame, *b = ((const Wanted *)right)->frame;
  return (a > b) - (a < b);
}

static int compare_excess(const void *left, const void *right) {
  const Doing *a = left, *b = right;
  if (doing_excess_ns(a) != doing_excess_ns(b))
    return doing_excess_ns(a) > doing_excess_ns(b) ? -1 : 1;
  return (a->stack > b->stack) - (a->stack < b->stack);
}

typedef struct {
  int64_t *of_spots, *of_groups;
} Sums;

static Sums add_up(Arena *arena, const Comparer *comparer, const Amounts *amounts) {
  Sums sums = {values_new(arena, comparer->spots.count, 1),
               values_new(arena, comparer->groups.count, 1)};
  VEC_EACH (amount, amounts) {
    assert(comparer->origins.items);
    const Origin *origin = &comparer->origins.items[amount->origin];
    sums.of_spots[origin->spot] =
        value_sum(sums.of_spots[origin->spot], value_max(amount->time_ns, 0));
    sums.of_groups[origin->group] =
        value_sum(sums.of_groups[origin->group], value_max(amount->time_ns, 0));
  }
  return sums;
}

static int64_t sum_excess_of_thread(const Contrast *contrast, ThreadId thread) {
  int64_t excess_ns = 0;
  for (const Doing *doing = contrast->items; doing < contrast->items + contrast->count; doing++)
    if (doing->thread == thread)
      excess_ns = value_sum(excess_ns, value_max(0, doing_excess_ns(doing)));
  return excess_ns;
}

// A thread that waits for another is not the cause, where what the other did explains as much.
static const Doing *find_culprit(const Contrast *contrast, int64_t usual_ns) {
  const Doing *end = contrast->items + contrast->count, *own = contrast->items, *other = own;
  while (own < end && own->is_elsewhere)
    own++;
  while (other < end && !other->is_elsewhere)
    other++;
  if (own == end)
    return NULL;
  bool is_kept_waiting = own->site.cause == WAIT_LOCK || own->site.cause == WAIT_CHILD;
  bool other_explains =
      other < end && sum_excess_of_thread(contrast, other->thread) > doing_excess_ns(own) / 2;
  const Doing *culprit = is_kept_waiting && other_explains ? other : own;
  int64_t excess_ns = contrast->frame->duration_ns - usual_ns;
  return excess_ns > 0 && doing_excess_ns(culprit) >= excess_ns / CULPRIT_PART ? culprit : NULL;
}

static Contrast contrast_slot(Arena *arena, const Comparer *comparer, const Amounts *amounts,
                              Sums usual, int64_t usual_count) {
  AUTO_ARENA Arena scratch = {0};
  Sums sums = add_up(&scratch, comparer, amounts);
  struct {
    const Amount *amount;
    int64_t excess_ns;
  } *leaders = arena_new(&scratch, comparer->groups.count, sizeof *leaders);
  Contrast contrast = {0};
  VEC_EACH (amount, amounts) {
    assert(comparer->origins.items);
    const Origin *origin = &comparer->origins.items[amount->origin];
    __auto_type leader = &leaders[origin->group];
    int64_t excess_ns = sums.of_spots[origin->spot] - usual.of_spots[origin->spot] / usual_count;
    if (amount->time_ns <= 0)
      continue;
    contrast.count += !leader->amount;
    if (!leader->amount || excess_ns > leader->excess_ns ||
        (excess_ns == leader->excess_ns && amount->time_ns > leader->amount->time_ns))
      *leader = (__typeof__(*leader)){amount, excess_ns};
  }
  Doing *doing = contrast.items = arena_new(arena, contrast.count, sizeof *doing);
  for (size_t group = 0; group < comparer->groups.count; group++)
    if (leaders[group].amount) {
      *doing = comparer->origins.items[leaders[group].amount->origin].doing;
      doing->time_ns = sums.of_groups[group];
      doing++->usual_ns = usual.of_groups[group] / usual_count;
    }
  qsort(contrast.items, contrast.count, sizeof *doing, compare_excess);
  return contrast;
}

Contrast *screen_contrast(Arena *arena, const Profile *profile, const Screen *screen,
                          const ScreenFrame *const *frames, size_t count) {
  AUTO_ARENA Arena scratch = {0};
  Comparer comparer = {profile, profile->surfaces.items[screen->id].part,
                       stack_sites_new(&scratch, profile),
                       .amounts = arena_new(&scratch, count + 1, sizeof(Amounts))};
  const ScreenFrame *const *usual;
  size_t usual_count = screen_find_usual(screen, &usual);
  for (size_t i = 0; i < count + usual_count; i++)
    VEC_PUSH(&comparer.wanted, i < count ? (Wanted){frames[i], (uint32_t)i}
                                         : (Wanted){usual[i - count], (uint32_t)count});
  VEC_SORT(&comparer.wanted, compare_wanted);
  add_times(&comparer, &scratch);

  Sums usual_sums = add_up(&scratch, &comparer, &comparer.amounts[count]);
  int64_t usual_ns = screen_usual_frame(screen).duration_ns;
  Contrast *contrasts = arena_new(arena, count, sizeof *contrasts);
  for (size_t i = 0; i < count; i++) {
    contrasts[i] = contrast_slot(arena, &comparer, &comparer.amounts[i], usual_sums,
                                 value_max((int64_t)usual_count, 1));
    contrasts[i].frame = frames[i];
    contrasts[i].culprit = find_culprit(&contrasts[i], usual_ns);
  }
  for (size_t slot = 0; slot <= count; slot++)
    VEC_FREE(&comparer.amounts[slot]);
  VEC_FREE(&comparer.wanted);
  VEC_FREE(&comparer.origins);
  map_free(&comparer.origin_ids);
  map_free(&comparer.spots);
  map_free(&comparer.groups);
  map_free(&comparer.amount_rows);
  return contrasts;
}

Str doing_text(Arena *arena, const Profile *profile, const Doing *doing) {
  Str text = stack_site_text(arena, profile, &doing->site);
  Str thread = profile_string(profile, profile->threads.items[doing->thread].name);
  return doing->is_elsewhere ? str_format(arena, "%s, in thread %u%s%s", text.data,
                                          profile->threads.items[doing->thread].number,
                                          thread.size ? " " : "", thread.data)
                             : text;
}
