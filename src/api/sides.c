#include "api/sides.h"

#include "query/diff/noise.h"

Profile sides_first_half(const Query *query) {
  Profile half = *query->graph->profile;
  half.events.count /= query->host->base ? SIDE_COUNT : 1;
  return half;
}

static const Measure *combine(const Query *query, const Measure *measure, int64_t base_factor) {
  if (!query->host->base || measure_is_ratio(measure))
    return measure;
  size_t count = measure->sum.count;
  Term *terms = arena_new(query->arena, SIDE_COUNT * count, sizeof *terms);
  for (size_t i = 0; i < count; i++) {
    Term term = terms[i] = measure->sum.terms[i];
    terms[count + i] =
        (Term){term.event + (EventId)query->graph->width / SIDE_COUNT, term.factor * base_factor};
  }
  Measure *combined = arena_new(query->arena, 1, sizeof *combined);
  *combined = *measure;
  combined->sum = (Sum){terms, SIDE_COUNT * count, measure->sum.decimals};
  return combined;
}

const Measure *sides_change(const Query *query, const Measure *measure) {
  return combine(query, measure, -1);
}

const Measure *sides_together(const Query *query, const Measure *measure) {
  return combine(query, measure, 1);
}

const int64_t *sides_base_values(const Query *query, const int64_t *values) {
  return values + query->graph->width / SIDE_COUNT;
}

bool sides_is_noise(const Query *query, const Measure *measure, const int64_t *values) {
  Profile half = sides_first_half(query);
  const int64_t *total = query->whole_profile->graph.total;
  const int64_t *base = sides_base_values(query, values);
  double variance = 0;
  for (size_t i = 0; i < measure->sum.count && !measure_is_ratio(measure); i++) {
    Term term = measure->sum.terms[i];
    variance += (double)term.factor * (double)term.factor *
                (noise_variance(&half, total, term.event, values) +
                 noise_variance(&half, sides_base_values(query, total), term.event, base));
  }
  int64_t change = value_difference(measure_value(measure, values), measure_value(measure, base));
  return change && value_magnitude(change) <= (uint64_t)noise_of_variance(variance);
}
