// Compilers move a loop's body about, and lend its instructions the lines of their neighbours. But
// the test that ends the loop keeps the line of the `for`, which is above any `break`.
#include "analysis/loops/naming.h"

// Less than this part of a loop may have lines from outside its statement.
enum { STRAY_PART = 4 };

typedef struct {
  const uint32_t *items;
  size_t count;
} Steps;

#define STEPS_OF(vec) ((Steps){(vec).items, (vec).count})

#define EACH_STEP(step, namer)                                                                     \
  VEC_EACH (block, &(namer)->blocks)                                                               \
    for (uint32_t step = (namer)->flow->blocks.items[*block].first;                                \
         (step) <= (namer)->flow->blocks.items[*block].last; (step)++)

static const Profile *profile_of(const Namer *namer) {
  return namer->flow->graph->profile;
}

static Frame frame_of(const Namer *namer, uint32_t step) {
  return frame_innermost(profile_of(namer), control_flow_location(namer->flow, step));
}

// The step's position within an inlined call, with line 0 if it is not in there.
static Frame frame_within(const Namer *namer, uint32_t step, InlineId inlined) {
  Frame frame = frame_of(namer, step);
  while (frame.inlined > inlined)
    frame_step_out(profile_of(namer), &frame);
  return frame.inlined == inlined ? frame : (Frame){0};
}

static bool has_keyword(const Namer *namer, Frame frame) {
  return source_shape_has(source_shape_of(namer->shapes, frame.file), frame.line, LINE_HAS_LOOP);
}

static bool is_same_line(Frame a, Frame b) {
  return a.inlined == b.inlined && a.file == b.file && a.line == b.line;
}

// The innermost inlined call that holds all of the loop. Returns false if it has no lines.
static bool find_common_call(const Namer *namer, InlineId *common) {
  const Inline *inlines = profile_of(namer)->inlines.items;
  bool has_lines = false;
  EACH_STEP(step, namer) {
    const Location *location = control_flow_location(namer->flow, step);
    if (!location->line)
      continue;
    InlineId other = location->inlined;
    if (!has_lines)
      *common = other;
    has_lines = true;
    while (other != *common)
      if (other > *common)
        other = inlines[other].parent;
      else
        *common = inlines[*common].parent;
    if (*common == INLINE_NONE)
      break;
  }
  return has_lines;
}

// A stray instruction of the caller's must not move a loop out of the function that was inlined.
static Frame outermost_keyword(const Namer *namer, Steps steps, InlineId common) {
  Frame best = {0};
  for (size_t i = 0; i < steps.count; i++) {
    Frame frame = frame_of(namer, steps.items[i]);
    do {
      if (frame.inlined < common)
        break;
      if (has_keyword(namer, frame) && (!best.line || frame.inlined < best.inlined ||
                                        (frame.inlined == best.inlined && frame.line < best.line)))
        best = frame;
    } while (frame_step_out(profile_of(namer), &frame));
  }
  return best;
}

static StringId home_file(const Namer *namer, InlineId inlined) {
  const Profile *profile = profile_of(namer);
  return inlined ? profile->inlines.items[inlined].file
                 : profile->functions.items[namer->flow->function].file;
}

// Other tools do not mark inlined code, so there the function's own file goes first.
static bool is_above(Frame frame, Frame best, StringId home) {
  if (!frame.line || !best.line)
    return frame.line;
  return frame.file == best.file ? frame.line < best.line : frame.file == home;
}

static Frame topmost(const Namer *namer, Steps steps, InlineId common) {
  Frame best = {0};
  for (size_t i = 0; i < steps.count; i++) {
    Frame frame = frame_within(namer, steps.items[i], common);
    if (is_above(frame, best, home_file(namer, common)))
      best = frame;
  }
  return best;
}

static Frame topmost_of_all(const Namer *namer, InlineId common) {
  Frame best = {0};
  EACH_STEP(step, namer) {
    Frame frame = frame_within(namer, step, common);
    if (is_above(frame, best, home_file(namer, common)))
      best = frame;
  }
  return best;
}

static bool has_instruction(const Namer *namer, Frame line) {
  EACH_STEP(step, namer)
  if (is_same_line(frame_within(namer, step, line.inlined), line))
    return true;
  return false;
}

static bool names_outer_loop(const Loop *loop, Frame frame) {
  for (const Loop *outer = loop->parent; outer; outer = outer->parent)
    if (is_same_line(outer->place, frame))
      return true;
  return false;
}

// The statement around a line that has no keyword itself, such as that of a `break`.
static Frame enclosing_keyword(const Namer *namer, const Loop *loop, Frame frame) {
  FileShape file = source_shape_of(namer->shapes, frame.file);
  for (; frame.line; frame.line = source_shape_enclosing(file, frame.line)) {
    if (!source_shape_has(file, frame.line, LINE_HAS_LOOP))
      continue;
    if (names_outer_loop(loop, frame))
      break;
    if (source_shape_has(file, frame.line, LINE_LOOP_IS_BARE) || has_instruction(namer, frame))
      return frame;
  }
  return (Frame){0};
}

static Frame find_place(const Namer *namer, const Loop *loop, InlineId common) {
  Steps exits = STEPS_OF(namer->exits), latches = STEPS_OF(namer->latches);
  Frame keyword = outermost_keyword(namer, exits, common);
  if (keyword.line && keyword.inlined == common && !names_outer_loop(loop, keyword))
    return keyword;
  Frame test = topmost(namer, exits, common);
  if (!test.line)
    test = topmost(namer, latches, common);
  if (!test.line)
    test = topmost_of_all(namer, common);
  Frame choices[] = {
      keyword.inlined == common ? (Frame){0} : keyword,
      enclosing_keyword(namer, loop, test),
      outermost_keyword(namer, latches, common),
      keyword,
  };
  // The only way out of an endless loop may be the end of one that was inlined into it.
  if (choices[0].line && choices[1].line && topmost(namer, latches, choices[0].inlined).line == 0)
    return choices[1];
  for (size_t i = 0; i < sizeof choices / sizeof *choices; i++)
    if (choices[i].line)
      return choices[i];
  return test;
}

static void find_range(const Namer *namer, Loop *loop) {
  Frame place = loop->place;
  FileShape file = source_shape_of(namer->shapes, place.file);
  uint32_t first = place.line, last = place.line;
  if (source_shape_has(file, place.line, LINE_HAS_LOOP)) {
    if (source_shape_has(file, place.line, LINE_CLOSES_BLOCK))
      first = source_shape_enclosing(file, place.line);
    else
      last = source_shape_end(file, place.line);
  }
  size_t count = 0, strays = 0;
  uint32_t lowest = place.line, highest = place.line;
  EACH_STEP(step, namer) {
    Frame frame = frame_within(namer, step, place.inlined);
    if (!frame.line || frame.file != place.file)
      continue;
    count++;
    strays += frame.line > last;
    lowest = frame.line < lowest ? frame.line : lowest;
    highest = frame.line > highest ? frame.line : highest;
  }
  bool is_indented = first && (first < last || strays * STRAY_PART < count) && file.count;
  // Lines above a test are those of declarations, unless the test comes last.
  loop->first_line = is_indented ? first : highest > place.line ? place.line : lowest;
  loop->last_line = is_indented ? last : highest;
}

void naming_place_loop(const Namer *namer, Loop *loop) {
  InlineId common = INLINE_NONE;
  if (!find_common_call(namer, &common)) {
    loop->place = (Frame){.file = home_file(namer, INLINE_NONE)};
    return;
  }
  loop->place = find_place(namer, loop, common);
  find_range(namer, loop);
}

// By shape alone, an inner loop at the top of an outer one is like a `continue`.
bool naming_is_inner_latch(const Namer *namer, const Loop *loop, uint32_t header_step,
                           uint32_t latch_step) {
  const Step *latch = &namer->flow->steps.items[latch_step];
  Frame place = loop->place, line = frame_within(namer, latch_step, place.inlined);
  if (!line.line || !latch->jumps_out)
    return false;
  Frame keyword = outermost_keyword(namer, (Steps){&latch_step, 1}, place.inlined);
  if (keyword.line)
    return !is_same_line(keyword, place);
  Frame header = frame_within(namer, header_step, place.inlined);
  if (!latch->falls_out || line.file != place.file || header.file != place.file)
    return false;
  if (frame_of(namer, latch_step).inlined != place.inlined)
    return frame_of(namer, header_step).inlined != place.inlined && header.line == line.line &&
           line.line != place.line;
  return !source_shape_of(namer->shapes, place.file).count && line.line > place.line &&
         header.line >= line.line;
}

void naming_free(Namer *namer) {
  VEC_FREE(&namer->blocks);
  VEC_FREE(&namer->exits);
  VEC_FREE(&namer->latches);
}
