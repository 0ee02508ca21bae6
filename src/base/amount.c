#include "base/amount.h"

#include "base/memory.h"
#include "base/radix.h"

#include <math.h>
#include <stdio.h>

enum { MOST_DECIMALS = 2, THOUSAND = 1000 };

typedef struct {
  double step;
  const char *names[7]; // NOLINT(readability-magic-numbers): the longer scale and its null
} Scale;

static const Scale TIME = {1000, {"ns", "µs", "ms", "s"}};
static const Scale BYTES = {1024, {"B", "KiB", "MiB", "GiB", "TiB", "PiB"}};
static const Scale ENERGY = {1000, {"µJ", "mJ", "J", "kJ"}};

typedef struct {
  const char *symbol, *word;
  const Scale *scale;
  size_t level;
} Unit;

static const Unit UNITS[] = {
    {"ns", "nanoseconds", &TIME, 0},   {"us", "microseconds", &TIME, 1},
    {"µs", "microseconds", &TIME, 1},  {"ms", "milliseconds", &TIME, 2},
    {"s", "seconds", &TIME, 3},        {"B", "bytes", &BYTES, 0},
    {"KiB", "kilobytes", &BYTES, 1},   {"MiB", "megabytes", &BYTES, 2},
    {"uJ", "microjoules", &ENERGY, 0},
};

static const Unit *find_unit(Str name) {
  for (const Unit *unit = UNITS; name.size && unit < UNITS + COUNT_OF(UNITS); unit++) {
    Str plural = str_from(unit->word), singular = {plural.data, plural.size - 1};
    if (str_equal(name, str_from(unit->symbol)) || str_equal(name, plural) ||
        str_equal(name, singular))
      return unit;
  }
  return NULL;
}

bool amount_has_scale(Str unit) {
  return find_unit(unit);
}

bool amount_units_agree(Str a, Str b) {
  const Unit *first = find_unit(a), *second = find_unit(b);
  if (first || second)
    return first && second && first->scale == second->scale && first->level == second->level;
  return str_equal(a, b) || str_equal(a, STR("count")) || str_equal(b, STR("count"));
}

int64_t amount_unit_ns(Str unit_name) {
  const Unit *unit = find_unit(unit_name);
  int64_t size = unit && unit->scale == &TIME;
  for (size_t level = 0; size && level < unit->level; level++)
    size *= THOUSAND;
  return size;
}

Decimal amount_text(int64_t value, uint32_t decimals, Str unit_name) {
  const Unit *unit = find_unit(unit_name);
  if (!unit || !value)
    return decimal_grouped(value, unit ? 0 : decimals);
  const Scale *scale = unit->scale;
  double size = fabs((double)value);
  for (uint32_t i = 0; i < decimals; i++)
    size /= DECIMAL;
  size_t level = unit->level;
  for (; level && size < 1; level--)
    size *= scale->step;
  for (; scale->names[level + 1] && (size >= scale->step || llround(size) >= scale->step); level++)
    size /= scale->step;

  // Three digits, but no fraction of a byte or a nanosecond that was not there.
  uint32_t shown = 0, most = level || decimals ? MOST_DECIMALS : 0;
  for (; shown < most && size < THOUSAND && llround(size * DECIMAL) < THOUSAND; shown++)
    size *= DECIMAL;
  const double largest = 0x1p62;
  int64_t digits = llround(fmin(size, largest));
  Decimal text;
  // NOLINTNEXTLINE(cert-err33-c): 26 characters and a unit fit
  snprintf(text.text, sizeof text.text, "%.26s %.4s",
           decimal_grouped(value < 0 ? -digits : digits, shown).text, scale->names[level]);
  return text;
}

Str amount_bytes(Arena *arena, int64_t bytes) {
  return bytes ? str_copy(arena, str_from(amount_text(bytes, 0, STR("bytes")).text)) : STR("0 B");
}
