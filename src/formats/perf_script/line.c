#include "formats/perf_script/line.h"

#include "base/str_ends.h"
#include "formats/scaled.h"
#include "formats/text_cursor.h"

#include <glib.h>
#include <string.h>

enum { ADDRESS_DIGITS = 16, PERIOD_WIDTH = 10, NS_DECIMALS = 9, HEX_DIGIT_BITS = 4 };

#define INLINED_MARK STR(" (inlined)")

// A run of characters between blanks. Its width includes the blanks before it.
typedef struct {
  Str text;
  size_t width;
} Word;

static Str between(const char *start, const char *end) {
  return (Str){start, (size_t)(end - start)};
}

static const char *end_of(Str text) {
  return text.data + text.size;
}

static Word cut_first_word(Str *text) {
  const char *from = text->data, *end = end_of(*text), *start = from;
  while (start < end && is_blank(*start))
    start++;
  const char *stop = start;
  while (stop < end && !is_blank(*stop))
    stop++;
  *text = between(stop, end);
  return (Word){between(start, stop), (size_t)(stop - from)};
}

static Word last_word(Str text) {
  text = str_trim_end(text);
  const char *start = end_of(text);
  while (start > text.data && !is_blank(start[-1]))
    start--;
  return (Word){between(start, end_of(text)),
                text.size - str_trim_end(between(text.data, start)).size};
}

static Str before(Str text, Word word) {
  return between(text.data, word.text.data);
}

static bool consists_of(Str text, const char *characters) {
  for (size_t i = 0; i < text.size; i++)
    if (!text.data[i] || !strchr(characters, text.data[i]))
      return false;
  return text.size;
}

static bool is_number(Str text) {
  size_t size = 0;
  while (size < text.size && is_digit(text.data[size]))
    size++;
  return size && size == text.size;
}

static bool is_hex_digit(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'f');
}

static bool is_address(Str text) {
  size_t size = 0;
  while (size < text.size && is_hex_digit(text.data[size]))
    size++;
  return size && size == text.size && size <= ADDRESS_DIGITS;
}

static bool is_padded_address(Word word) {
  return word.width > ADDRESS_DIGITS && is_address(word.text);
}

static bool is_label(Str word) {
  return word.size > 1 && word.data[word.size - 1] == ':';
}

static bool parse_time(Str word, int64_t *time_ns) {
  return is_label(word) && is_digit(word.data[0]) && memchr(word.data, '.', word.size) &&
         scaled_parse((Str){word.data, word.size - 1}, NS_DECIMALS, time_ns);
}

static bool parse_id(Str text, uint32_t *id) {
  int64_t value = 0;
  if (!str_equal(text, STR("-1")) &&
      (!is_number(text) || !scaled_parse(text, 0, &value) || value > UINT32_MAX))
    return false;
  *id = (uint32_t)value;
  return true;
}

// "4712" or "4711/4712". Returns the fields that it is, if any.
static unsigned parse_ids(Str word, Heading *heading) {
  const char *slash = memchr(word.data, '/', word.size);
  if (!slash)
    return parse_id(word, &heading->thread_id) ? FIELD_THREAD : 0;
  uint32_t process_id;
  if (!parse_id(between(word.data, slash), &process_id) ||
      !parse_id(between(slash + 1, end_of(word)), &heading->thread_id))
    return 0;
  heading->process_id = process_id;
  return FIELD_THREAD | FIELD_PROCESS;
}

static bool is_processor(Str word) {
  return word.size > 2 && word.data[0] == '[' && word.data[word.size - 1] == ']' &&
         consists_of((Str){word.data + 1, word.size - 2}, "0123456789-");
}

// The letters of the field `misc`, and the date and hour of `tod`.
static bool is_extra(Str word) {
  return (word.size <= strlen("KSp") && consists_of(word, "KUHGgMESp")) ||
         (word.size >= strlen("2000-01-01") && !is_number(word) &&
          consists_of(word, "0123456789-:."));
}

// From the right, since the command may hold anything.
static void read_task(Str text, Heading *heading) {
  Str rest = text;
  while (is_extra(last_word(rest).text))
    rest = before(rest, last_word(rest));
  if (is_processor(last_word(rest).text))
    text = rest = before(rest, last_word(rest));
  Word word = last_word(rest);
  unsigned fields = parse_ids(word.text, heading);
  heading->fields |= fields;
  heading->command = str_trim(fields ? before(rest, word) : text);
}

// A data address or a weight may stand before the sample's address, and a branch's target after.
static Str find_frame(Str text) {
  const char *arrow = memmem(text.data, text.size, " => ", strlen(" => "));
  if (arrow)
    text = between(text.data, arrow);
  Str found = {end_of(text), 0}, rest = text;
  bool has_name = false;
  for (Word word = cut_first_word(&rest), next; word.text.size; word = next) {
    next = cut_first_word(&rest);
    bool is_named = next.text.size && !is_padded_address(next);
    if (is_padded_address(word) && (is_named || !has_name)) {
      found = between(word.text.data, end_of(text));
      has_name = is_named;
    }
  }
  return found;
}

static void set_frame(Heading *heading, Str frame) {
  heading->frame = frame;
  heading->fields |= frame.size ? FIELD_FRAME : 0;
}

// From the period on.
static void read_sample(Str text, Heading *heading) {
  Str rest = text;
  Word word = cut_first_word(&rest);
  if (str_starts_with(word.text, STR("PERF_RECORD_"))) {
    heading->record = between(word.text.data, end_of(text));
    return;
  }
  if (is_number(word.text) && !is_padded_address(word)) {
    heading->fields |= FIELD_PERIOD;
    heading->period = word.text;
    text = rest;
    word = cut_first_word(&rest);
  }
  if (is_label(word.text)) {
    heading->fields |= FIELD_EVENT;
    heading->event = (Str){word.text.data, word.text.size - 1};
    text = rest;
  }
  Str frame = find_frame(text);
  // Text that was pasted somewhere may have lost its padding.
  if (!frame.size && is_address(cut_first_word(&rest).text) && perf_line_frame(rest).has_object)
    frame = str_trim(text);
  set_frame(heading, frame);
}

// Where the task's fields end in a line without a time. A word of the command may end in a colon
// too, but that one follows no number.
static const char *find_sample(Str line) {
  const char *start = NULL;
  Str rest = line;
  Word previous = {STR(""), 0}, word;
  for (; (word = cut_first_word(&rest)).text.size; previous = word) {
    if (is_padded_address(word) || str_starts_with(word.text, STR("PERF_RECORD_")))
      break;
    if (!is_label(word.text))
      continue;
    start = word.text.data;
    if (is_processor(previous.text) || parse_ids(previous.text, &(Heading){0}))
      break;
  }
  if (!start || (word.text.size && !is_label(word.text) && !is_padded_address(word)))
    start = end_of(word.text) - word.width;
  Word period = last_word(between(line.data, start));
  return is_number(period.text) && period.width >= PERIOD_WIDTH ? period.text.data : start;
}

Heading perf_line_heading(Str line) {
  Heading heading = {0};
  Str rest = line;
  for (Word word; (word = cut_first_word(&rest)).text.size;)
    if (parse_time(word.text, &heading.time_ns)) {
      heading.fields = FIELD_TIME;
      read_task(before(line, word), &heading);
      read_sample(rest, &heading);
      return heading;
    }
  const char *start = find_sample(line);
  read_task(between(line.data, start), &heading);
  read_sample(between(start, end_of(line)), &heading);
  return heading;
}

bool perf_line_cut_address(Str *line, uint64_t *address) {
  Str rest = *line;
  Str word = cut_first_word(&rest).text;
  if (!is_address(word))
    return false;
  *address = 0;
  for (size_t i = 0; i < word.size; i++)
    *address = *address << HEX_DIGIT_BITS | (uint64_t)g_ascii_xdigit_value(word.data[i]);
  *line = str_trim(rest);
  return true;
}

static Str drop_offset(Str name) {
  Str rest = name;
  while (rest.size && is_hex_digit(rest.data[rest.size - 1]))
    rest.size--;
  return str_take_suffix(&rest, STR("+0x")) ? rest : name;
}

// "f (int)" is a name. But nothing follows a name's offset or "[unknown]", and a BPF program is its
// own object.
static bool ends_name(Str name, Str next_word) {
  return drop_offset(name).size < name.size || str_equal(name, STR("[unknown]")) ||
         str_starts_with(next_word, STR("(bpf_")) || str_starts_with(next_word, STR("(vmlinu"));
}

// Both a name and a path may hold parentheses, so the object is known by how it begins. One that
// is no path, such as "(vmlinux.bin)", must be the last word.
static const char *find_object(Str text) {
  for (size_t at = text.size; at-- > 1;)
    if ((text.data[at] == '/' || text.data[at] == '[') && text.data[at - 1] == '(' &&
        (at == 1 || text.data[at - 2] == ' '))
      return text.data + at - 1;
  Str word = last_word(text).text;
  if (!str_starts_with(word, STR("(")) || memchr(word.data + 1, '(', word.size - 1))
    return NULL;
  bool is_object = (memchr(word.data, '.', word.size) && !str_ends_with(word, STR("...)"))) ||
                   str_equal(word, STR("(unknown)")) ||
                   ends_name(str_trim_end(between(text.data, word.data)), word);
  return is_object ? word.data : NULL;
}

FrameText perf_line_frame(Str text) {
  text = str_trim(text);
  if (str_equal(text, str_trim(INLINED_MARK)))
    return (FrameText){.is_inlined = true};
  FrameText frame = {.is_inlined = str_take_suffix(&text, INLINED_MARK)};
  const char *open = frame.is_inlined ? NULL : find_object(text);
  const char *close = open ? memrchr(open, ')', between(open, end_of(text)).size) : NULL;
  if (close) {
    frame.has_object = true;
    frame.object = drop_offset(between(open + 1, close));
    str_take_suffix(&frame.object, STR(" (deleted)"));
    if (str_equal(frame.object, STR("[unknown]")) || str_equal(frame.object, STR("unknown")))
      frame.object.size = 0;
    text = str_trim_end(between(text.data, open));
  }
  frame.name = drop_offset(text);
  return frame;
}

// "parse.c:7", or where perf knows no line "??:0", "libc.so.6[27249]" or "parse+27".
bool perf_line_source(Str line, SourceLine *source) {
  bool is_indented = str_starts_with(line, STR("  ")) && line.size > 2 && !is_blank(line.data[2]);
  line = str_trim(line);
  *source = (SourceLine){.is_inlined = str_take_suffix(&line, INLINED_MARK)};
  const char *note = memmem(line.data, line.size, " (discriminator", strlen(" (discriminator"));
  if (note)
    line = between(line.data, note);
  const char *colon = memrchr(line.data, ':', line.size);
  if (!colon || !parse_id(between(colon + 1, end_of(line)), &source->line))
    return is_indented || source->is_inlined;
  if (!str_equal(between(line.data, colon), STR("??")))
    source->file = between(line.data, colon);
  return true;
}
