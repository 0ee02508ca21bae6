#include "analysis/findings/trend.h"

#include <math.h>

// A falling mean is seen over less of its range, as its short runs cost little.
static const double LEAST_GROWTH = 3, LEAST_FALL = 2.2;
static const double TOLERANCE = 0.22, NEARLY_ALL_TIMES = 0.95;
enum { FEWEST_ITERATIONS = 48, FEWEST_INSTRUCTIONS = 150, MOST_WINDOWS = 192 };

// Phases, joined until their mean can be trusted.
typedef struct {
  double start, times, amount;
} Window;

typedef struct {
  Window items[MOST_WINDOWS];
  size_t count;
} Windows;

typedef struct {
  const Window *first, *last;
} Stretch;

static double mean(const Window *window) {
  return window->amount / window->times;
}

static double middle(const Window *window) {
  return window->start + window->times / 2;
}

static void join_phases(const Series *series, Windows *windows) {
  enum { ENOUGH_TIMES = 32, FEWEST_WINDOWS = 24 };
  double enough = fmin(ENOUGH_TIMES, series->times / FEWEST_WINDOWS);
  size_t phases_in_each = series->count / MOST_WINDOWS + 1, joined = 0;
  Window next = {0};
  for (const Phase *phase = series->phases; phase < series->phases + series->count; phase++) {
    next.times += (double)phase->times;
    next.amount += (double)phase->amount;
    if (++joined >= phases_in_each && next.times >= enough) {
      windows->items[windows->count++] = next;
      next = (Window){.start = next.start + next.times};
      joined = 0;
    }
  }
  if (windows->count) {
    windows->items[windows->count - 1].times += next.times;
    windows->items[windows->count - 1].amount += next.amount;
  }
}

static double peak(Stretch stretch) {
  return fmax(mean(stretch.first), mean(stretch.last));
}

// A loop's note is taken within a run, which blurs a window's mean by part of one.
static bool is_level_with_last(const Window *window) {
  const double least_blur = 0.002, greatest_blur = 0.012;
  double blur = fmax(least_blur, fmin(greatest_blur, 1 / window->times));
  return fabs(mean(window) / mean(window - 1) - 1) < blur;
}

static bool is_straight(Stretch stretch) {
  enum { FEWEST_MIDWAY = 4 };
  // Vector code rises in steps too, which show while it makes few rounds.
  enum { FEW_VECTOR_ROUNDS = 500 };
  const double margin = 0.15;
  double early = mean(stretch.first), rise = mean(stretch.last) - early;
  uint32_t midway_count = 0, high_count = 0, flat_count = 0;
  for (const Window *at = stretch.first + 1; at < stretch.last; at++) {
    double way =
        (middle(at) - middle(stretch.first)) / (middle(stretch.last) - middle(stretch.first));
    if (fabs(mean(at) - (early + way * rise)) > TOLERANCE * (early + way * rise))
      return false;
    midway_count += way > margin && way < 1 - margin;
    high_count += mean(at) > peak(stretch) / 2;
    flat_count += mean(at) > peak(stretch) / 2 && is_level_with_last(at);
  }
  return midway_count >= FEWEST_MIDWAY &&
         flat_count <= high_count / (peak(stretch) < FEW_VECTOR_ROUNDS ? 2 : 4);
}

static double amount_in(Stretch stretch) {
  double amount = 0;
  for (const Window *at = stretch.first; at <= stretch.last; at++)
    amount += at->amount;
  return amount;
}

static double times_in(Stretch stretch) {
  return stretch.last->start + stretch.last->times - stretch.first->start;
}

static Stretch longest_stretch(const Windows *windows, double least_peak) {
  Stretch best = {0};
  for (const Window *first = windows->items; first < windows->items + windows->count; first++) {
    for (const Window *last = windows->items + windows->count - 1; last > first; last--) {
      Stretch stretch = {first, last};
      double ratio = mean(last) / mean(first);
      if (best.first && times_in(stretch) <= times_in(best))
        break;
      if ((ratio >= LEAST_GROWTH || ratio <= 1 / LEAST_FALL) && peak(stretch) >= least_peak &&
          is_straight(stretch))
        best = stretch;
    }
  }
  return best;
}

// Work that starts afresh for each input is seen in detail only at first. After that its mean is
// about half its peak, while a window or a cache that has filled stays at the peak.
static bool is_repeated(Stretch stretch, double rest_mean) {
  const double lowest = 0.25, highest = 0.8;
  return rest_mean >= lowest * peak(stretch) && rest_mean <= highest * peak(stretch);
}

bool trend_find(const Series *series, Trend *trend) {
  const double most = 0.5, nearly_all = 0.85;
  Windows windows = {.count = 0};
  join_phases(series, &windows);
  Stretch stretch =
      longest_stretch(&windows, series->callee ? FEWEST_INSTRUCTIONS : FEWEST_ITERATIONS);
  if (!stretch.first)
    return false;
  *trend = (Trend){mean(stretch.first), mean(stretch.last), times_in(stretch),
                   .fraction = amount_in(stretch) / series->amount};
  if (trend->fraction >= nearly_all) {
    trend->fraction = 1;
    return true;
  }
  trend->rest_mean = (series->amount - amount_in(stretch)) / (series->times - trend->times);
  if (is_repeated(stretch, trend->rest_mean))
    trend->fraction = 1;
  bool is_at_end = stretch.last->start + 2 * stretch.last->times >= series->times;
  return trend->fraction >= most || is_at_end;
}

const char *trend_sentence(Inquiry *inquiry, const Series *series, const Trend *trend) {
  const char *unit = series->callee ? "calls" : "runs";
  const char *over = inquiry_count(inquiry, trend->times), *rest = "";
  const char *all = inquiry_count(inquiry, series->all_times);
  over = trend->times < NEARLY_ALL_TIMES * series->all_times
             ? str_format(inquiry->arena, "%s of %s", over, all).data
             : all;
  if (trend->rest_mean > 0)
    rest = str_format(inquiry->arena, " Other %s averaged %s.", unit,
                      inquiry_count(inquiry, trend->rest_mean))
               .data;
  const char *callee = series->callee ? inquiry_plain_name(inquiry, series->callee) : "";
  return str_format(
             inquiry->arena, "Over %s %s%s, the mean %s %s steadily from about %s to %s %s.%s",
             over, series->callee ? "calls to " : "runs of the loop", callee,
             series->callee ? "cost" : "length", trend->late > trend->early ? "grew" : "fell",
             inquiry_count(inquiry, trend->early), inquiry_count(inquiry, trend->late),
             series->callee ? "instructions" : "iterations", rest)
      .data;
}
