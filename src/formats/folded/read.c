#include "formats/folded/read.h"

#include "base/decimal.h"
#include "base/str_ends.h"
#include "formats/folded/counts.h"
#include "formats/folded/marks.h"
#include "formats/input.h"
#include "formats/stack_rows.h"

#include <string.h>

// A head of this size may end within a line.
enum { LONG_HEAD = 64 * 1024, SURVEYED_BYTES = 1 << 20 };

// What the lines at the start of a file are like.
typedef struct {
  size_t counted, uncounted; // By whether they end in a count.
  size_t bare_stacks;        // Of the uncounted.
  size_t with_base, with_callers, with_blanks;
} Survey;

// The place after one frame of the previous line.
typedef struct {
  size_t end; // Of the frame's semicolon.
  StackPlace place;
} Step;

typedef struct {
  Input *input;
  Profile *profile;
  StackRows *rows;
  ThreadId thread;
  bool has_base;
  Counts counts, bases;
  Strings frames;
  VEC(LocationId) locations; // By frame.
  VEC(char) previous;        // Files are sorted, so most frames of a line repeat those before.
  VEC(Step) steps;
} Reader;

static bool is_blank_or_comment(Str line) {
  line = str_trim(line);
  return !line.size || line.data[0] == '#';
}

// What is left of "width = 80", "Total: 7" or "1 2 3" without its last number.
static bool is_setting_or_figures(Str text) {
  if (!text.size || memchr(text.data, ';', text.size))
    return false;
  size_t figures = 0;
  while (figures < text.size && strchr("0123456789.,+- \t", text.data[figures]))
    figures++;
  return figures == text.size || strchr("=:,", text.data[text.size - 1]);
}

// "main;parse", unlike a line of a program or a table.
static bool is_bare_stack(Str text) {
  const char *semicolon = memrchr(text.data, ';', text.size);
  return semicolon && semicolon + 1 < text.data + text.size && !strchr(" \t", semicolon[1]);
}

// The file may be cut short in a line that is unfinished, so that one speaks against nothing.
static void survey_line(Survey *survey, Str line, bool is_unfinished) {
  enum { LINES_THAT_SHOW_COLUMNS = 3 };
  Count count;
  line = str_trim_end(line);
  if (is_blank_or_comment(line))
    return;
  if (!count_cut(&line, &count) || is_setting_or_figures(line)) {
    bool speaks_against = !is_unfinished || !survey->counted;
    survey->uncounted += speaks_against;
    survey->bare_stacks += speaks_against && is_bare_stack(line);
    return;
  }
  survey->counted++;
  survey->with_base +=
      count_cut(&line, &count) || (is_unfinished && survey->with_base >= LINES_THAT_SHOW_COLUMNS);
  line = str_trim(line);
  survey->with_callers += memchr(line.data, ';', line.size) != NULL;
  survey->with_blanks += memchr(line.data, ' ', line.size) != NULL;
}

static Survey survey_lines(Str head) {
  AUTO_ARENA Arena arena = {0};
  Survey survey = {0};
  Str rest = str_copy(&arena, head);
  for (const char *end; (end = memchr(rest.data, '\n', rest.size));) {
    size_t size = (size_t)(end - rest.data);
    survey_line(&survey, (Str){rest.data, size}, false);
    rest = (Str){end + 1, rest.size - size - 1};
  }
  if (head.size < LONG_HEAD)
    survey_line(&survey, rest, true);
  return survey;
}

// JSON and XML come as one long line too, but soon have a quotation mark.
static bool starts_long_stack(Str head) {
  enum { BYTES_THAT_SHOW_MARKUP = 1024 };
  return head.size >= LONG_HEAD &&
         (!strchr("{<\"", head.data[0]) || (!memchr(head.data, '"', BYTES_THAT_SHOW_MARKUP) &&
                                            memchr(head.data, ';', BYTES_THAT_SHOW_MARKUP)));
}

// Of a file with a NUL, what comes before shows whether it is one of stacks that was damaged.
bool folded_recognize(Str head) {
  enum { MOST_UNCOUNTED_FOR_EACH_STACK = 3 };
  Str text = {head.data, head.size ? strnlen(head.data, head.size) : 0};
  if (!text.size)
    return false;
  Survey survey = survey_lines(text);
  if (survey.with_callers)
    return survey.uncounted - survey.bare_stacks <=
               survey.with_callers * MOST_UNCOUNTED_FOR_EACH_STACK ||
           survey.uncounted <= survey.counted;
  if (text.size < head.size)
    return false;
  if (!survey.counted)
    return !survey.uncounted && starts_long_stack(head);
  return !survey.uncounted || (!survey.with_blanks && survey.uncounted <= survey.counted);
}

static bool push_frame(Reader *reader, StackPlace *place, Str text, Error *error) {
  NamedFrame frame = {.name = str_trim(text)};
  if (!frame.name.size)
    return true;
  if (frame.name.data[frame.name.size - 1] == ']') {
    if (str_ends_with(frame.name, FOLDED_INLINED)) {
      frame.is_inlined = true;
      return stack_rows_push(reader->rows, place, &frame, error);
    }
    if (!place->stack && str_equal(frame.name, FOLDED_NO_STACK))
      return true;
  }
  StringId id = strings_intern(&reader->frames, frame.name);
  if (id == reader->locations.count) {
    if (str_ends_with(frame.name, FOLDED_IN_KERNEL))
      frame.object = stack_rows_object(reader->rows, STR("[kernel]"), STR(""));
    VEC_PUSH(&reader->locations, stack_rows_locate(reader->rows, LOCATION_UNKNOWN, &frame));
  }
  return stack_rows_enter(reader->rows, place, reader->locations.items[id], error);
}

static size_t count_shared_steps(const Reader *reader, Str stack) {
  size_t count = 0;
  for (size_t start = 0; count < reader->steps.count; start = reader->steps.items[count++].end) {
    size_t end = reader->steps.items[count].end;
    if (end > stack.size || memcmp(stack.data + start, reader->previous.items + start, end - start))
      break;
  }
  return count;
}

static bool find_place(Reader *reader, Str stack, StackPlace *place, Error *error) {
  size_t shared = reader->steps.count = count_shared_steps(reader, stack);
  Step step = shared ? reader->steps.items[shared - 1] : (Step){0};
  VEC_RESERVE(&reader->previous, stack.size + 1);
  memcpy(reader->previous.items + step.end, stack.data + step.end, stack.size - step.end);
  for (;;) {
    Str frame = {stack.data + step.end, stack.size - step.end};
    const char *semicolon = memchr(frame.data, ';', frame.size);
    if (!semicolon) {
      *place = step.place;
      return push_frame(reader, place, frame, error);
    }
    frame.size = (size_t)(semicolon - frame.data);
    if (!push_frame(reader, &step.place, frame, error))
      return false;
    step.end += frame.size + 1;
    if (frame.size)
      VEC_PUSH(&reader->steps, step);
  }
}

static bool skip_uncounted(Reader *reader) {
  if (!input_line_is_unfinished(reader->input))
    return input_skip_line(reader->input, "no count at the end of the line");
  input_note_cut_short(reader->input);
  reader->profile->parts.items->flags |= PART_IS_CUT_SHORT;
  return true;
}

static bool read_sample(Reader *reader, Str line, Error *error) {
  if (is_blank_or_comment(line))
    return true;
  if (memchr(line.data, '\0', line.size)) // A crash can leave zeroes at the end.
    return input_line_is_unfinished(reader->input)
               ? skip_uncounted(reader)
               : error_set(error, "the line holds a NUL byte, so the file is damaged");
  Count count, base = {0};
  line = str_trim_end(line);
  if (!count_cut(&line, &count))
    return skip_uncounted(reader);
  if (reader->has_base && !count_cut(&line, &base) && input_line_is_unfinished(reader->input))
    return skip_uncounted(reader);
  StackPlace place;
  if (!find_place(reader, line, &place, error))
    return false;
  uint32_t row = stack_rows_cost(reader->rows, reader->thread, place);
  return (counts_add(&reader->counts, row, count) &&
          (!base.digits || counts_add(&reader->bases, row, base))) ||
         error_set(error, "the total cost in samples overflows 64 bits");
}

static void keep_base(Reader *reader) {
  Profile *profile = reader->profile;
  const Counts *bases = &reader->bases;
  int64_t total = 0;
  for (size_t row = 0; row < bases->column.values.count; row++) {
    const StackCost *cost = &profile->stack_costs.items[row];
    int64_t value = bases->column.values.items[row];
    total += value;
    if (value)
      VEC_PUSH(&profile->base_costs,
               (BaseCost){value, bases->decimals, cost->thread, cost->stack, cost->location});
  }
  AUTO_ARENA Arena arena = {0};
  profile->parts.items->description = profile_intern(
      profile, str_format(&arena, "The last of two columns. The first, its base, has %s samples.",
                          decimal_grouped(total, bases->decimals).text));
}

static bool store_counts(Reader *reader, Error *error) {
  const Counts *counts = &reader->counts;
  EventId event;
  if (!reader->profile->stack_costs.count)
    return error_set(error, "no line ends in a count, as those of folded stacks do");
  if (!stack_rows_event(reader->rows, STR("samples"), STR("samples"), &event, error) ||
      !stack_rows_raise_decimals(reader->rows, event, counts->decimals, error))
    return false;
  for (uint32_t row = 0; row < counts->column.values.count; row++)
    if (!stack_rows_add(reader->rows, row, event, counts->column.values.items[row], error))
      return false;
  if (counts->is_rounded)
    profile_warn(reader->profile, "%s: counts were rounded to %u decimals",
                 input_name(reader->input), counts->decimals);
  if (reader->has_base)
    keep_base(reader);
  stack_rows_finish(reader->rows);
  return true;
}

static bool read_lines(Reader *reader, Error *error) {
  for (Str line; input_next_line(reader->input, &line);)
    if (!read_sample(reader, line, error))
      return false;
  return store_counts(reader, error);
}

bool folded_read(Input *input, Profile *profile, Error *error) {
  // A name may end in a number too, but hardly on every line.
  Survey survey = survey_lines(input_peek(input, SURVEYED_BYTES));
  AUTO_STACK_ROWS StackRows *rows = stack_rows_new(profile);
  Reader reader = {input, profile, rows, stack_rows_only_thread(rows),
                   .has_base = survey.counted && survey.with_base == survey.counted};
  strings_init(&reader.frames);
  VEC_RESIZE(&reader.locations, 1);
  bool is_read = read_lines(&reader, error) || input_fail(input, error, "%s", error->message);
  VEC_FREE(&reader.counts.column.values);
  VEC_FREE(&reader.bases.column.values);
  strings_free(&reader.frames);
  VEC_FREE(&reader.locations);
  VEC_FREE(&reader.previous);
  VEC_FREE(&reader.steps);
  return is_read;
}
