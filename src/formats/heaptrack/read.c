#include "formats/heaptrack/read.h"

#include "base/radix.h"
#include "base/str_ends.h"
#include "base/time_units.h"
#include "formats/heap/ledger.h"
#include "formats/heap/suppressions.h"
#include "formats/heaptrack/fields.h"
#include "formats/heaptrack/traces.h"
#include "formats/input.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>

enum {
  VERSION_WITH_KINDS = 1, // Before, each allocation had its size, trace and address.
  VERSION_WITH_SIZED_STRINGS = 3,
  NEWEST_VERSION = 3,
  RELEASE_OF_VERSION_1 = 0x10200, // Which gave no version.
  LONGEST_COMMAND = 64 * 1024,
};

// The blocks of one size from one trace.
typedef struct {
  int64_t size, live_count;
  AccountId account;
} Kind;

typedef struct {
  Input *input;
  Profile *profile;
  Traces traces;
  HeapLedger *ledger;
  VEC(Kind) kinds;
  GHashTable *blocks; // In version 0: the live ones' Kinds, by address.
  uint64_t version, page_size;
  uint64_t last_allocated; // A kind, or an address.
  Suppressions suppressions;
  bool has_command, has_ended;
} Reader;

static bool is_line_of(Str line, const char *pattern) {
  g_autofree char *text = g_strndup(line.data, line.size);
  return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

bool heaptrack_recognize(Str head) {
  enum { LINES_TRIED = 2000 };
  Str line;
  for (size_t count = 0; count < LINES_TRIED && str_next_line(&head, &line); count++) {
    if (!str_trim(line).size || line.data[0] == '#')
      continue;
    if (line.data[0] == 'v')
      return is_line_of(line, "^v (10200|[0-9a-f]{1,8} [0-9a-f]{1,4})\\s*$");
    if (line.data[0] == 'i' || line.data[0] == 't') // Version 0 does not say what it is.
      return is_line_of(line, "^[it] [0-9a-f]{6,}( [0-9a-f]+)+\\s*$");
    if (!line.data[0] || !strchr("XxmsIAcR", line.data[0]) ||
        (line.size > 1 && line.data[1] != ' '))
      return false;
  }
  return false;
}

static bool read_version(Reader *reader, const char *at, Error *error) {
  uint64_t release;
  if (!fields_take(&at, &release))
    return error_set(error, "expected 'v RELEASE VERSION', in hexadecimal");
  if (!fields_take(&at, &reader->version))
    reader->version = release == RELEASE_OF_VERSION_1;
  if (reader->version > NEWEST_VERSION)
    return error_set(error,
                     "this is version %" PRIu64 " of heaptrack's format; quern reads up to %d",
                     reader->version, NEWEST_VERSION);
  Profile *profile = reader->profile;
  profile->creator = profile_intern(
      profile, str_format(&profile->arena, "heaptrack %u.%u.%u", (uint8_t)(release >> 2 * CHAR_BIT),
                          (uint8_t)(release >> CHAR_BIT), (uint8_t)release));
  return true;
}

static Str text_from(Str line, const char *at) {
  Str text = {at, (size_t)(line.data + line.size - at)};
  while (text.size && g_ascii_isspace(text.data[text.size - 1]))
    text.size--;
  return text.size ? (Str){text.data + 1, text.size - 1} : text;
}

static bool read_string(Reader *reader, Str line, Error *error) {
  const char *at = line.data + 1;
  uint64_t size;
  if (reader->version >= VERSION_WITH_SIZED_STRINGS && !fields_take(&at, &size))
    return error_set(error, "expected 's SIZE TEXT', with the size in hexadecimal");
  traces_add_string(&reader->traces, text_from(line, at));
  return true;
}

static bool take_kind(Reader *reader, const char **at, Kind *kind, Error *error) {
  uint64_t size, number;
  Trace trace;
  if (!fields_take(at, &size) || !fields_take(at, &number))
    return error_set(error, "expected an allocation's size and trace, in hexadecimal");
  if (size > INT64_MAX)
    return error_set(error, "an allocation's size overflows 63 bits");
  if (!traces_find(&reader->traces, number, &trace, error))
    return false;
  *kind =
      (Kind){(int64_t)size, 0, heap_ledger_account(reader->ledger, 0, trace.place, trace.own_site)};
  return true;
}

static bool read_kind(Reader *reader, const char *at, Error *error) {
  Kind kind;
  if (!take_kind(reader, &at, &kind, error))
    return false;
  VEC_PUSH(&reader->kinds, kind);
  return true;
}

// heaptrack's rule: a block is temporary if the last thing to happen was the allocation of one like
// it. As there, 0 stands both for "none" and for the first kind.
static void release(Reader *reader, const Kind *kind, uint64_t name) {
  heap_ledger_release(reader->ledger, kind->account, kind->size, name != reader->last_allocated);
  reader->last_allocated = 0;
}

static bool read_change(Reader *reader, bool allocates, const char *at, Error *error) {
  uint64_t number;
  if (!fields_take(&at, &number) || !fields_are_over(at))
    return error_set(error, "expected one hexadecimal number after '%c'", allocates ? '+' : '-');
  if (number >= reader->kinds.count)
    return error_set(error, "no earlier line defines allocation %" PRIx64, number);
  if (input_line_is_unfinished(reader->input) && number &&
      number * HEXADECIMAL < reader->kinds.count)
    return true; // It may have lost digits.
  Kind *kind = &reader->kinds.items[number];
  if (allocates) {
    kind->live_count++;
    reader->last_allocated = number;
    return heap_ledger_allocate(reader->ledger, kind->account, kind->size, error);
  }
  if (!kind->live_count)
    return input_skip_line(reader->input, "a block is freed that is not allocated");
  kind->live_count--;
  release(reader, kind, number);
  return true;
}

static bool read_old_change(Reader *reader, bool allocates, const char *at, Error *error) {
  Kind kind = {0};
  uint64_t address;
  if (allocates && !take_kind(reader, &at, &kind, error))
    return false;
  if (!fields_take(&at, &address))
    return error_set(error, "expected a block's address, in hexadecimal");
  gpointer key = GSIZE_TO_POINTER(address); // NOLINT(performance-no-int-to-ptr): only a key
  if (allocates) {
    g_hash_table_insert(reader->blocks, key, g_memdup2(&kind, sizeof kind));
    reader->last_allocated = address;
    return heap_ledger_allocate(reader->ledger, kind.account, kind.size, error);
  }
  const Kind *freed = g_hash_table_lookup(reader->blocks, key);
  if (freed) // Else it is from before heaptrack attached.
    release(reader, freed, address);
  g_hash_table_remove(reader->blocks, key);
  return true;
}

// Reads a number of `unit`s, and gives the product to the ledger.
static bool read_measure(Reader *reader, const char *at, uint64_t unit,
                         void (*set)(HeapLedger *, int64_t), Error *error) {
  uint64_t count;
  int64_t value;
  if (!fields_take(&at, &count) || __builtin_mul_overflow(count, unit, &value))
    return error_set(error, "a time or a resident size is not a hexadecimal number within range");
  set(reader->ledger, value);
  return true;
}

// Arguments are written with their line breaks, so the command goes on up to the "I" line.
static bool read_command(Reader *reader, Str line, Error *error) {
  if (reader->has_command)
    return error_set(error, "a second recording begins; give each as a file of its own");
  reader->has_command = true;
  Str first = text_from(line, line.data + 1);
  g_autoptr(GString) command = g_string_new_len(first.data, (gssize)first.size);
  Str ahead = input_peek(reader->input, LONGEST_COMMAND), rest = ahead;
  for (Str more; str_next_line(&rest, &more);)
    if (str_starts_with(more, STR("I ")) && is_line_of(more, "^I [0-9a-f]+ [0-9a-f]+\\s*$")) {
      uint64_t end = input_offset(reader->input) + (uint64_t)(more.data - ahead.data);
      while (input_offset(reader->input) < end && input_next_line(reader->input, &more))
        if (more.size)
          g_string_append_printf(command, " %s", more.data);
      break;
    }
  reader->profile->parts.items->command =
      profile_intern(reader->profile, (Str){command->str, command->len});
  return true;
}

static bool read_suppression(Reader *reader, Str line) {
  Str text = text_from(line, line.data + MAX(1, strspn(line.data + 1, " \t")));
  if (!str_take_prefix(&text, STR(SUPPRESSION_MARK)) || !text.size)
    return true;
  if (reader->suppressions.count == SUPPRESSION_LIMIT)
    return input_skip_line(reader->input, "more suppressions than the limit of 1,000");
  VEC_PUSH(&reader->suppressions, str_copy(&reader->profile->arena, text));
  return true;
}

static bool refuse_raw(Error *error) {
  return error_set(error, "this is a raw heaptrack file, which has no names yet. Where the program "
                          "was recorded, run: zstd -dcf FILE | "
                          "/usr/lib/heaptrack/libexec/heaptrack_interpret | zstd >NEW.zst");
}

static bool read_record(Reader *reader, Str line, Error *error) {
  const char *at = line.data + 1;
  char letter = line.data[0];
  if (letter == '#') {
    reader->has_ended |= str_starts_with(line, STR("# ips:"));
    return true;
  }
  switch (line.size > 1 && *at != ' ' ? '\0' : letter) {
  case '+':
  case '-':
    return (reader->version >= VERSION_WITH_KINDS ? read_change : read_old_change)(
        reader, letter == '+', at, error);
  case 'a':
    return read_kind(reader, at, error);
  case 't':
    return traces_read_trace(&reader->traces, at, error);
  case 'i':
    return traces_read_instruction(&reader->traces, at, error);
  case 's':
    return read_string(reader, line, error);
  case 'c':
    return read_measure(reader, at, NS_PER_MS, heap_ledger_set_time, error);
  case 'R':
    return read_measure(reader, at, reader->page_size, heap_ledger_set_resident, error);
  case 'I':
    return fields_take(&at, &reader->page_size) ||
           error_set(error, "expected 'I PAGE_SIZE PAGES', in hexadecimal");
  case 'v':
    return read_version(reader, at, error);
  case 'X':
    return read_command(reader, line, error);
  case 'S':
    return read_suppression(reader, line);
  case 'A':
    profile_warn(reader->profile,
                 "%s: heaptrack attached to a running program, so earlier blocks are missing, and "
                 "leaked_bytes is whatever was still live when it left",
                 input_name(reader->input));
    return true;
  case 'x':
  case 'm':
    return refuse_raw(error);
  default:
    return strspn(line.data, " \t") == line.size ||
           error_set(error, "the line does not begin with one of heaptrack's letters and a space");
  }
}

static bool read_all(Reader *reader, Error *error) {
  Profile *profile = reader->profile;
  profile->creator = profile_intern(profile, STR("heaptrack"));
  for (Str line; input_next_line(reader->input, &line);)
    if (line.size && !read_record(reader, line, error) &&
        (reader->has_ended || !input_line_is_unfinished(reader->input)))
      return false;
  if (!reader->has_ended) {
    input_note_cut_short(reader->input);
    profile->parts.items->flags |= PART_IS_CUT_SHORT;
  }
  if (!heap_ledger_finish(reader->ledger, error))
    return false;
  suppressions_apply(profile, reader->suppressions.items, reader->suppressions.count);
  return true;
}

bool heaptrack_read(Input *input, Profile *profile, Error *error) {
  AUTO_STACK_ROWS StackRows *rows = stack_rows_new(profile);
  stack_rows_only_thread(rows);
  g_autoptr(GHashTable) blocks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  Reader reader = {input, profile, .traces = {.frames = {profile, .rows = rows}},
                   .ledger = heap_ledger_new(profile, rows, false), .blocks = blocks};
  bool is_read = read_all(&reader, error) || input_fail(input, error, "%s", error->message);
  traces_free(&reader.traces);
  heap_ledger_free(reader.ledger);
  VEC_FREE(&reader.kinds);
  VEC_FREE(&reader.suppressions);
  return is_read;
}
