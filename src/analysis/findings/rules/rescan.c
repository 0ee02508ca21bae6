// A loop, the user's or a library's, that goes over the same data again and again while that data
// grows or shrinks, so that the cost follows the square of its size.
#include "analysis/findings/trend.h"

static const double LEAST_SHARE = 0.10;

// A longer round does work of its own, which no remembered result would spare.
enum { LONGEST_ROUND = 100 };

typedef struct {
  const Series *series;
  Trend trend;
} Suspect;

typedef VEC(Suspect) Suspects;

static bool is_scan(const Series *series) {
  const Loop *loop = series->scan;
  if (!(series->traits & SCAN_READS) || series->traits & SCAN_COMPUTES ||
      loop->inclusive[0] / loop->iterations > LONGEST_ROUND)
    return false;
  // Growth alone could as well be the rows of a triangle.
  return series->has_same_data ||
         (series->traits & (SCAN_SEEKS_END | SCAN_SEARCHES) && !series->has_other_data);
}

static FunctionId function_of(const Inquiry *inquiry, const Suspect *suspect) {
  return inquiry->profile->locations.items[suspect->series->location].function;
}

// A helper whose other callers give it steady work is not itself at fault.
static bool is_better_told_by_caller(const Inquiry *inquiry, const Suspects *suspects,
                                     const Suspect *suspect) {
  const double most = 0.8;
  double greatest = 0;
  VEC_EACH (caller, suspects)
    if (caller->series->callee == function_of(inquiry, suspect) &&
        caller->series->scan == suspect->series->scan && caller->series->share > greatest)
      greatest = caller->series->share;
  return greatest > 0 && greatest < most * suspect->series->share;
}

static bool is_told_by_callee(Inquiry *inquiry, const Suspects *suspects, const Suspect *suspect) {
  VEC_EACH (inner, suspects)
    if (inner != suspect && suspect->series->callee == function_of(inquiry, inner) &&
        inner->series->scan == suspect->series->scan && series_is_own(inquiry, inner->series) &&
        !is_better_told_by_caller(inquiry, suspects, inner))
      return true;
  return false;
}

// Compilers turn strcat into strlen and a copy, so the callee need not be what the user wrote.
static const char *special_remedy(Inquiry *inquiry, const Series *series, bool is_growing) {
  if (series->traits & SCAN_WRITES)
    return "Avoid moving all the elements for each one: add or remove at the end, use a queue or "
           "a tree, or sort once when all are there.";
  if (is_growing && series->callee && series->traits & SCAN_SEEKS_END &&
      str_starts_with(str_from(inquiry_plain_name(inquiry, series->callee)), STR("str")))
    return "The cost is quadratic, as strlen and strcat walk the whole string each time. Keep its "
           "length, or a pointer to its end, and go on from there.";
  return NULL;
}

static void find_trends(Inquiry *inquiry, bool is_growing) {
  SeriesList list = series_find(inquiry);
  AUTO_VEC Suspects suspects = {0};
  for (const Series *series = list.items; series < list.items + list.count; series++) {
    Trend trend;
    if (is_scan(series) && trend_find(series, &trend) && (trend.late > trend.early) == is_growing)
      VEC_PUSH(&suspects, (Suspect){series, trend});
  }
  VEC_EACH (suspect, &suspects) {
    const Series *series = suspect->series;
    double share = series->share * suspect->trend.fraction;
    if (share < LEAST_SHARE || !series_is_own(inquiry, series) ||
        is_better_told_by_caller(inquiry, &suspects, suspect) ||
        is_told_by_callee(inquiry, &suspects, suspect))
      continue;
    Str evidence =
        str_format(inquiry->arena, "%s%s%s", trend_sentence(inquiry, series, &suspect->trend),
                   series->has_same_data ? " They go over the same memory." : "",
                   series_caller_sentence(inquiry, list, series));
    inquiry_report(inquiry, (Suspicion){series_place(inquiry, series), share, .evidence = evidence,
                                        .remedy = special_remedy(inquiry, series, is_growing)});
  }
}

static void find_growing(Inquiry *inquiry) {
  find_trends(inquiry, true);
}

static void find_shrinking(Inquiry *inquiry) {
  find_trends(inquiry, false);
}

const Rule GROWING_RESCAN_RULE = {
    .kind = "rescan",
    .title = "Rescans ever more data",
    .remedy = "The cost is quadratic. Keep what the scan finds, such as the length, the end or a "
              "running total, and go on from there.",
    .find = find_growing,
};

const Rule SHRINKING_RESCAN_RULE = {
    .kind = "rescan",
    .title = "Rescans all the remaining data",
    .remedy = "The cost is quadratic. Find the length or the end once, or keep the data in an "
              "order that spares the scan.",
    .find = find_shrinking,
};
