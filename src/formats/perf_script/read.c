#include "formats/perf_script/read.h"

#include "base/decimal.h"
#include "base/memory.h"
#include "base/str_ends.h"
#include "formats/folded/counts.h"
#include "formats/input.h"
#include "formats/perf_script/chain.h"
#include "formats/perf_script/samples.h"
#include "formats/scaled.h"

#include <string.h>

typedef struct {
  Input *input;
  Profile *profile;
  ScriptChain chain;
  ScriptSamples samples;
  ScriptSample sample;
  unsigned fields;    // Of the last heading.
  bool is_open;       // There is a sample that has not been added.
  bool follows_blank; // These three are about the line before.
  bool follows_frame, follows_record;
  bool has_objects, has_chains, has_tabs; // Earlier samples had.
  int64_t lost_count;
  Str facts; // From the header.
  Arena arena;
} Reader;

static bool is_comment(Str line) {
  return str_starts_with(line, STR("#")) && (line.size == 1 || strchr(" \t=", line.data[1]));
}

// Whether the line can be nothing but a heading.
static bool is_certain(const Heading *heading) {
  return heading->fields & FIELD_TIME ||
         (heading->fields & FIELD_EVENT && heading->fields & (FIELD_THREAD | FIELD_PERIOD));
}

static bool is_frame_with_object(Str line) {
  return perf_line_cut_address(&line, &(uint64_t){0}) && perf_line_frame(line).has_object;
}

static bool is_indented_frame(Str line) {
  return str_starts_with(line, STR("\t")) && perf_line_cut_address(&line, &(uint64_t){0});
}

// In "add (a.py:3) 15", the name is a hexadecimal number and the position passes for an object.
static bool could_be_folded(Str line) {
  return !strchr(" \t", line.data[0]) && count_cut(&line, &(Count){0});
}

// Logs have times, numbers and labels too, so only a frame or all of the usual fields will do.
static bool is_telling(Str line) {
  const unsigned usual = FIELD_THREAD | FIELD_TIME | FIELD_EVENT;
  Heading heading = perf_line_heading(line);
  if ((heading.fields & usual) == usual || heading.record.size)
    return true;
  if (!is_certain(&heading) && could_be_folded(line))
    return false;
  if (is_frame_with_object(line))
    return true;
  Str text = heading.frame;
  uint64_t address;
  if (!perf_line_cut_address(&text, &address))
    return false;
  // A table may have a wide column of numbers, but hardly of such.
  bool is_plainly_address = address > UINT32_MAX || is_indented_frame(line);
  return is_certain(&heading) || perf_line_frame(text).has_object ||
         (text.size && (is_plainly_address || !heading.command.size) &&
          heading.frame.data[0] != '0');
}

bool perf_script_recognize(Str head) {
  enum { SURVEYED_LINES = 200, OTHERS_FOR_EACH_TELLING = 4 };
  AUTO_ARENA Arena arena = {0};
  head = str_copy(&arena, head); // count_cut() needs a NUL after the last line.
  size_t telling = 0, others = 0;
  bool has_header = false, has_stack = false; // Scripts that fold stacks may keep the header.
  for (Str line; telling + others < SURVEYED_LINES && str_next_line(&head, &line);) {
    has_header |= str_starts_with(line, STR("# captured on"));
    line = str_trim_end(line);
    if (!line.size || is_comment(line))
      continue;
    ++*(is_telling(line) ? &telling : &others);
    has_stack |= memchr(line.data, ';', line.size) && could_be_folded(line);
  }
  return has_header ? telling || !has_stack
                    : telling && others <= telling * OTHERS_FOR_EACH_TELLING;
}

// "# hostname : vm"
static void read_comment(Reader *reader, Str line) {
  static const struct {
    const char *start, *label;
  } FACTS[] = {{"# cmdline : ", "Recorded with"},
               {"# hostname : ", "Host"},
               {"# os release : ", "Kernel"},
               {"# cpudesc : ", "Processor"}};
  enum { MOST_FACT_BYTES = 4096 };
  for (size_t i = 0; i < COUNT_OF(FACTS) && reader->facts.size < MOST_FACT_BYTES; i++) {
    Str fact = line;
    if (str_take_prefix(&fact, str_from(FACTS[i].start)))
      reader->facts = str_format(&reader->arena, "%.*s%s%s: %.*s", STR_ARGS(reader->facts),
                                 reader->facts.size ? "\n" : "", FACTS[i].label, STR_ARGS(fact));
  }
}

static bool close_sample(Reader *reader, Error *error) {
  bool is_counted = reader->is_open && !reader->sample.is_dummy;
  reader->is_open = false;
  if (!is_counted) {
    reader->chain.frames.count = 0;
    return true;
  }
  StackPlace place;
  return script_chain_take(&reader->chain, &place, error) &&
         script_samples_add(&reader->samples, &reader->sample, place, error);
}

static bool open_sample(Reader *reader, const Heading *heading, Error *error) {
  if (!close_sample(reader, error))
    return false;
  reader->is_open = true;
  reader->fields = heading->fields;
  return script_samples_describe(&reader->samples, heading, &reader->sample, error);
}

static bool note_cut_short(Reader *reader) {
  input_note_cut_short(reader->input);
  VEC_EACH (part, &reader->profile->parts)
    part->flags |= PART_IS_CUT_SHORT;
  return true;
}

static bool read_frame(Reader *reader, Str line, Error *error) {
  uint64_t address = 0;
  perf_line_cut_address(&line, &address);
  if (input_line_is_unfinished(reader->input) && reader->has_objects) {
    FrameText frame = perf_line_frame(line);
    if (!frame.has_object && !frame.is_inlined)
      return note_cut_short(reader);
  }
  reader->follows_frame = true;
  if (!script_chain_add(&reader->chain, address, line, error))
    return false;
  reader->has_objects |= reader->chain.ends_whole;
  return true;
}

// Where all fields of the heading were left out, only a blank line parts two chains.
static bool read_chain_frame(Reader *reader, Str line, bool follows_blank, Error *error) {
  reader->has_chains = true;
  if ((!reader->is_open || (follows_blank && !reader->fields)) &&
      !open_sample(reader, &(Heading){0}, error))
    return false;
  if (reader->fields & FIELD_FRAME) { // That was the address of the data.
    reader->fields &= ~(unsigned)FIELD_FRAME;
    reader->chain.frames.count = 0;
  }
  return read_frame(reader, line, error);
}

static bool read_record(Reader *reader, Str record, Error *error) {
  int64_t count;
  if (str_take_prefix(&record, STR("PERF_RECORD_LOST lost ")) && scaled_parse(record, 0, &count) &&
      count > 0 && count <= INT64_MAX - reader->lost_count)
    reader->lost_count += count;
  reader->follows_record = true;
  return close_sample(reader, error);
}

static bool read_heading(Reader *reader, const Heading *heading, Error *error) {
  if (input_line_is_unfinished(reader->input) && reader->fields & ~heading->fields)
    return note_cut_short(reader);
  return open_sample(reader, heading, error) &&
         (!heading->frame.size || read_frame(reader, heading->frame, error));
}

// A chain's frames start with a tab, unless an editor or a web page has been at them.
static bool continues_chain(const Reader *reader, Str line, const Heading *heading,
                            bool follows_blank) {
  if (!reader->is_open || reader->fields & FIELD_FRAME || heading->fields & FIELD_TIME ||
      !perf_line_cut_address(&(Str){line.data, line.size}, &(uint64_t){0}))
    return false;
  return is_frame_with_object(line) ||
         (!reader->has_tabs && !follows_blank && !is_certain(heading));
}

// The fields that come after a chain, such as registers, stand in the place of its blank line.
static bool trails_chain(const Reader *reader, Str line, const Heading *heading,
                         bool follows_blank) {
  return reader->has_tabs && reader->chain.frames.count && !follows_blank && line.data[0] == ' ' &&
         !(heading->fields & FIELD_TIME) && !(reader->fields & FIELD_FRAME);
}

static bool is_heading(const Reader *reader, const Heading *heading) {
  const unsigned marks = FIELD_TIME | FIELD_EVENT;
  if (heading->fields & FIELD_TIME)
    return true;
  return !(reader->fields & marks & ~heading->fields) &&
         (is_certain(heading) || heading->fields & FIELD_FRAME ||
          (heading->fields && heading->fields == reader->fields));
}

// A heading of few fields could be any text, but for the chain that follows it.
static bool read_doubtful_line(Reader *reader, Str line, bool follows_record, Error *error) {
  if (input_line_is_unfinished(reader->input))
    return note_cut_short(reader);
  // The field `srccode`, and the further lines of a record.
  reader->follows_record = follows_record && line.data[0] == '\t';
  if (line.data[0] == '|' || reader->follows_record)
    return true;
  AUTO_ARENA Arena arena = {0};
  Heading heading = perf_line_heading(str_copy(&arena, line));
  if (!(reader->fields & ~heading.fields) && str_equal(input_peek(reader->input, 1), STR("\t")))
    return read_heading(reader, &heading, error);
  return input_skip_line(reader->input, "neither a sample nor a frame of perf script");
}

static bool read_line(Reader *reader, Str line, Error *error) {
  bool follows_blank = reader->follows_blank;
  reader->follows_blank = !line.size;
  if (!line.size)
    return true;
  bool follows_frame = reader->follows_frame, follows_record = reader->follows_record;
  reader->follows_frame = reader->follows_record = false;
  if (memchr(line.data, '\0', line.size)) // A crash can leave zeroes at the end.
    return input_line_is_unfinished(reader->input)
               ? note_cut_short(reader)
               : error_set(error, "the line holds a NUL byte, which perf script never prints");
  if (is_indented_frame(line)) {
    reader->has_tabs = true;
    return read_chain_frame(reader, line, follows_blank, error);
  }
  if (is_comment(line)) {
    read_comment(reader, line);
    return true;
  }
  Heading heading = perf_line_heading(line);
  if (heading.record.size)
    return read_record(reader, heading.record, error);
  if (continues_chain(reader, line, &heading, follows_blank))
    return read_chain_frame(reader, line, follows_blank, error);
  SourceLine source;
  if (follows_frame && !is_certain(&heading) && !heading.frame.size &&
      (!follows_blank || reader->fields & FIELD_TIME) && perf_line_source(line, &source)) {
    script_chain_place_last(&reader->chain, source);
    return true;
  }
  if (trails_chain(reader, line, &heading, follows_blank)) {
    reader->follows_blank = true;
    return true;
  }
  return is_heading(reader, &heading) ? read_heading(reader, &heading, error)
                                      : read_doubtful_line(reader, line, follows_record, error);
}

static void describe(Reader *reader) {
  Profile *profile = reader->profile;
  profile->creator = profile_intern(profile, STR("perf script"));
  VEC_EACH (part, &profile->parts)
    part->description = profile_intern(profile, reader->facts);
  if (profile->threads.count == 1 && !profile->parts.items->command)
    profile->parts.items->command = profile->threads.items->name;
  if (reader->lost_count)
    profile_warn(profile, "%s: perf lost %s records, so the costs are too low",
                 input_name(reader->input), decimal_grouped(reader->lost_count, 0).text);
}

static bool read_lines(Reader *reader, Error *error) {
  for (Str line; input_next_line(reader->input, &line);) {
    Str text = str_trim_end(line);
    if (line.size && !text.size && reader->follows_frame && input_line_is_unfinished(reader->input))
      note_cut_short(reader); // Within the next frame's padding.
    if (!read_line(reader, text, error))
      return false;
  }
  if (reader->is_open && reader->has_chains && !reader->chain.frames.count &&
      !reader->follows_blank && !(reader->fields & FIELD_FRAME))
    note_cut_short(reader);
  if (!close_sample(reader, error))
    return false;
  if (!reader->profile->stack_costs.count)
    return error_set(error, "this output of perf script holds no samples");
  describe(reader);
  stack_rows_finish(reader->samples.rows);
  timeline_finish(&reader->samples.timeline);
  return true;
}

bool perf_script_read(Input *input, Profile *profile, Error *error) {
  AUTO_STACK_ROWS StackRows *rows = stack_rows_new(profile);
  Reader reader = {input, profile, script_chain_new(profile, rows),
                   .samples = {rows, .timeline = {.profile = profile}}, .facts = STR("")};
  bool is_read = read_lines(&reader, error) || input_fail(input, error, "%s", error->message);
  script_chain_free(&reader.chain);
  VEC_FREE(&reader.samples.values);
  arena_free(&reader.arena);
  return is_read;
}
