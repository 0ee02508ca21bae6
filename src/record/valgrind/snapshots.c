#include "record/valgrind/snapshots.h"

#include "formats/massif/write_tree.h"
#include "symbols/demangle.h"

enum { PEAK_AND_LAST = 2 };

// By AccountId.
typedef struct {
  int64_t live_bytes;
  int64_t peak_bytes;  // Noted just before its first change after a peak,
  uint64_t noted_peak; // which had this order.
  bool is_known, is_ignored;
} Share;

typedef struct {
  bool is_fork;
  int64_t start_us;
  int64_t time, stack_bytes; // These may be ahead of `now`, which is as of the last change.
  Moment now, peak;
  uint64_t order, peak_order; // Changes so far.
  int64_t interval;           // Snapshots that are closer have been dropped.
  VEC(AccountId) accounts;
  SnapshotList kept;
} Course;

struct Snapshots {
  const MassifOptions *options;
  VEC(Course) courses; // By part.
  VEC(Share) shares;
  VEC(int64_t) stack_sizes; // By thread.
};

Snapshots *snapshots_new(const MassifOptions *options) {
  return g_memdup2(&(Snapshots){.options = options}, sizeof(Snapshots));
}

void snapshots_free(Snapshots *snapshots) {
  VEC_EACH (course, &snapshots->courses) {
    VEC_EACH (kept, &course->kept)
      VEC_FREE(&kept->holdings);
    VEC_FREE(&course->kept);
    VEC_FREE(&course->accounts);
  }
  VEC_FREE(&snapshots->courses);
  VEC_FREE(&snapshots->shares);
  VEC_FREE(&snapshots->stack_sizes);
  g_free(snapshots);
}

static void began(void *context, PartId part, bool is_fork) {
  Snapshots *snapshots = context;
  VEC_RESIZE(&snapshots->courses, part + 1);
  Course *course = &snapshots->courses.items[part];
  *course = (Course){is_fork, .start_us = g_get_monotonic_time()};
  VEC_PUSH(&course->kept, (KeptMoment){0});
}

static int64_t bytes_at_peak(const Course *course, const Share *share) {
  return share->noted_peak == course->peak_order ? share->peak_bytes : share->live_bytes;
}

static KeptMoment take(const Snapshots *snapshots, const Profile *profile, const Course *course,
                       bool is_of_peak) {
  KeptMoment kept = {is_of_peak ? course->peak : course->now,
                     .order = is_of_peak ? course->peak_order : course->order};
  VEC_EACH (id, &course->accounts) {
    const Share *share = &snapshots->shares.items[*id];
    const StackCost *cost = &profile->stack_costs.items[*id];
    int64_t bytes = is_of_peak ? bytes_at_peak(course, share) : share->live_bytes;
    if (bytes)
      VEC_PUSH(&kept.holdings, (Holding){bytes, .stack = cost->stack, .location = cost->location});
  }
  return kept;
}

// One that is followed by a long calm stays, since it is the level of all that time.
static void thin_out(Course *course) {
  KeptMoment *kept = course->kept.items;
  size_t count = 1;
  for (size_t i = 1; i < course->kept.count; i++) {
    int64_t time = kept[i].moment.time;
    int64_t next_time = i + 1 < course->kept.count ? kept[i + 1].moment.time : course->time;
    if (MAX(time - kept[count - 1].moment.time, next_time - time) >= course->interval)
      kept[count++] = kept[i];
    else
      VEC_FREE(&kept[i].holdings);
  }
  course->kept.count = count;
}

// Offers the heap as the last change left it, just before the next.
static void offer(const Snapshots *snapshots, const Profile *profile, Course *course) {
  const KeptMoment *last = &course->kept.items[course->kept.count - 1];
  int64_t time = course->now.time, most = snapshots->options->most_snapshots - PEAK_AND_LAST;
  if (last->order == course->order ||
      MAX(time - last->moment.time, course->time - time) < course->interval)
    return;
  VEC_PUSH(&course->kept, take(snapshots, profile, course, false));
  while (course->kept.count > (size_t)most) {
    course->interval = MAX(course->interval + course->interval / 2 + 1, course->time / most);
    thin_out(course);
  }
}

// The function that called the allocator is the first that is not said to be part of it.
static bool is_ignored(const MassifOptions *options, const AllocationSites *sites, AccountId id) {
  const Profile *profile = sites->profile;
  AUTO_ARENA Arena arena = {0};
  LocationId location = profile->stack_costs.items[id].location;
  for (StackId stack = profile->stack_costs.items[id].stack; stack && options->ignored->len;) {
    FunctionNames names =
        demangle_symbol(&arena, str_from(symbolizer_symbol(sites->symbolizer, location)));
    if (!massif_names_function((char **)options->allocators->pdata, names.name, names.full_name))
      return massif_names_function((char **)options->ignored->pdata, names.name, names.full_name);
    location = profile->stacks.items[stack].site;
    stack = profile->stacks.items[stack].parent;
  }
  return false;
}

static Course *course_of(const Snapshots *snapshots, const Profile *profile, ThreadId thread) {
  return &snapshots->courses.items[profile->threads.items[thread].part];
}

// Returns the block, or null if there is none that counts.
static const Block *admit(Snapshots *snapshots, const AllocationSites *sites, Course *course,
                          const Block *block) {
  if (!block)
    return NULL;
  if (block->account >= snapshots->shares.count)
    VEC_RESIZE(&snapshots->shares, sites->profile->stack_costs.count);
  Share *share = &snapshots->shares.items[block->account];
  if (!share->is_known) {
    *share = (Share){.is_known = true,
                     .is_ignored = is_ignored(snapshots->options, sites, block->account)};
    VEC_PUSH(&course->accounts, block->account);
  }
  return share->is_ignored ? NULL : block;
}

// Massif's allocator rounds a size up, and takes a size of 0 for 1.
static int64_t overhead_of(const MassifOptions *options, const Block *block) {
  int64_t rounded = (MAX(block->size, 1) + options->alignment - 1) & -options->alignment;
  return rounded - block->size + options->admin_bytes;
}

static int64_t cost_of(const MassifOptions *options, const Block *block) {
  return block ? block->size + overhead_of(options, block) : 0;
}

static void add(Snapshots *snapshots, Course *course, const Block *block, int sign) {
  if (!block)
    return;
  Share *share = &snapshots->shares.items[block->account];
  share->peak_bytes = bytes_at_peak(course, share);
  share->noted_peak = course->peak_order;
  share->live_bytes += sign * block->size;
  course->now.live_bytes += sign * block->size;
  course->now.overhead_bytes += sign * overhead_of(snapshots->options, block);
}

static int64_t total_of(const Moment *moment) {
  return moment->live_bytes + moment->overhead_bytes + moment->stack_bytes;
}

static void settle(Course *course) {
  course->now.time = course->time;
  course->order++;
  if (total_of(&course->now) > total_of(&course->peak)) {
    course->peak = course->now;
    course->peak_order = course->order;
  }
}

static void changed(void *context, const AllocationSites *sites, const Block *freed,
                    const Block *made) {
  Snapshots *snapshots = context;
  const MassifOptions *options = snapshots->options;
  const Profile *profile = sites->profile;
  Course *course =
      course_of(snapshots, profile, profile->stack_costs.items[(made ?: freed)->account].thread);
  freed = admit(snapshots, sites, course, freed);
  made = admit(snapshots, sites, course, made);
  if (!freed && !made)
    return;
  if (options->clock == HEAP_CLOCK_BYTES)
    course->time += labs(cost_of(options, made) - cost_of(options, freed));
  else if (options->clock == HEAP_CLOCK_NS)
    course->time = (g_get_monotonic_time() - course->start_us) / G_TIME_SPAN_MILLISECOND;
  offer(snapshots, profile, course);
  add(snapshots, course, freed, -1);
  add(snapshots, course, made, 1);
  course->now.stack_bytes = course->stack_bytes;
  settle(course);
}

static void progressed(void *context, const AllocationSites *sites, ThreadId thread,
                       int64_t instructions, int64_t stack_bytes) {
  Snapshots *snapshots = context;
  Course *course = course_of(snapshots, sites->profile, thread);
  if (snapshots->options->clock == HEAP_CLOCK_INSTRUCTIONS)
    course->time += instructions;
  if (!snapshots->options->measures_stacks)
    return;
  VEC_RESIZE(&snapshots->stack_sizes, sites->profile->threads.count);
  course->stack_bytes += stack_bytes - snapshots->stack_sizes.items[thread];
  snapshots->stack_sizes.items[thread] = stack_bytes;
}

HeapObserver snapshots_observer(Snapshots *snapshots) {
  const MassifOptions *options = snapshots->options;
  bool needs_progress = options->clock == HEAP_CLOCK_INSTRUCTIONS || options->measures_stacks;
  return (HeapObserver){snapshots, began, changed, needs_progress ? progressed : NULL};
}

bool snapshots_is_fork(const Snapshots *snapshots, PartId part) {
  return snapshots->courses.items[part].is_fork;
}

static int compare_orders(const void *left, const void *right) {
  const KeptMoment *a = left, *b = right;
  return (a->order > b->order) - (a->order < b->order);
}

const SnapshotList *snapshots_finish(Snapshots *snapshots, const Profile *profile, PartId part) {
  Course *course = &snapshots->courses.items[part];
  if (course->order)
    VEC_PUSH(&course->kept, take(snapshots, profile, course, false));
  bool has_peak = false;
  VEC_EACH (kept, &course->kept)
    has_peak |= kept->order == course->peak_order;
  if (!has_peak)
    VEC_PUSH(&course->kept, take(snapshots, profile, course, true));
  VEC_SORT(&course->kept, compare_orders);
  VEC_EACH (kept, &course->kept)
    kept->moment.flags = kept->order && kept->order == course->peak_order ? MOMENT_IS_PEAK : 0;
  return &course->kept;
}
