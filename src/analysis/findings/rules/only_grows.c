// A line that holds more and more for as long as the program runs: a leak, or a cache with no
// bound.
#include "analysis/findings/rule.h"
#include "analysis/heap_sites.h"
#include "base/amount.h"

#include <math.h>

enum { STRETCHES = 20, LEAST_BYTES = 256 << 10, LEAST_BLOCKS = 20, LEAST_RISES = 4 };

// A program that builds something and then frees it also rises for most of its run. So memory that
// is freed at last must rise for nearly all of it, or beside other work.
static const double LEAST_SHARE = 0.10, LEAST_WAY = 0.7, NEARLY_ALL_THE_WAY = 0.95;
static const double LEAST_PART_RISING = 0.6, JITTER = 0.02, LEAST_WAY_BY_DOUBLING = 0.45;

// What a site holds over the run. Blocks that come and go leave the floor of a stretch alone.
typedef struct {
  int64_t floors[STRETCHES];
  bool is_seen[STRETCHES];
  const Moment *top;
  int64_t top_bytes, last_bytes;
} Course;

static Course trace(const Profile *profile, const HeapSites *sites, const HeapSite *site) {
  Course course = {0};
  const Moment *moments = profile->moments.items;
  double end = (double)moments[profile->moments.count - 1].time + 1;
  size_t row = 0;
  for (MomentId id = 0; id < profile->moments.count; id++) {
    int64_t bytes = 0;
    for (; row < profile->holdings.count && profile->holdings.items[row].moment == id; row++)
      if (&sites->items[sites->of_holding[row]] == site)
        bytes += profile->holdings.items[row].bytes;
    if (!(moments[id].flags & MOMENT_IS_DETAILED))
      continue;
    size_t stretch = (size_t)fmin(STRETCHES - 1, (double)moments[id].time / end * STRETCHES);
    course.floors[stretch] =
        course.is_seen[stretch] ? value_min(course.floors[stretch], bytes) : bytes;
    course.is_seen[stretch] = true;
    course.last_bytes = bytes;
    course.top = bytes > course.top_bytes ? &moments[id] : course.top;
    course.top_bytes = value_max(bytes, course.top_bytes);
  }
  return course;
}

// Returns how often the floor rises, or 0 if it ever rises again after a fall.
static size_t count_rises(const Course *course, size_t *seen_count) {
  int64_t highest = 0;
  size_t count = 0;
  bool has_fallen = false;
  for (size_t at = 0; at < STRETCHES; at++) {
    int64_t floor = course->floors[at];
    *seen_count += course->is_seen[at];
    if (floor > highest && has_fallen)
      return 0;
    has_fallen |=
        course->is_seen[at] && (double)(highest - floor) > JITTER * (double)course->top_bytes;
    count += floor > highest;
    highest = value_max(highest, floor);
  }
  return highest > course->top_bytes / 3 ? count : 0;
}

static bool only_grows(const HeapSite *site, const Course *course, double way) {
  size_t seen = 0, rises = count_rises(course, &seen);
  int64_t count = site->of_kind[BLOCKS_OF_SIZE].count;
  bool is_kept = course->last_bytes > course->top_bytes / 2;
  if (rises < LEAST_RISES)
    return false;
  if (is_kept &&
      site->of_kind[BLOCKS_OUTGROWN].count > count / 2) // One buffer, which rises in leaps.
    return way >= LEAST_WAY_BY_DOUBLING;
  return (!count || count >= LEAST_BLOCKS) && (double)rises >= LEAST_PART_RISING * (double)seen &&
         way >= LEAST_WAY &&
         (is_kept || way >= NEARLY_ALL_THE_WAY || count < course->top->allocations / 2);
}

// Massif may not say who holds the peak.
static bool knows_peak(const Profile *profile) {
  VEC_EACH (moment, &profile->moments)
    if (moment->flags & MOMENT_IS_PEAK)
      return moment->flags & MOMENT_IS_DETAILED;
  return false;
}

static void examine(Inquiry *inquiry, const HeapSite *site) {
  const Profile *profile = inquiry->profile;
  double peak = (double)value_max(1, heap_value(profile, inquiry->graph->total, "peak_bytes"));
  int64_t held = heap_value(profile, site->values, "peak_bytes"),
          leaked = site->of_kind[BLOCKS_LEAKED].amount;
  bool is_exact = knows_peak(profile);
  if ((is_exact && (double)held < LEAST_SHARE * peak) ||
      site->of_kind[BLOCKS_SUPPRESSED].amount > leaked / 2)
    return;
  Course course = trace(profile, graph_heap_sites(inquiry->graph), site);
  held = is_exact ? held : course.top_bytes;
  if (!course.top || held < LEAST_BYTES || (double)held < LEAST_SHARE * peak)
    return;
  double way = (double)course.top->time /
               ((double)profile->moments.items[profile->moments.count - 1].time + 1);
  if (!only_grows(site, &course, way))
    return;
  Str evidence =
      str_format(inquiry->arena, "What the line holds rises until %s of the run, to %s, and %s.",
                 inquiry_percent(inquiry, way), amount_bytes(inquiry->arena, course.top_bytes).data,
                 leaked > course.top_bytes / 3 ? "is never freed" : "is not freed before the end");
  inquiry_report(inquiry, (Suspicion){site->place.location, (double)held / peak, !is_exact,
                                      evidence, .whole = "bytes at the peak"});
}

static void find(Inquiry *inquiry) {
  const Profile *profile = inquiry->profile;
  if (profile->moments.items->part == profile->moments.items[profile->moments.count - 1].part)
    inquiry_each_site(inquiry, examine);
}

const Rule ONLY_GROWS_RULE = {
    .kind = "only-grows",
    .title = "Memory only ever grows",
    .remedy = "Unless all of it is needed to the end, free each block after its last use, or give "
              "the cache or list a bound.",
    .is_of_heap = true,
    .find = find,
};
