#include "query/diff/lines.h"

#include "analysis/findings/own_place.h"
#include "query/breakdown.h"
#include "query/choice.h"

#include <math.h>

static bool has_own_code(const Profile *profile) {
  AUTO_ARENA Arena scratch = {0};
  return own_places_new(&scratch, profile).is_users;
}

static RowList find_rows(Comparison *comparison, Side side, bool folds) {
  const Graph *graph = comparison->graphs[side];
  if (comparison->graphs[SIDE_BASE]->profile->moments.count &&
      comparison->graphs[SIDE_NEW]->profile->moments.count)
    return breakdown_rows(comparison->arena, graph, BY_SITE);
  if (!folds)
    return breakdown_rows(comparison->arena, graph, BY_LINE);
  AUTO_VIEW View view = view_of(graph->profile);
  Error never;
  choice_apply(&(Choice){.hides_system = true}, &view, &never);
  AUTO_GRAPH Graph folded = graph_new(&view);
  return breakdown_rows(comparison->arena, &folded, BY_LINE);
}

// A line that is gone has a key that no new one has.
static MapKey key_of(Pairing *pairing, Side side, const Row *row) {
  StringId file = row->file_id;
  uint32_t line = row->line;
  if (!line)
    return (MapKey){pairing->pair_of[side][row->function], 0};
  bool is_gone = side == SIDE_BASE && !pairing_move(pairing, row->function, &file, &line);
  return (MapKey){map_pack(file, line), 1 + is_gone};
}

// Several rows may have one key: a function's clones, or lines that a guess has put together.
static const Row *add_rows(Arena *arena, const Row *first, const Row *second, size_t width) {
  Row *sum = arena_new(arena, 1, sizeof *sum);
  int64_t *self = values_new(arena, 1, width);
  values_add(self, first->self, width);
  values_add(self, second->self, width);
  *sum = *first;
  sum->self = sum->inclusive = self;
  return sum;
}

Changes comparison_lines(Comparison *comparison, const CommonEvent *event) {
  bool folds = has_own_code(comparison->graphs[SIDE_BASE]->profile) &&
               has_own_code(comparison->graphs[SIDE_NEW]->profile);
  RowList lists[] = {find_rows(comparison, SIDE_BASE, folds),
                     find_rows(comparison, SIDE_NEW, folds)};
  Changes changes = {
      arena_new(comparison->arena, lists[SIDE_BASE].count + lists[SIDE_NEW].count, sizeof(Change)),
      0};
  AUTO_MAP Map ids = {0};
  EACH_SIDE (side) {
    size_t width = comparison->graphs[side]->width;
    for (const Row *row = lists[side].items; row < lists[side].items + lists[side].count; row++) {
      if (values_are_zero(row->self, width))
        continue;
      uint32_t *id = map_slot(&ids, key_of(&comparison->pairing, side, row));
      *id = *id == MAP_ABSENT ? (uint32_t)changes.count++ : *id;
      const Row **known = &changes.items[*id].rows[side];
      *known = *known ? add_rows(comparison->arena, *known, row, width) : row;
    }
  }
  changes_sort(changes, event);
  return changes;
}

typedef struct {
  Difference sum;
  double variance;
  const Change *worst;
} Suspect;

// A new function that costs what a vanished one did is most likely the same.
static bool is_renamed(const Suspect *suspect, const Suspect *all, size_t count) {
  const uint64_t tolerance_fraction = 20;
  int64_t cost = suspect->sum.of[SIDE_NEW];
  for (const Suspect *other = all; !suspect->sum.of[SIDE_BASE] && other < all + count; other++)
    if (!other->sum.of[SIDE_NEW] &&
        value_magnitude(value_difference(other->sum.of[SIDE_BASE], cost)) <=
            value_magnitude(cost) / tolerance_fraction)
      return true;
  return false;
}

const Change *changes_find_culprit(const Comparison *comparison, Changes lines,
                                   const CommonEvent *event, Difference *rise) {
  Strings names;
  strings_init(&names);
  AUTO_VEC VEC(Suspect) suspects = {0};
  for (const Change *line = lines.items; line < lines.items + lines.count; line++) {
    StringId id = strings_intern(&names, change_row(line)->name);
    VEC_RESIZE(&suspects, names.by_id.count);
    Suspect *suspect = &suspects.items[id];
    Difference own = comparison_self(comparison, line, event);
    values_add(suspect->sum.of, own.of, SIDE_COUNT);
    suspect->variance += (double)own.noise * (double)own.noise;
    if (!suspect->worst && difference_change(own) > 0)
      suspect->worst = line;
  }
  strings_free(&names);
  const Change *culprit = NULL;
  double most = 0;
  VEC_EACH (suspect, &suspects) {
    suspect->sum.noise = llround(sqrt(suspect->variance));
    // A shell waits as long as the program that it runs, and has no lines.
    double weight = (double)difference_change(suspect->sum) /
                    (suspect->worst && change_row(suspect->worst)->line ? 1 : 2);
    if (weight > most && !is_renamed(suspect, suspects.items, suspects.count)) {
      most = weight;
      *rise = suspect->sum;
      culprit = suspect->worst;
    }
  }
  return culprit;
}

bool changes_have_lines(Changes changes) {
  for (size_t i = 0; i < changes.count; i++)
    if (change_row(&changes.items[i])->line)
      return true;
  return false;
}
