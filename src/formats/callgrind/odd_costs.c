// Costs that the format does not allow, but that converters write: fractions, and negative numbers
// printed as unsigned. While a file is read all its events have the same decimals, so that
// formulas and stated totals need no conversion.
#include "base/radix.h"
#include "formats/callgrind/reader.h"
#include "formats/scaled.h"

enum { MOST_DECIMALS = 6, DECIMALS_COMPARED = 3, COMPARED_FACTOR = 1000 };

// No true count comes this close to 2^64.
#define LEAST_WRAPPED (UINT64_MAX - (UINT64_MAX >> 2))

static bool scan_whole(Reader *reader, Str word, int64_t *value) {
  Cursor at = word.data;
  bool is_negative = scan_char(&at, '-');
  uint64_t number = 0;
  if (!(scan_number(&at, &number) || scan_char(&at, '.')) || !is_field_end(*at) ||
      (number > INT64_MAX && (is_negative || number < LEAST_WRAPPED)))
    return false;
  reader->has_wrapped_costs |= number > INT64_MAX;
  *value = is_negative ? -(int64_t)number : (int64_t)number;
  return true;
}

static bool scan_fraction(Reader *reader, Str word, int64_t *value, uint32_t *decimals) {
  int64_t finer;
  if (!scaled_parse(word, MOST_DECIMALS, value))
    return scaled_parse(word, 0, value);
  reader->has_rounded_costs |=
      scaled_parse(word, MOST_DECIMALS + DECIMALS_COMPARED, &finer) && finer % COMPARED_FACTOR;
  for (*decimals = MOST_DECIMALS; *decimals && *value % DECIMAL == 0; --*decimals)
    *value /= DECIMAL;
  return true;
}

static bool multiply_by_ten(int64_t *values, size_t count, Error *error) {
  for (size_t i = 0; i < count; i++)
    if (__builtin_mul_overflow(values[i], DECIMAL, &values[i]))
      return error_set(error, "with its decimals, a cost overflows 64 bits");
  return true;
}

static bool add_decimal(Reader *reader, Error *error) {
  Profile *profile = reader->profile;
  Header *header = &reader->header;
  reader->decimals++;
  for (size_t i = 0; i < reader->events.columns.count; i++)
    header->sums[i] *= DECIMAL;
  return multiply_by_ten(profile->cost_values.items, profile->cost_values.count, error) &&
         multiply_by_ten(profile->call_values.items, profile->call_values.count, error) &&
         multiply_by_ten(header->summary.costs, header->summary.count, error) &&
         multiply_by_ten(header->totals.costs, header->totals.count, error);
}

bool odd_costs_scan(Reader *reader, Cursor at, int64_t *costs, size_t limit, size_t *count,
                    Error *error) {
  Cursor start = at;
  bool is_plain = scan_costs(&at, costs, limit, count, error);
  if (is_plain && !reader->decimals)
    return true;
  size_t found = 0;
  for (at = start; !scan_end(&at); found++) {
    Str word = scan_word(&at, "");
    uint32_t decimals = 0;
    if (found == limit)
      return scan_fail_surplus(limit, error);
    if (!scan_whole(reader, word, &costs[found]) &&
        (word.data[0] == '+' || !scan_fraction(reader, word, &costs[found], &decimals)))
      return scan_fail_number(word.data, "a cost", error);
    while (reader->decimals < decimals)
      if (!add_decimal(reader, error) || !multiply_by_ten(costs, found, error))
        return false;
    for (; decimals < reader->decimals; decimals++)
      if (!multiply_by_ten(&costs[found], 1, error))
        return false;
  }
  *count = found;
  return true;
}

static bool drop_decimal(Profile *profile, EventId event) {
  Values *tables[] = {&profile->cost_values, &profile->call_values};
  for (Values **values = tables; values < tables + 2; values++)
    for (size_t at = event; at < (*values)->count; at += profile->events.count)
      if ((*values)->items[at] % DECIMAL)
        return false;
  for (Values **values = tables; values < tables + 2; values++)
    for (size_t at = event; at < (*values)->count; at += profile->events.count)
      (*values)->items[at] /= DECIMAL;
  return true;
}

void odd_costs_finish(Reader *reader) {
  Profile *profile = reader->profile;
  for (EventId id = 0; reader->decimals && id < profile->events.count; id++) {
    Event *event = &profile->events.items[id];
    for (event->decimals = reader->decimals; event->decimals && drop_decimal(profile, id);)
      event->decimals--;
  }
  if (reader->has_wrapped_costs)
    profile_warn(profile, "costs just below 2^64 were read as the negative numbers that they are");
  if (reader->has_rounded_costs)
    profile_warn(profile, "costs were rounded to %d decimals", MOST_DECIMALS);
}
