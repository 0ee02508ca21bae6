#include "terminal/change_text.h"

#include "base/amount.h"
#include "terminal/figures.h"

#include <math.h>

Cell change_amount(Arena *arena, Scale scale, int64_t value) {
  const int64_t least_abbreviated = 100000;
  Str text = str_copy(arena, str_from(amount_text(value, scale.decimals, scale.unit).text));
  bool is_short = amount_has_scale(scale.unit) || scale.decimals || value == INT64_MIN ||
                  llabs(value) < least_abbreviated;
  return (Cell){.text = text,
                .brief = is_short ? text
                                  : str_format(arena, "%s%s", value < 0 ? "-" : "",
                                               figures_abbreviate(arena, llabs(value)).data)};
}

Cell change_signed(Arena *arena, Scale scale, Difference difference) {
  int64_t change = difference_change(difference);
  Cell cell = change_amount(arena, scale, change);
  if (change > 0) {
    cell.text = str_format(arena, "+%s", cell.text.data);
    cell.brief = str_format(arena, "+%s", cell.brief.data);
  }
  cell.style = !difference_is_clear(difference) ? STYLE_DIM
               : change > 0                     ? STYLE_WARM
                                                : STYLE_ACCENT;
  return cell;
}

Cell change_both(Terminal *terminal, Scale scale, Difference difference,
                 const bool present[SIDE_COUNT]) {
  Arena *arena = &terminal->arena;
  Cell cells[SIDE_COUNT];
  EACH_SIDE (side)
    cells[side] = present[side] ? change_amount(arena, scale, difference.of[side])
                                : (Cell){STR("-"), STR("-"), STYLE_PLAIN};
  if (present[SIDE_BASE] == present[SIDE_NEW] && !difference_change(difference))
    return present[SIDE_NEW] ? cells[SIDE_NEW] : (Cell){0};
  const char *arrow = terminal->glyphs->call;
  return (Cell){.text = str_format(arena, "%s %s %s", cells[SIDE_BASE].text.data, arrow,
                                   cells[SIDE_NEW].text.data),
                .brief = str_format(arena, "%s%s%s", cells[SIDE_BASE].brief.data, arrow,
                                    cells[SIDE_NEW].brief.data)};
}

// A small change keeps two digits that are not 0.
Str change_ratio(Arena *arena, double base, double new) {
  const double most_decimals = 6, whole_factor = 100;
  if (base <= 0 || new <= 0 || base == new)
    return STR("");
  double factor = fmax(base, new) / fmin(base, new), percent = 100 * (new - base) / base;
  int decimals = factor < whole_factor;
  if (factor >= 2)
    return str_format(arena, "%.*fx %s", decimals, factor, new > base ? "more" : "less");
  decimals = (int)fmin(most_decimals, fmax(1, 1 - floor(log10(fabs(percent)))));
  return str_format(arena, "%+.*f%%", decimals, percent);
}
