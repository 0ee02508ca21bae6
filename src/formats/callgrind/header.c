#include "formats/callgrind/reader.h"

#include "base/decimal.h"
#include "base/memory.h"
#include "base/str_ends.h"
#include "formats/callgrind/notes.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>

enum { NEWEST_VERSION = 1, LONGEST_COMMAND = 64 * 1024 };

void header_free(Header *header) {
  VEC_FREE(&header->description);
  map_free(&header->parts);
  map_free(&header->threads);
}

// Threads of one dump have headers of their own, but share a part.
static ThreadId find_thread(Reader *reader) {
  Header *header = &reader->header;
  Profile *profile = reader->profile;
  Part part = header->part;
  uint32_t *part_id =
      map_slot(&header->parts, (MapKey){map_pack(part.process_id, part.dump), part.command});
  if (*part_id == MAP_ABSENT) {
    part.description =
        profile_intern(profile, (Str){header->description.items, header->description.count});
    *part_id = (PartId)VEC_PUSH(&profile->parts, part);
  }
  Thread thread = {.part = *part_id, .number = header->thread_number};
  uint32_t *thread_id = map_slot(&header->threads, (MapKey){thread.part, thread.number});
  if (*thread_id == MAP_ABSENT)
    *thread_id = (ThreadId)VEC_PUSH(&profile->threads, thread);
  return *thread_id;
}

bool header_start_body(Reader *reader, Error *error) {
  Header *header = &reader->header;
  if (!reader->events.columns.count)
    return error_set(error, "there is no events: line before the first costs");
  bool is_declared = reader->notes.are_active && reader->profile->threads.count;
  header->thread = is_declared ? 0 : find_thread(reader);
  header->has_body = header->is_open = true;
  return true;
}

// Only the first difference is told, since a file may have thousands of parts.
static void compare_total(Reader *reader, StatedTotal *total, const char *key) {
  for (size_t i = 0; i < total->count && i < reader->events.columns.count; i++) {
    int64_t sum = (int64_t)reader->header.sums[i];
    if (total->costs[i] == sum || total->is_unchecked)
      continue;
    StringId event = reader->profile->events.items[reader->events.columns.items[i]].name;
    profile_warn(reader->profile,
                 "the file's %s: line gives %s %s, but its costs add up to %s; totals here are the "
                 "sums of the costs",
                 key, decimal_plain(total->costs[i], reader->decimals).text,
                 profile_string(reader->profile, event).data,
                 decimal_plain(sum, reader->decimals).text);
    total->is_unchecked = true;
  }
  total->count = 0;
  total->is_given = false;
}

void header_close_part(Reader *reader) {
  Header *header = &reader->header;
  if (!header->is_open)
    return;
  if (!header->has_body && !reader->notes.are_active)
    header->thread = find_thread(reader);
  header->summary.is_unchecked |= input_options(reader->input)->ignores_summaries;
  compare_total(reader, &header->summary, "summary");
  compare_total(reader, &header->totals, "totals");
  memset(header->sums, 0, reader->events.columns.count * sizeof *header->sums);
  header->description.count = 0;
  header->is_open = header->has_body = header->has_last_line = false;
}

void header_start_file(Reader *reader) {
  Header *header = &reader->header;
  header->part = (Part){0};
  header->thread_number = 0;
  header->positions[0] = POSITION_LINE;
  header->position_count = 1;
  header->creator = STRING_EMPTY;
  header->has_version = header->has_description = false;
  reader->body = (Body){0};
}

// Most writers end with nothing special, so only these can be seen to stop early.
bool header_lacks_last_line(const Reader *reader) {
  const Header *header = &reader->header;
  Str creator = profile_string(reader->profile, header->creator);
  if (str_starts_with(creator, STR("callgrind-")) || str_starts_with(creator, STR("quern")))
    return !header->totals.is_given;
  // Cachegrind's header has only desc:, cmd: and events: lines.
  bool is_cachegrind = header->has_description && header->part.command && !header->part.dump &&
                       !header->part.process_id && !header->has_version && !creator.size &&
                       !reader->profile->calls.count;
  if (is_cachegrind || str_starts_with(creator, STR("xdebug")))
    return !header->summary.is_given && !header->totals.is_given;
  return false;
}

static bool read_version(Reader *reader, Cursor at, Error *error) {
  uint64_t major;
  if (!scan_number(&at, &major))
    return scan_fail(at, "a version number", error);
  reader->header.has_version = true;
  return major <= NEWEST_VERSION ||
         error_set(error, "version %" PRIu64 " of the Callgrind format is unknown", major);
}

// Some writers put text such as "(unknown)" here. Nothing depends on it, so that gives 0.
static uint32_t read_id(Cursor at) {
  uint64_t id;
  return scan_number(&at, &id) && id <= UINT32_MAX ? (uint32_t)id : 0;
}

static void add_description(Header *header, Str line) {
  header->has_description = true;
  if (header->description.count + line.size >= INPUT_LINE_LIMIT)
    return;
  if (header->description.count)
    VEC_PUSH(&header->description, '\n');
  for (size_t i = 0; i < line.size; i++)
    VEC_PUSH(&header->description, line.data[i]);
}

static bool read_positions(Header *header, Cursor at, Error *error) {
  const Str names[] = {[POSITION_ADDRESS] = STR("instr"),
                       [POSITION_BLOCK] = STR("bb"),
                       [POSITION_LINE] = STR("line")};
  size_t count = 0;
  for (Str word; (word = scan_word(&at, "")).size;) {
    PositionKind kind = 0;
    while (kind < POSITION_KIND_COUNT && !str_equal(word, names[kind]))
      kind++;
    if (kind == POSITION_KIND_COUNT || count == POSITION_KIND_COUNT)
      return scan_fail(word.data, "positions out of instr, bb and line", error);
    header->positions[count++] = kind;
  }
  header->position_count = count;
  return count || scan_fail(at, "positions out of instr, bb and line", error);
}

static bool read_total(Reader *reader, StatedTotal *total, Cursor at, Error *error) {
  Header *header = &reader->header;
  total->count = 0;
  if (!odd_costs_scan(reader, at, total->costs, PROFILE_EVENT_LIMIT, &total->count, error))
    return false;
  total->is_given = header->is_open = true;
  header->has_last_line |= total == &header->totals || header->has_body;
  return true;
}

static bool is_one_of(Str key, const Str *keys, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (str_equal(key, keys[i]))
      return true;
  return false;
}

// Cachegrind, and Callgrind of old, write an argument with its line breaks. Gives the bytes up to
// the line that they put after the command, or 0 if any other line of the format comes first.
static size_t measure_rest_of_command(Str ahead) {
  static const char *const OTHERS[] = {
      "version:", "creator:", "pid:", "cmd:", "thread:", "desc:",  "positions:",
      "event:",   "summary:", "ob=",  "fl=",  "fn=",     NOTE_MARK};
  Str rest = ahead;
  for (Str line; str_next_line(&rest, &line);) {
    size_t size = (size_t)(line.data - ahead.data);
    line = str_trim(line);
    if (str_starts_with(line, STR("events:")) || str_starts_with(line, STR("part:")))
      return size;
    for (size_t i = 0; i < COUNT_OF(OTHERS); i++)
      if (str_starts_with(line, str_from(OTHERS[i])))
        return 0;
  }
  return 0;
}

static void read_command(Reader *reader, Str first_line) {
  Input *input = reader->input;
  g_autoptr(GString) command = g_string_new_len(first_line.data, (gssize)first_line.size);
  uint64_t end = input_offset(input);
  if (!reader->events.columns.count)
    end += measure_rest_of_command(input_peek(input, LONGEST_COMMAND));
  for (Str line; input_offset(input) < end && input_next_line(input, &line);) {
    line = str_trim(line);
    if (line.size && line.data[0] != '#')
      g_string_append_printf(command, " %.*s", STR_ARGS(line));
  }
  reader->header.part.command = profile_intern(reader->profile, (Str){command->str, command->len});
}

// No line marks where a part starts: it is at the first header line after a body.
static void find_part_boundary(Reader *reader, Str key) {
  const Str file_keys[] = {STR("version"), STR("creator")};
  const Str part_keys[] = {STR("pid"),    STR("cmd"),       STR("part"),
                           STR("thread"), STR("positions"), STR("events")};
  Header *header = &reader->header;
  bool starts_file = is_one_of(key, file_keys, COUNT_OF(file_keys));
  bool starts_part = starts_file || is_one_of(key, part_keys, COUNT_OF(part_keys));
  if (header->has_last_line ? starts_part || str_equal(key, STR("desc"))
                            : starts_part && header->has_body) {
    header_close_part(reader);
    notes_stop(reader);
    if (starts_file)
      header_start_file(reader);
  }
  header->is_open |= starts_part;
}

bool header_read_line(Reader *reader, Str key, Cursor value, Error *error) {
  Header *header = &reader->header;
  Profile *profile = reader->profile;
  find_part_boundary(reader, key);
  scan_blanks(&value);
  if (str_equal(key, STR("version")))
    return read_version(reader, value, error);
  if (str_equal(key, STR("positions")))
    return read_positions(header, value, error);
  if (str_equal(key, STR("events")))
    return event_list_read_columns(&reader->events, value, error);
  if (str_equal(key, STR("event")))
    return event_list_read_note(&reader->events, value, error);
  if (str_equal(key, STR("summary")))
    return read_total(reader, &header->summary, value, error);
  if (str_equal(key, STR("totals")) || str_equal(key, STR("total"))) // The latter is php-memprof's.
    return read_total(reader, &header->totals, value, error);

  if (str_equal(key, STR("creator"))) {
    header->creator = profile_intern(profile, scan_rest(&value));
    profile->creator = profile->creator ? profile->creator : header->creator;
  } else if (str_equal(key, STR("cmd"))) {
    read_command(reader, scan_rest(&value));
  } else if (str_equal(key, STR("pid"))) {
    header->part.process_id = read_id(value);
  } else if (str_equal(key, STR("part"))) {
    header->part.dump = read_id(value);
  } else if (str_equal(key, STR("thread"))) {
    header->thread_number = read_id(value);
  } else if (str_equal(key, STR("desc"))) {
    add_description(header, scan_rest(&value));
  } else if (header->has_body && !header->has_last_line) {
    // Writers add header lines of their own, but among costs this is damage.
    return scan_fail(key.data, "costs, a name, a call or a jump", error);
  }
  return true;
}
