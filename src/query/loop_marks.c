#include "query/loop_marks.h"

static void set_mark(LoopMarks *marks, uint32_t level, bool is_first, bool is_last) {
  if (level >= MOST_MARKED_LEVELS)
    return;
  for (uint32_t outer = 0; outer < level; outer++)
    if (!marks->text[outer])
      marks->text[outer] = MARK_NONE;
  // A vectorised loop and its remainder span the same lines, or nearly.
  char *mark = &marks->text[level];
  is_first &= *mark != MARK_WITHIN && *mark != MARK_LAST;
  is_last &= *mark != MARK_WITHIN && *mark != MARK_FIRST;
  static const char by_ends[2][2] = {{MARK_WITHIN, MARK_LAST}, {MARK_FIRST, MARK_ONLY}};
  *mark = by_ends[is_first][is_last];
}

LoopMarks loop_marks_of_line(RowList outline, StringId file, uint32_t line,
                             const Measure *measure) {
  LoopMarks marks = {0};
  VEC_EACH (row, &outline) {
    const LoopFacts *facts = row->loop;
    if (!line || facts->span_file != file || line < facts->span_first || line > facts->span_last)
      continue;
    set_mark(&marks, facts->level, line == facts->span_first, line == facts->span_last);
    if (measure && line == facts->span_first &&
        (!marks.loop ||
         measure_value(measure, row->self) > measure_value(measure, marks.loop->self)))
      marks.loop = row;
  }
  return marks;
}

static const Loop *common_loop(const Loop *a, const Loop *b) {
  while (a && !loop_holds(a, b))
    a = a->parent;
  return a;
}

// Instructions that never ran go with their neighbours.
static const Loop **loops_of_listing(Arena *arena, LoopFinder *finder, Listing listing) {
  const Loop **loops = arena_new(arena, listing.count, sizeof(const Loop *));
  for (size_t i = 0, idle = 0; i < listing.count; i++) {
    const Instruction *instruction = &listing.items[i];
    if (!instruction->ran)
      continue;
    loops[i] = loop_at_address(finder, instruction->function, instruction->address);
    const Loop *around = idle ? common_loop(loops[idle - 1], loops[i]) : NULL;
    for (; idle < i; idle++)
      loops[idle] = around;
    idle = i + 1;
  }
  return loops;
}

const LoopMarks *loop_marks_of_listing(Arena *arena, LoopFinder *finder, RowList outline,
                                       Listing listing) {
  AUTO_MAP Map rows = {0};
  for (uint32_t i = 0; i < outline.count; i++)
    *map_slot(&rows, (MapKey){(uintptr_t)outline.items[i].loop->loop, 0}) = i;
  const Loop **loops = loops_of_listing(arena, finder, listing);
  LoopMarks *marks = arena_new(arena, listing.count, sizeof *marks);
  for (size_t i = 0; i < listing.count; i++)
    for (const Loop *loop = loops[i]; loop; loop = loop->parent) {
      uint32_t index = map_get(&rows, (MapKey){(uintptr_t)loop, 0});
      if (index == MAP_ABSENT)
        continue;
      const Row *row = &outline.items[index];
      set_mark(&marks[i], row->loop->level, !i || !loop_holds(loop, loops[i - 1]),
               i + 1 == listing.count || !loop_holds(loop, loops[i + 1]));
      if (!marks[i].innermost)
        marks[i].innermost = row;
      if (!marks[i].loop && loop->address == listing.items[i].address)
        marks[i].loop = row;
    }
  return marks;
}

LoopMarks loop_marks_continued(LoopMarks above) {
  LoopMarks marks = {0};
  for (uint32_t level = 0; above.text[level]; level++)
    if (above.text[level] == MARK_FIRST || above.text[level] == MARK_WITHIN)
      set_mark(&marks, level, false, false);
  return marks;
}

uint32_t loop_marks_width(RowList outline) {
  uint32_t width = 0;
  VEC_EACH (row, &outline)
    if (row->loop->level >= width && row->loop->level < MOST_MARKED_LEVELS)
      width = row->loop->level + 1;
  return width;
}
