#include "formats/chrome/plan.h"

#include "base/amount.h"
#include "base/memory.h"
#include "base/radix.h"

#include <glib.h>
#include <math.h>

typedef VEC(double) Ratios;

static long double sum_positives(const Values *values, size_t width, bool *has_negatives) {
  long double sum = 0;
  for (size_t at = 0; at < values->count; at += width) {
    sum += MAX(values->items[at], 0);
    *has_negatives |= values->items[at] < 0;
  }
  return sum;
}

static bool spans_cover(const Profile *profile, long double total_ns) {
  long double sum = 0;
  VEC_EACH (span, &profile->spans) {
    if (span->kind != SPAN_CALL)
      continue;
    if (!plan_holds_time(span->start_ns) || !plan_holds_time(span->duration_ns))
      return false;
    sum += profile->stacks.items[span->stack].parent ? 0 : span->duration_ns;
  }
  return sum > 0 && sum == total_ns;
}

static bool samples_cover(const Profile *profile, long double total) {
  VEC_EACH (sample, &profile->samples)
    if (!plan_holds_time(sample->time_ns))
      return false;
  bool has_negatives = false;
  return total > 0 && profile_has_stacks(profile) &&
         sum_positives(&profile->sample_values, profile->events.count, &has_negatives) == total;
}

static int compare_ratios(const void *left, const void *right) {
  double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

// The time that one count usually stands for, or 0. A sample with no duration stands for the time
// since its thread's last, which the median keeps clear of sleeps.
static double usual_pace(const Profile *profile) {
  AUTO_VEC Ratios ratios = {0};
  AUTO_FREE const Sample **latest = memory_new(profile->threads.count, sizeof(const Sample *));
  for (size_t row = 0; row < profile->samples.count; row++) {
    const Sample *sample = &profile->samples.items[row], *before = latest[sample->thread];
    int64_t value = *profile_sample_values(profile, row), time_ns = sample->duration_ns;
    if (value <= 0)
      continue;
    if (!time_ns && before && !profile->sample_step_ns)
      time_ns = sample->time_ns - before->time_ns;
    if (time_ns > 0)
      VEC_PUSH(&ratios, (double)time_ns / (double)value);
    latest[sample->thread] = sample;
  }
  VEC_SORT(&ratios, compare_ratios);
  return ratios.count ? ratios.items[ratios.count / 2] : 0;
}

Plan plan_choose(const Profile *profile) {
  const Event *event = profile->events.items;
  int64_t unit_ns = amount_unit_ns(profile_string(profile, event->unit));
  Plan plan = {LAYOUT_FLAME, unit_ns ? unit_ns / powl(DECIMAL, event->decimals) : 1,
               .is_time = unit_ns > 0};
  const Values *values =
      profile_has_stacks(profile) ? &profile->stack_values : &profile->cost_values;
  long double total = sum_positives(values, profile->events.count, &plan.has_negatives);
  if (plan.is_time && spans_cover(profile, total * plan.ns_per_value)) {
    plan.layout = LAYOUT_SPANS;
  } else if (samples_cover(profile, total)) {
    long double pace = plan.is_time ? plan.ns_per_value : usual_pace(profile);
    if (pace > 0)
      plan = (Plan){LAYOUT_SAMPLES, pace, plan.is_time, plan.has_negatives};
  }
  while (total * plan.ns_per_value >= PLAN_TIME_LIMIT_NS)
    plan = (Plan){LAYOUT_FLAME, plan.ns_per_value / DECIMAL, false, plan.has_negatives};
  return plan;
}

Str plan_describe(Arena *arena, const Profile *profile, Plan plan) {
  const Event *event = profile->events.items;
  Str name = profile_string(profile, event->name), text = STR("");
  char pace[G_ASCII_DTOSTR_BUF_SIZE];
  g_ascii_formatd(pace, sizeof pace, "%.9g",
                  (double)(plan.ns_per_value * powl(DECIMAL, event->decimals)));
  Str scale =
      plan.is_time ? STR("") : str_format(arena, ", with %s ns for 1 in %s", pace, name.data);
  if (plan.layout == LAYOUT_FLAME)
    text = str_format(arena, "the trace is a flame graph of %s, not a timeline%s", name.data,
                      scale.data);
  else if (plan.layout == LAYOUT_SPANS && profile->shortest_span_ns)
    text = str_format(arena, "the trace leaves spans under %s to their callers",
                      amount_text(profile->shortest_span_ns, 0, STR("ns")).text);
  else if (plan.layout == LAYOUT_SAMPLES && profile->sample_step_ns)
    text = str_format(arena, "the trace has samples to within %s of their times%s",
                      amount_text(profile->sample_step_ns, 0, STR("ns")).text, scale.data);
  else if (plan.layout == LAYOUT_SAMPLES)
    text = str_format(arena, "the trace joins successive samples into spans%s", scale.data);
  if (plan.has_negatives)
    text = str_format(arena, "%s%snegative costs are left out", text.data, text.size ? "; " : "");
  return text;
}
