// A loop that only compares the elements of one collection until one matches, and that is run
// many times over many elements.
#include "analysis/findings/trend.h"

static const double LEAST_SHARE = 0.10;
enum { FEWEST_SEARCHES = 100, FEWEST_ITERATIONS = 20, FEWEST_INSTRUCTIONS = 200 };

// An unrolled round may compare four strings.
enum { LONGEST_ROUND = 500 };

static bool is_search(const Series *series) {
  const Loop *loop = series->scan;
  return !series->callee && series->traits & SCAN_SEARCHES && !series->has_other_data &&
         loop->entries >= FEWEST_SEARCHES &&
         loop->iterations / loop->entries >= FEWEST_ITERATIONS &&
         loop->inclusive[0] / loop->entries >= FEWEST_INSTRUCTIONS &&
         loop->inclusive[0] / loop->iterations <= LONGEST_ROUND;
}

// A buffer that is filled again holds new data in the same place.
static bool may_see_input_once(const Inquiry *inquiry, const Loop *loop) {
  enum { PASSES = 2 };
  double bytes = 0;
  VEC_EACH (transfer, &inquiry->profile->transfers)
    bytes += transfer->flags & TRANSFER_IS_WRITE ? 0 : (double)transfer->bytes;
  return PASSES * bytes >= (double)loop->iterations;
}

static void find(Inquiry *inquiry) {
  SeriesList list = series_find(inquiry);
  for (const Series *series = list.items; series < list.items + list.count; series++) {
    if (series->share < LEAST_SHARE || !is_search(series) ||
        may_see_input_once(inquiry, series->scan))
      continue;
    const Loop *loop = series->scan;
    Trend trend;
    bool has_trend = trend_find(series, &trend);
    Str evidence = str_format(
        inquiry->arena,
        "%s searches compare one element after another, for %s iterations on average.%s%s%s",
        inquiry_count(inquiry, (double)loop->entries),
        inquiry_count(inquiry, (double)loop->iterations / (double)loop->entries),
        has_trend ? " " : "", has_trend ? trend_sentence(inquiry, series, &trend) : "",
        series_caller_sentence(inquiry, list, series));
    inquiry_report(inquiry,
                   (Suspicion){series_place(inquiry, series), series->share, .evidence = evidence});
  }
}

const Rule LINEAR_SEARCH_RULE = {
    .kind = "linear-search",
    .title = "Linear search inside a loop",
    .remedy = "Look elements up in a hash table or a tree, or sort them once and search by "
              "halves. If the search only keeps them in order, sort once at the end.",
    .find = find,
};
