#include "formats/sleepy/read.h"

#include "base/memory.h"
#include "base/str_ends.h"
#include "formats/scaled.h"
#include "formats/sleepy/symbols.h"
#include "formats/zip.h"

#include <glib.h>
#include <string.h>

enum { NS_DECIMALS = 9, LONGEST_NUMBER = 40 };

typedef struct {
  SleepySymbols symbols;
  EventId event;
  PartId part;
  VEC(LocationId) frames; // Innermost first.
} Capture;

typedef bool MemberReader(Capture *capture, Input *input, Error *error);

bool sleepy_recognize(Str head) {
  static const char *const MEMBERS[] = {"Stats.txt",    "Symbols.txt",  "Callstacks.txt",
                                        "IPCounts.txt", "minidump.dmp", "Threads.txt"};
  for (size_t i = 0; zip_recognize(head) && i < COUNT_OF(MEMBERS); i++)
    if (memmem(head.data, head.size, MEMBERS[i], strlen(MEMBERS[i])))
      return true;
  return false;
}

static bool read_stats(Capture *capture, Input *input, Error *error) {
  (void)error;
  for (Str line; sleepy_next_line(input, &line);)
    if (str_take_prefix(&line, STR("Filename: ")))
      stack_rows_part(capture->symbols.rows, 0, line);
  return true;
}

static bool read_symbols(Capture *capture, Input *input, Error *error) {
  return sleepy_read_symbols(&capture->symbols, input, error);
}

static bool find_thread(Capture *capture, Str id, Str name, ThreadId *thread, Error *error) {
  int64_t number;
  if (!scaled_parse(id, 0, &number) || number < 0 || number > UINT32_MAX)
    return error_set(error, "'%.*s' is not a thread's id", (int)MIN(id.size, LONGEST_NUMBER),
                     id.data);
  *thread = stack_rows_thread(capture->symbols.rows, capture->part, (uint64_t)number, name);
  capture->symbols.profile->threads.items[*thread].system_id = (uint32_t)number;
  return true;
}

// A line with an id, and a line with its name, which may be empty or a dash.
static bool read_threads(Capture *capture, Input *input, Error *error) {
  Error cause;
  for (Str line; sleepy_next_line(input, &line);) {
    AUTO_ARENA Arena arena = {0};
    Str id = str_copy(&arena, sleepy_next_word(&line)), name;
    if (!input_next_line(input, &name) || str_equal(name, STR("-")))
      name = STR("");
    ThreadId thread;
    if (!find_thread(capture, id, name, &thread, &cause))
      return input_fail(input, error, "%s", cause.message);
  }
  return true;
}

// Seconds have the decimal mark of the user's language.
static bool parse_seconds(Str text, int64_t *time_ns, Error *error) {
  g_autofree char *copy = g_strndup(text.data, MIN(text.size, LONGEST_NUMBER));
  return (text.size <= LONGEST_NUMBER &&
          scaled_parse(str_from(g_strdelimit(copy, ",", '.')), NS_DECIMALS, time_ns) &&
          *time_ns >= 0) ||
         error_set(error, "'%s' is not a number of seconds", copy);
}

static bool read_stack(Capture *capture, Str ids, StackPlace *place, Error *error) {
  capture->frames.count = 0;
  for (Str id; capture->frames.count <= STACK_DEPTH_LIMIT && (id = sleepy_next_word(&ids)).size;)
    VEC_PUSH(&capture->frames, sleepy_locate(&capture->symbols, id));
  *place = (StackPlace){0};
  for (size_t i = capture->frames.count; i--;)
    if (!stack_rows_enter(capture->symbols.rows, place, capture->frames.items[i], error))
      return false;
  return true;
}

static bool add_time(Capture *capture, ThreadId thread, StackPlace place, Str seconds,
                     Error *error) {
  StackRows *rows = capture->symbols.rows;
  int64_t time_ns = 0;
  return parse_seconds(seconds, &time_ns, error) &&
         stack_rows_add(rows, stack_rows_cost(rows, thread, place), capture->event, time_ns, error);
}

// "0.25 0x402d70 0x401000"
static bool read_plain_line(Capture *capture, Str line, Error *error) {
  Str seconds = sleepy_next_word(&line);
  StackPlace place;
  return read_stack(capture, line, &place, error) &&
         add_time(capture, stack_rows_only_thread(capture->symbols.rows), place, seconds, error);
}

// "4120 0.25 4124 1.5": each thread's time in the stack of the line before.
static bool read_thread_times(Capture *capture, Str line, StackPlace place, Error *error) {
  ThreadId thread = 0;
  for (Str id; (id = sleepy_next_word(&line)).size;)
    if (!find_thread(capture, id, STR(""), &thread, error) ||
        !add_time(capture, thread, place, sleepy_next_word(&line), error))
      return false;
  return true;
}

static bool starts_with_address(Str line) {
  return str_starts_with(line, STR("0x")) || str_equal(sleepy_next_word(&line), STR("0"));
}

static bool read_callstacks(Capture *capture, Input *input, Error *error) {
  bool has_threads = capture->symbols.profile->threads.count, is_first = true;
  StackPlace place = {0};
  Error cause;
  for (Str line; sleepy_next_line(input, &line); is_first = false) {
    has_threads |= is_first && str_starts_with(line, STR("0x"));
    bool is_stack = starts_with_address(line);
    if (!(!has_threads ? read_plain_line(capture, line, &cause)
          : is_stack   ? read_stack(capture, line, &place, &cause)
                       : read_thread_times(capture, line, place, &cause)))
      return input_fail(input, error, "%s", cause.message);
    if (!is_stack)
      place = (StackPlace){0}; // A stack without frames has a blank line.
  }
  return true;
}

static bool read_member(Capture *capture, Zip *zip, const char *name, MemberReader *read,
                        Error *error) {
  size_t member;
  if (!zip_find_member(zip, name, &member))
    return true;
  AUTO_INPUT Input *input = zip_open_member(zip, member, error);
  if (!input)
    return false;
  bool is_read = read(capture, input, error);
  return input_check(input, error) && is_read;
}

bool sleepy_read(Input *input, Profile *profile, Error *error) {
  AUTO_ZIP Zip *zip = zip_open(input, error);
  if (!zip)
    return false;
  size_t member;
  if (!zip_find_member(zip, "Callstacks.txt", &member) && !input_is_cut_short(input))
    return error_set(error, "%s: the archive has no Callstacks.txt, as Very Sleepy's do",
                     input_name(input));
  AUTO_STACK_ROWS StackRows *rows = stack_rows_new(profile);
  Capture capture = {.symbols = {.profile = profile, .rows = rows},
                     .part = stack_rows_part(rows, 0, STR(""))};
  strings_init(&capture.symbols.ids);
  profile->creator = profile_intern(profile, STR("Very Sleepy"));
  bool is_read = stack_rows_event(rows, STR("wall_ns"), STR("ns"), &capture.event, error) &&
                 read_member(&capture, zip, "Stats.txt", read_stats, error) &&
                 read_member(&capture, zip, "Symbols.txt", read_symbols, error) &&
                 read_member(&capture, zip, "Threads.txt", read_threads, error) &&
                 read_member(&capture, zip, "Callstacks.txt", read_callstacks, error);
  if (is_read)
    stack_rows_finish(rows);
  strings_free(&capture.symbols.ids);
  VEC_FREE(&capture.symbols.locations);
  VEC_FREE(&capture.frames);
  return is_read;
}
