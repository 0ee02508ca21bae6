#include "formats/callgrind/read.h"

#include "base/memory.h"
#include "base/str_ends.h"
#include "formats/callgrind/notes.h"
#include "formats/callgrind/reader.h"

#include <glib.h>
#include <string.h>

// Xdebug puts this between the runs that it appends to one file.
#define APPEND_BANNER STR("==== NEW PROFILING FILE")

static Str cut_line(Str *text) {
  const char *newline = memchr(text->data, '\n', text->size);
  Str line = {text->data, newline ? (size_t)(newline - text->data) : text->size};
  size_t consumed = line.size + (newline != NULL);
  *text = (Str){text->data + consumed, text->size - consumed};
  return str_trim_start(line);
}

static size_t key_size(Str line) {
  size_t size = 0;
  while (size < line.size &&
         (g_ascii_isalnum(line.data[size]) || line.data[size] == '_' || line.data[size] == '-'))
    size++;
  return size;
}

// Other formats have "version:", "desc:" and "cmd:" too, so only these lines count.
bool callgrind_recognize(Str head) {
  const Str signs[] = {STR("# callgrind format"),
                       APPEND_BANNER,
                       STR("events:"),
                       STR("positions:"),
                       STR("creator: callgrind"),
                       STR("creator: xdebug"),
                       STR("desc: I1 cache:"),
                       STR("fl="),
                       STR("fn=")};
  for (bool has_command = false; head.size;) {
    Str line = cut_line(&head);
    size_t size = key_size(line);
    Str rest = {line.data + size, line.size - size};
    bool is_scope = str_starts_with(rest, STR("::")); // Folded stacks: "events::poll;read 7".
    for (size_t i = 0; i < COUNT_OF(signs) && !is_scope; i++)
      if (str_starts_with(line, signs[i]))
        return true;
    has_command |= !is_scope && str_starts_with(line, STR("cmd:")); // It may take several lines.
    bool has_key = size && rest.size && (rest.data[0] == ':' || rest.data[0] == '=');
    if (line.size && line.data[0] != '#' && !has_key && !has_command)
      return false;
  }
  return false;
}

static bool read_line(Reader *reader, Str line, Error *error) {
  Cursor at = line.data;
  scan_blanks(&at);
  if (memchr(line.data, '\0', line.size))
    return error_set(error, "the line holds a NUL byte, so the file is damaged");
  if (is_digit(*at) || *at == '+' || *at == '-' || *at == '*')
    return body_read_costs(reader, at, error);
  line = (Str){at, line.size - (size_t)(at - line.data)};
  if (*at == '#' && str_starts_with(line, STR(NOTE_MARK)))
    return notes_read_line(reader, at + strlen(NOTE_MARK), error);
  if (*at == '#' || *at == '\0')
    return true;

  if (!body_settle_pending(reader, error))
    return false;
  Str key = {at, key_size(line)};
  if (key.size && at[key.size] == '=') // No whole file ends with a name, a call or a jump.
    return input_line_is_unfinished(reader->input)
               ? scan_fail(line.data + line.size, "more lines", error)
               : body_read_line(reader, key, at + key.size + 1, error);
  if (str_starts_with(line, STR("events:")) && input_line_is_unfinished(reader->input))
    input_note_cut_short(reader->input);
  if (key.size && at[key.size] == ':')
    return header_read_line(reader, key, at + key.size + 1, error);
  return str_starts_with(line, APPEND_BANNER) ||
         scan_fail(at, "costs, a name, a call or a jump", error);
}

// A last line that has no line end and makes no sense was cut, not damaged. Cutting cannot
// make a number too large or a list too long, so those stay errors. A crash can leave zeroes.
static bool read_lines(Reader *reader, bool *is_cut_short, Error *error) {
  for (Str line; input_next_line(reader->input, &line);) {
    if (read_line(reader, line, error) && body_read_plain_costs(reader, error))
      continue;
    *is_cut_short = input_line_is_unfinished(reader->input) &&
                    (scan_error_is_syntax(error) || strlen(line.data) < line.size);
    return *is_cut_short || input_fail(reader->input, error, "%s", error->message);
  }
  return true;
}

static void note_cut(Reader *reader) {
  Profile *profile = reader->profile;
  input_note_cut_short(reader->input);
  profile->flags &= ~(uint32_t)PROFILE_HAS_EXACT_INCLUSIVE;
  if (reader->header.thread < profile->threads.count) {
    PartId part = profile->threads.items[reader->header.thread].part;
    if (part < profile->parts.count)
      profile->parts.items[part].flags |= PART_IS_CUT_SHORT;
  }
}

// Every file says "part: 1", also when its run was not split into dumps.
static void clear_lone_dump(Profile *profile) {
  VEC_EACH (part, &profile->parts)
    if (part->dump > 1)
      return;
  VEC_EACH (part, &profile->parts)
    part->dump = 0;
}

// Valgrind's first event is always the same, so its file can be read even if it has only a header.
static bool assume_first_event(Reader *reader, Error *error) {
  Str creator = profile_string(reader->profile, reader->header.creator);
  Str description = {reader->header.description.items, reader->header.description.count};
  if (!str_starts_with(creator, STR("callgrind-")) &&
      !(description.size && str_starts_with(description, STR("I1 cache:"))))
    return input_fail(reader->input, error, "the file is cut short before any events: line");
  return event_list_read_columns(&reader->events, "Ir", error);
}

static bool read_profile(Reader *reader, Error *error) {
  Profile *profile = reader->profile;
  bool is_cut_short = false;
  header_start_file(reader);
  if (!read_lines(reader, &is_cut_short, error))
    return false;
  is_cut_short |= !profile->events.count;
  if (!profile->events.count && !assume_first_event(reader, error))
    return false;
  if (reader->body.pending.kind == PENDING_CALL || header_lacks_last_line(reader))
    is_cut_short = true;
  else if (!body_settle_pending(reader, error))
    return input_fail(reader->input, error, "%s", error->message);
  header_close_part(reader);
  if (is_cut_short || input_is_cut_short(reader->input))
    note_cut(reader);

  if (!reader->notes.are_active) {
    profile->flags |= (reader->has_call_counts ? PROFILE_HAS_CALL_COUNTS : 0) |
                      (reader->has_jumps ? PROFILE_HAS_JUMPS : 0);
    names_join_callees(&reader->names);
    clear_lone_dump(profile);
  }
  if (!event_list_finish(&reader->events, error))
    return error_prefix(error, "%s: ", input_name(reader->input));
  odd_costs_finish(reader);
  return true;
}

bool callgrind_read(Input *input, Profile *profile, Error *error) {
  AUTO_FREE Reader *reader = memory_new(1, sizeof *reader);
  reader->input = input;
  reader->profile = reader->events.profile = reader->names.profile = reader->rows.profile = profile;
  bool is_read = read_profile(reader, error);
  event_list_free(&reader->events);
  names_free(&reader->names);
  graph_rows_free(&reader->rows);
  header_free(&reader->header);
  notes_free(&reader->notes);
  return is_read;
}
