#include "query/suggest.h"

#include <stdint.h>
#include <string.h>

enum { LONGEST_COMPARED = 80, LONGEST_SHOWN = 120, SHORTEST_FRAGMENT = 3, LETTERS_PER_SLIP = 4 };
#define TOO_FAR SIZE_MAX

static char lower(char c) {
  return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

static size_t smaller(size_t a, size_t b) {
  return a < b ? a : b;
}

// Counts insertions, deletions, changes and swaps of neighbours, ignoring case.
static size_t count_slips(Str a, Str b) {
  size_t rows[3][LONGEST_COMPARED + 1] = {0};
  for (size_t i = 0; i <= a.size; i++) {
    size_t *row = rows[i % 3];
    const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
    for (size_t j = 0; j <= b.size; j++) {
      if (!i || !j) {
        row[j] = i + j;
        continue;
      }
      size_t change = lower(a.data[i - 1]) != lower(b.data[j - 1]);
      row[j] = smaller(smaller(above[j], row[j - 1]) + 1, above[j - 1] + change);
      if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
        row[j] = smaller(row[j], two_above[j - 2] + 1);
    }
  }
  return rows[a.size % 3][b.size];
}

static size_t distance(Str wanted, Str spelling) {
  size_t allowed = 1 + (wanted.size ? wanted.size - 1 : 0) / LETTERS_PER_SLIP;
  size_t extra = spelling.size > wanted.size ? spelling.size - wanted.size : 0;
  if (wanted.size <= LONGEST_COMPARED && spelling.size <= LONGEST_COMPARED && extra <= allowed) {
    size_t slips = count_slips(wanted, spelling);
    if (slips <= allowed && slips < wanted.size)
      return slips;
  }
  if (extra && wanted.size >= SHORTEST_FRAGMENT &&
      memmem(spelling.data, spelling.size, wanted.data, wanted.size))
    return allowed + extra;
  return TOO_FAR;
}

void suggest_offer(Suggestions *suggestions, Str name, Str spelling) {
  size_t found = distance(suggestions->wanted, spelling);
  if (found == TOO_FAR || name.size > LONGEST_SHOWN)
    return;
  for (size_t i = 0; i < suggestions->count; i++)
    if (str_equal(suggestions->best[i].name, name))
      return;
  size_t at = suggestions->count;
  if (suggestions->count < SUGGESTION_LIMIT)
    suggestions->count++;
  for (; at && suggestions->best[at - 1].distance > found; at--)
    if (at < SUGGESTION_LIMIT)
      suggestions->best[at] = suggestions->best[at - 1];
  if (at < SUGGESTION_LIMIT) {
    suggestions->best[at].name = name;
    suggestions->best[at].distance = found;
  }
}

const char *suggest_text(Arena *arena, const Suggestions *suggestions, const char *otherwise) {
  if (!suggestions->count)
    return otherwise;
  const char *text = "did you mean";
  for (size_t i = 0; i < suggestions->count; i++) {
    const char *joint = i + 1 < suggestions->count ? "," : " or";
    text =
        str_format(arena, "%s%s '%.*s'", text, i ? joint : "", STR_ARGS(suggestions->best[i].name))
            .data;
  }
  return str_format(arena, "%s?", text).data;
}
