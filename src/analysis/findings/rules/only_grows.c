// A line that holds more and more for as long as the program runs: a leak, or a cache with no
// bound.
#include "analysis/findings/inquiry.h"
#include "analysis/heap_sites.h"
#include "base/amount.h"

enum { STRETCHES = 10, LEAST_RISES = 6, LEAST_BYTES = 256 << 10, LEAST_BLOCKS = 20 };

// A program that builds something and then frees it also rises for most of its run. So memory that
// is freed at last must rise for nearly all of it, or beside other work.
static const double LEAST_SHARE = 0.10, LEAST_WAY = 0.7, NEARLY_ALL_THE_WAY = 0.95, JITTER = 0.02;

typedef struct {
  int64_t first_time, top_time, top_bytes, top_allocations, last_bytes;
  int64_t rise_stretch; // The last in which it rose.
  uint32_t rise_count;
  bool has_fallen, has_recovered;
} Course;

static void follow(Course *course, const Moment *moment, int64_t bytes, int64_t end_time) {
  int64_t stretch = 1 + (int64_t)((double)moment->time / ((double)end_time + 1) * STRETCHES);
  course->has_fallen |= (double)bytes < (1 - JITTER) * (double)course->top_bytes;
  course->last_bytes = bytes;
  if (bytes <= course->top_bytes)
    return;
  course->has_recovered |= course->has_fallen;
  course->first_time = course->top_bytes ? course->first_time : moment->time;
  course->top_time = moment->time;
  course->top_bytes = bytes;
  course->top_allocations = moment->allocations;
  course->rise_count += stretch != course->rise_stretch;
  course->rise_stretch = stretch;
}

static Course trace(const Profile *profile, const HeapSites *sites, const HeapSite *site) {
  Course course = {0};
  const Moment *moments = profile->moments.items;
  size_t row = 0;
  for (MomentId id = 0; id < profile->moments.count; id++) {
    int64_t bytes = 0;
    for (; row < profile->holdings.count && profile->holdings.items[row].moment == id; row++)
      if (&sites->items[sites->of_holding[row]] == site)
        bytes += profile->holdings.items[row].bytes;
    // Away from the peak small stacks may be left out, which would look like a fall after it.
    if (moments[id].flags & MOMENT_IS_DETAILED && !(moments[id].flags & MOMENT_IS_PEAK))
      follow(&course, &moments[id], bytes, moments[profile->moments.count - 1].time);
  }
  return course;
}

static void examine(Inquiry *inquiry, const HeapSite *site) {
  const Profile *profile = inquiry->profile;
  int64_t peak = heap_value(profile, inquiry->graph->total, "peak_bytes");
  int64_t held = heap_value(profile, site->values, "peak_bytes");
  int64_t count = site->of_kind[BLOCKS_OF_SIZE].count, leaked = site->of_kind[BLOCKS_LEAKED].amount;
  if (held < LEAST_BYTES || (double)held < LEAST_SHARE * (double)peak ||
      (count && count < LEAST_BLOCKS) || site->of_kind[BLOCKS_SUPPRESSED].amount > leaked / 2)
    return;
  Course course = trace(profile, graph_heap_sites(inquiry->graph), site);
  const Moment *end = &profile->moments.items[profile->moments.count - 1];
  double way = (double)course.top_time / ((double)end->time + 1);
  bool is_kept = course.last_bytes > course.top_bytes / 2;
  if (course.has_recovered || course.rise_count < LEAST_RISES || way < LEAST_WAY ||
      !(is_kept || way >= NEARLY_ALL_THE_WAY || count < course.top_allocations / 2))
    return;
  const char *fate = leaked > held / 2 ? "is never freed" : "is not freed before the end";
  Str evidence = str_format(
      inquiry->arena, "What the line holds rises through %s of the run, to %s, and %s.",
      inquiry_percent(inquiry, way - (double)course.first_time / ((double)end->time + 1)),
      amount_bytes(inquiry->arena, value_max(held, course.top_bytes)).data, fate);
  inquiry_report(inquiry, (Suspicion){site->place.location, (double)held / (double)peak,
                                      .evidence = evidence, .whole = "bytes at the peak"});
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
