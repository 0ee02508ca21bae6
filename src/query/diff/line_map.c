#include "query/diff/line_map.h"

#include "base/hash.h"
#include "base/str_ends.h"
#include "base/vec.h"

// Within a gap, each line looks no further than this for its like.
enum { FARTHEST_SOUGHT = 200 };

typedef struct {
  VEC(Str) lines[SIDE_COUNT];
  Partners partners;
} Mapper;

static void split(Mapper *mapper, Side side, Str text) {
  VEC_PUSH(&mapper->lines[side], STR(""));
  for (Str line; str_next_line(&text, &line);)
    VEC_PUSH(&mapper->lines[side], str_trim(line));
  VEC_PUSH(&mapper->lines[side], STR(""));
}

static bool key_of_line(void *context, Side side, uint32_t item, MapKey *key) {
  Str line = ((const Mapper *)context)->lines[side].items[item];
  *key = (MapKey){hash_str(line), line.size};
  return line.size > STR("};").size;
}

static bool is_free(const Mapper *mapper, Side side, uint32_t line) {
  return line < mapper->partners.counts[side] && mapper->partners.partners[side][line] == UNPAIRED;
}

static bool try_pair(Mapper *mapper, uint32_t base, uint32_t new) {
  bool fits = is_free(mapper, SIDE_BASE, base) && is_free(mapper, SIDE_NEW, new) &&
              str_equal(mapper->lines[SIDE_BASE].items[base], mapper->lines[SIDE_NEW].items[new]);
  if (fits)
    partners_join(&mapper->partners, base, new);
  return fits;
}

static void spread_to_neighbours(Mapper *mapper) {
  const uint32_t *new_of = mapper->partners.partners[SIDE_BASE];
  uint32_t last = (uint32_t)mapper->partners.counts[SIDE_BASE] - 1;
  for (uint32_t base = 0; base < last; base++)
    if (new_of[base] != UNPAIRED)
      try_pair(mapper, base + 1, new_of[base] + 1);
  for (uint32_t base = last; base; base--)
    if (new_of[base] != UNPAIRED)
      try_pair(mapper, base - 1, new_of[base] - 1);
}

static uint32_t gap_after(const Mapper *mapper, Side side, uint32_t line) {
  uint32_t size = 0;
  while (is_free(mapper, side, line + size + 1))
    size++;
  return size;
}

// The gap that follows a pair of lines, on each side.
typedef void FillGap(Mapper *mapper, uint32_t base, uint32_t new, const uint32_t sizes[SIDE_COUNT]);

static void pair_alike(Mapper *mapper, uint32_t base, uint32_t new,
                       const uint32_t sizes[SIDE_COUNT]) {
  for (uint32_t i = 1, taken = 0; i <= sizes[SIDE_BASE]; i++)
    for (uint32_t j = taken + 1; j <= sizes[SIDE_NEW] && j - taken <= FARTHEST_SOUGHT; j++)
      if (mapper->lines[SIDE_BASE].items[base + i].size > STR("};").size &&
          try_pair(mapper, base + i, new + j)) {
        taken = j;
        break;
      }
}

static void pair_edited(Mapper *mapper, uint32_t base, uint32_t new,
                        const uint32_t sizes[SIDE_COUNT]) {
  for (uint32_t i = 1; i <= sizes[SIDE_BASE] && sizes[SIDE_BASE] == sizes[SIDE_NEW]; i++)
    partners_join(&mapper->partners, base + i, new + i);
}

static void fill_gaps(Mapper *mapper, FillGap *fill) {
  for (uint32_t base = 0; base < mapper->partners.counts[SIDE_BASE]; base++) {
    uint32_t new = mapper->partners.partners[SIDE_BASE][base];
    if (new == UNPAIRED || !is_free(mapper, SIDE_BASE, base + 1))
      continue;
    const uint32_t sizes[] = {gap_after(mapper, SIDE_BASE, base), gap_after(mapper, SIDE_NEW, new)};
    fill(mapper, base, new, sizes);
    base += sizes[SIDE_BASE];
  }
}

// Lines that occur once in each text are the landmarks, as in Heckel's method.
Partners line_map_new(Arena *arena, Str base, Str new) {
  Mapper mapper = {0};
  split(&mapper, SIDE_BASE, base);
  split(&mapper, SIDE_NEW, new);
  size_t base_count = mapper.lines[SIDE_BASE].count, new_count = mapper.lines[SIDE_NEW].count;
  mapper.partners = partners_new(arena, base_count, new_count);
  partners_join(&mapper.partners, 0, 0);
  partners_join(&mapper.partners, (uint32_t)base_count - 1, (uint32_t)new_count - 1);
  partners_find(&mapper.partners, key_of_line, &mapper);
  spread_to_neighbours(&mapper);
  fill_gaps(&mapper, pair_alike);
  spread_to_neighbours(&mapper);
  fill_gaps(&mapper, pair_edited);
  EACH_SIDE (side)
    VEC_FREE(&mapper.lines[side]);
  return mapper.partners;
}
