// Compilers move a loop's body about, and lend its instructions the lines of their neighbours. But
// the test that ends the loop keeps the line of the `for`, which is above any `break`.
#include "analysis/loops/naming.h"

#include "base/memory.h"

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

// The statement around a line that has no keyword itself: a `break`, or the body of a vectorised
// loop, which lends its line to the test.
static Frame enclosing_keyword(const Namer *namer, const Loop *loop, Frame frame) {
  FileShape file = source_shape_of(namer->shapes, frame.file);
  for (; frame.line && !names_outer_loop(loop, frame);
       frame.line = source_shape_enclosing(file, frame.line))
    if (source_shape_has(file, frame.line, LINE_HAS_LOOP) ||
        (source_shape_has(file, frame.line, LINE_HAS_MACRO) &&
         source_shape_line(file, frame.line).indentation && has_instruction(namer, frame)))
      return frame;
  return (Frame){0};
}

static Frame find_place(const Namer *namer, const Loop *loop, InlineId common) {
  Steps exits = STEPS_OF(namer->exits), latches = STEPS_OF(namer->latches);
  Frame exit = outermost_keyword(namer, exits, common);
  Frame latch = outermost_keyword(namer, latches, common);
  // The way out of an endless loop may lie in a loop that was inlined into it.
  bool is_inlined = exit.inlined != common && topmost(namer, latches, exit.inlined).line;
  if (exit.line && (is_inlined || (exit.inlined == common && !names_outer_loop(loop, exit))))
    return exit;
  if (latch.line && latch.inlined != common && !exit.line &&
      topmost(namer, exits, latch.inlined).line)
    return latch;
  Frame test = topmost(namer, exits, common);
  if (!test.line)
    test = topmost(namer, latches, common);
  if (!test.line)
    test = topmost_of_all(namer, common);
  const Frame choices[] = {enclosing_keyword(namer, loop, test), latch, exit};
  for (size_t i = 0; i < COUNT_OF(choices); i++)
    if (choices[i].line)
      return choices[i];
  return test;
}

typedef struct {
  uint32_t first, last;
} Extent;

// Of the statement whose test is at a line. The first line is 0 if that is not to be found.
static Extent extent_of(FileShape file, uint32_t line) {
  if (!source_shape_has(file, line, LINE_HAS_LOOP | LINE_HAS_MACRO))
    return (Extent){line, line};
  if (source_shape_has(file, line, LINE_CLOSES_BLOCK))
    return (Extent){source_shape_enclosing(file, line), line};
  uint32_t end = source_shape_end(file, line);
  // A `do` needs no braces.
  uint32_t start = end == line ? source_shape_enclosing(file, line - 1) : 0;
  bool is_tail =
      source_shape_has(file, start, LINE_HAS_LONE_DO) &&
      source_shape_line(file, start).indentation == source_shape_line(file, line).indentation;
  return (Extent){is_tail ? start : line, end};
}

static void find_range(const Namer *namer, Loop *loop) {
  Frame place = loop->place;
  FileShape file = source_shape_of(namer->shapes, place.file);
  Extent extent = extent_of(file, place.line);
  uint32_t first = extent.first, last = extent.last;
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
  bool is_goto = !has_keyword(namer, place) && source_shape_has(file, highest, LINE_HAS_GOTO);
  bool is_indented =
      first && (first < last || strays * STRAY_PART < count) && file.count && !is_goto;
  // Lines above a test are those of declarations, unless the test comes last.
  loop->first_line = is_indented ? first : highest > place.line && !is_goto ? place.line : lowest;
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

void naming_move_parent_out(const Namer *namer, Loop *parent, const Loop *loop) {
  Frame place = loop->place;
  if (!is_same_line(parent->place, place) || !has_keyword(namer, place))
    return;
  VEC_EACH (exit, &namer->exits)
    if (!is_same_line(frame_within(namer, *exit, place.inlined), place))
      return;
  FileShape file = source_shape_of(namer->shapes, place.file);
  if (source_shape_has(file, place.line, LINE_HAS_MORE_LOOPS | LINE_CLOSES_BLOCK))
    return;
  place.line = source_shape_enclosing(file, place.line);
  if (!has_keyword(namer, place) || names_outer_loop(parent, place))
    return;
  Extent extent = extent_of(file, place.line);
  parent->place = place;
  parent->first_line = extent.first;
  parent->last_line = extent.last;
}

static bool has_goto(FileShape file, const Loop *loop) {
  for (uint32_t line = loop->first_line; line <= loop->last_line && line <= file.count; line++)
    if (source_shape_has(file, line, LINE_HAS_GOTO))
      return true;
  return false;
}

// A compiler gives a `continue`, `if` or `?:` a way round of its own. But one line may hold two
// loops.
bool naming_is_same_statement(const Namer *namer, const Loop *outer, const Loop *inner) {
  Frame place = inner->place;
  FileShape file = source_shape_of(namer->shapes, place.file);
  if (is_same_line(outer->place, place))
    return has_keyword(namer, place) && !source_shape_has(file, place.line, LINE_HAS_MORE_LOOPS) &&
           inner->first_line < inner->last_line;
  return place.inlined == outer->place.inlined && place.file == outer->place.file &&
         place.line > outer->first_line && place.line <= outer->last_line &&
         source_shape_has(file, place.line, LINE_IS_CONDITION) && !has_keyword(namer, place) &&
         has_keyword(namer, outer->place) && !has_goto(file, outer);
}

// By shape alone, an inner loop at the top of an outer one is like a `continue`.
bool naming_is_inner_latch(const Namer *namer, const Loop *loop, uint32_t header_step,
                           uint32_t latch_step) {
  const Step *latch = &namer->flow->steps.items[latch_step];
  Frame place = loop->place, line = frame_within(namer, latch_step, place.inlined);
  if (!line.line || !latch->jumps_out)
    return false;
  Frame keyword = outermost_keyword(namer, (Steps){&latch_step, 1}, place.inlined);
  if (keyword.line) {
    // The end of an inner loop may also lead straight to the next round of the outer.
    Extent extent = extent_of(source_shape_of(namer->shapes, keyword.file), keyword.line);
    uint32_t start = frame_within(namer, header_step, keyword.inlined).line;
    return !is_same_line(keyword, place) && start >= extent.first && start <= extent.last;
  }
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
