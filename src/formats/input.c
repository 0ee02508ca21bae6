#include "formats/input.h"

#include "base/memory.h"
#include "base/vec.h"
#include "formats/input_source.h"
#include "formats/nameless_file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <iconv.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { READ_SIZE = 128 * 1024, BYTE_ORDER_MARK_SIZE = 3, NESTING_LIMIT = 8 };
enum { DAMAGE_SEARCH_SIZE = 64 << 20 };

typedef VEC(char) Bytes;

typedef struct {
  const char *cause;
  uint64_t count, first_line;
} SkippedLines;

struct Input {
  InputOrigin origin;
  InputSource source;
  uint64_t source_offset;
  Str spooled; // The mapping of input_whole()'s temporary file.

  bool is_utf16;
  iconv_t from_utf16;
  Bytes undecoded;

  Bytes buffer; // Always has room for a NUL after its last byte.
  size_t next;  // The first byte of `buffer` that is not consumed.
  uint64_t buffer_offset;
  uint64_t line_number;
  bool line_is_unfinished;
  bool has_ended, is_cut_short;
  VEC(SkippedLines) skipped;
  bool is_compressed;
  Error cause;   // Why the source has failed.
  Error failure; // For the user. Both are empty until there is one.
};

static bool stop(Input *input, const char *cause) {
  input->has_ended = true;
  error_set(&input->cause, "%s", cause);
  return error_set(&input->failure, "cannot read %s: %s", input->origin.name, cause);
}

static bool read_source(Input *input, Bytes *bytes) {
  VEC_RESERVE(bytes, bytes->count + READ_SIZE + 1);
  size_t size = READ_SIZE;
  Error cause;
  SourceState state =
      input->source.read(input->source.context, bytes->items + bytes->count, &size, &cause);
  if (state == SOURCE_HAS_FAILED)
    return stop(input, cause.message);
  bytes->count += size;
  input->source_offset += size;
  input->has_ended = state != SOURCE_HAS_MORE;
  input->is_cut_short |= state == SOURCE_IS_CUT_SHORT;
  if (input->source_offset > INPUT_SIZE_LIMIT)
    return stop(input, INPUT_TOO_LARGE);
  return size || !input->has_ended;
}

static bool decode_utf16(Input *input) {
  char *from = input->undecoded.items;
  size_t room = input->undecoded.count * 2;
  VEC_RESERVE(&input->buffer, input->buffer.count + room + 1);
  char *to = input->buffer.items + input->buffer.count;
  if (iconv(input->from_utf16, &from, &input->undecoded.count, &to, &room) == (size_t)-1 &&
      errno != EINVAL) // The rest of the character comes with the next read.
    return stop(input, "it starts as UTF-16 but does not go on so");
  memmove(input->undecoded.items, from, input->undecoded.count);
  input->buffer.count = (size_t)(to - input->buffer.items);
  return true;
}

// Drops what is consumed and appends more. Returns false at the end.
static bool fill(Input *input) {
  if (input->has_ended)
    return false;
  if (input->next) {
    input->buffer.count -= input->next;
    memmove(input->buffer.items, input->buffer.items + input->next, input->buffer.count);
    input->buffer_offset += input->next;
    input->next = 0;
  }
  if (input->is_utf16)
    return read_source(input, &input->undecoded) && decode_utf16(input);
  return read_source(input, &input->buffer);
}

static void honour_byte_order_mark(Input *input) {
  Str start = input_peek(input, BYTE_ORDER_MARK_SIZE);
  if (str_equal(start, STR("\xef\xbb\xbf"))) {
    input->next = start.size;
  } else if (str_starts_with(start, STR("\xff\xfe")) || str_starts_with(start, STR("\xfe\xff"))) {
    input->from_utf16 = iconv_open("UTF-8", "UTF-16");
    input->is_utf16 = (intptr_t)input->from_utf16 != -1;
    if (!input->is_utf16) {
      stop(input, "this system cannot decode UTF-16; save the file as UTF-8");
      return;
    }
    input->undecoded = input->buffer;
    input->buffer = (Bytes){0};
    decode_utf16(input);
  }
}

static Input *input_new(InputSource source, InputOrigin origin) {
  Input *input = memory_new(1, sizeof *input);
  input->source = source;
  input->origin = origin;
  VEC_RESERVE(&input->buffer, 1);
  return input;
}

Input *input_open_source(InputSource source, InputOrigin origin, Error *error) {
  Input *input = input_new(source, origin);
  for (int depth = 1; input_decompress(input, &source); depth++) {
    input = input_new(source, origin);
    input->is_compressed = true;
    if (depth > NESTING_LIMIT)
      stop(input, "it is compressed more often than the limit of 8 times");
  }
  honour_byte_order_mark(input);
  if (input_check(input, error))
    return input;
  input_close(input);
  return NULL;
}

void input_close(Input *input) {
  if (!input)
    return;
  input->source.close(input->source.context);
  if (input->spooled.size)
    munmap((void *)input->spooled.data, input->spooled.size);
  if (input->is_utf16)
    iconv_close(input->from_utf16);
  VEC_FREE(&input->undecoded);
  VEC_FREE(&input->buffer);
  VEC_FREE(&input->skipped);
  free(input);
}

void input_close_pointed(Input **input) {
  input_close(*input);
}

const char *input_name(const Input *input) {
  return input->origin.name;
}

const char *input_path(const Input *input) {
  return input->origin.path;
}

const ReadOptions *input_options(const Input *input) {
  return &input->origin.options;
}

uint64_t input_offset(const Input *input) {
  return input->buffer_offset + input->next;
}

static size_t available(const Input *input) {
  return input->buffer.count - input->next;
}

Str input_peek(Input *input, size_t size) {
  while (available(input) < size && fill(input))
    continue;
  return (Str){input->buffer.items + input->next,
               available(input) < size ? available(input) : size};
}

Str input_take(Input *input, size_t size) {
  Str bytes = input_peek(input, size);
  input->next += bytes.size;
  return bytes;
}

Str input_peek_some(Input *input, size_t size) {
  input_peek(input, 1);
  return input_peek(input, MIN(size, available(input)));
}

static Str take_some(Input *input, size_t size) {
  return input_take(input, input_peek_some(input, size).size);
}

bool input_skip(Input *input, uint64_t size) {
  for (Str bytes; size && (bytes = take_some(input, size)).size;)
    size -= bytes.size;
  return !size;
}

static bool spool(Input *input, FILE *file) {
  size_t size = 0;
  for (Str bytes; (bytes = take_some(input, SIZE_MAX)).size; size += bytes.size)
    if (fwrite(bytes.data, 1, bytes.size, file) != bytes.size)
      return false;
  if (!size || fflush(file) != 0)
    return !size;
  void *mapping = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fileno(file), 0);
  if (mapping != MAP_FAILED)
    input->spooled = (Str){mapping, size};
  return mapping != MAP_FAILED;
}

bool input_whole(Input *input, Str *bytes, Error *error) {
  if (!input_offset(input) && !input->is_utf16 && input->source.map &&
      input->source.map(input->source.context, bytes)) {
    input->has_ended = true;
    input->next = input->buffer.count = 0;
    input->buffer_offset = input->source_offset = bytes->size;
    return true;
  }
  FILE *file = nameless_file_open();
  if (!file || !spool(input, file))
    error_set(&input->failure, "cannot copy %s to a temporary file in %s: %s; set TMPDIR",
              input->origin.name, g_get_tmp_dir(), strerror(errno));
  if (file)
    fclose(file);
  *bytes = input->spooled.size ? input->spooled : STR("");
  return input_check(input, error);
}

void input_release(const Input *input, Str part) {
  if (!input->spooled.size && !input->origin.path)
    return; // It may be plain memory, which would lose its content.
  size_t into_page = (uintptr_t)part.data % (size_t)getpagesize();
  madvise((void *)(part.data - into_page), into_page + part.size, MADV_DONTNEED);
}

// The size of the next line, up to its LF, the end of the input or just past the limit.
static size_t measure_line(Input *input) {
  for (size_t searched = 0;;) {
    const char *start = input->buffer.items + input->next;
    const char *newline = memchr(start + searched, '\n', available(input) - searched);
    if (newline)
      return (size_t)(newline - start);
    searched = available(input);
    if (searched > INPUT_LINE_LIMIT + 1 || !fill(input))
      return searched;
  }
}

// Leaves the last of a long run of empty lines, so that a file of nothing else is no slower than
// its decompression.
static void skip_empty_lines(Input *input) {
  const Str run = STR("\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n");
  for (; available(input) >= run.size &&
         memcmp(input->buffer.items + input->next, run.data, run.size) == 0;
       input->next += run.size - 1)
    input->line_number += run.size - 1;
}

bool input_next_line(Input *input, Str *line) {
  skip_empty_lines(input);
  size_t size = measure_line(input);
  if (!available(input) || input->failure.message[0])
    return false;
  char *start = input->buffer.items + input->next;
  input->line_number++;
  input->line_is_unfinished = size == available(input);
  input->next += size + !input->line_is_unfinished;
  while (size && start[size - 1] == '\r')
    size--;
  if (size > INPUT_LINE_LIMIT) {
    input->has_ended = true;
    return input_fail(input, &input->failure, "the line is longer than the limit of 16 MiB");
  }
  if (input->line_is_unfinished && memchr(start, '\r', size))
    return input_fail(input, &input->failure,
                      "lines end in CR alone; save the file with LF or CRLF");
  if (input->line_is_unfinished && input->is_cut_short)
    return false; // It may make sense, but with half of a number.
  start[size] = '\0';
  *line = (Str){start, size};
  return true;
}

const char *input_at_hand(Input *input) {
  input->buffer.items[input->buffer.count] = '\0';
  return input->buffer.items + input->next;
}

void input_take_lines(Input *input, size_t size, uint64_t line_count) {
  input->next += size;
  input->line_number += line_count;
}

uint64_t input_line_number(const Input *input) {
  return input->line_number;
}

bool input_line_is_unfinished(const Input *input) {
  return input->line_is_unfinished;
}

bool input_fail(const Input *input, Error *error, const char *format, ...) {
  AUTO_ARENA Arena arena = {0};
  va_list arguments;
  va_start(arguments, format);
  Str cause = str_format_list(&arena, format, arguments);
  va_end(arguments);
  return error_set(error, "%s: line %" PRIu64 ": %s", input->origin.name, input->line_number,
                   cause.data);
}

bool input_fail_at(const Input *input, uint64_t offset, Error *error, const char *format, ...) {
  AUTO_ARENA Arena arena = {0};
  va_list arguments;
  va_start(arguments, format);
  Str cause = str_format_list(&arena, format, arguments);
  va_end(arguments);
  return error_set(error, "%s: byte %" PRIu64 ": %s", input->origin.name, offset, cause.data);
}

bool input_skip_line(Input *input, const char *cause) {
  VEC_EACH (lines, &input->skipped) {
    if (strcmp(lines->cause, cause) == 0) {
      lines->count++;
      return true;
    }
  }
  VEC_PUSH(&input->skipped, (SkippedLines){cause, 1, input->line_number});
  return true;
}

void input_note_cut_short(Input *input) {
  input->is_cut_short = true;
}

void input_add_warnings(const Input *input, Profile *profile) {
  VEC_EACH (lines, &input->skipped) {
    if (lines->count == 1)
      profile_warn(profile, "skipped line %" PRIu64 ": %s", lines->first_line, lines->cause);
    else
      profile_warn(profile, "skipped %" PRIu64 " lines, first line %" PRIu64 ": %s", lines->count,
                   lines->first_line, lines->cause);
  }
  if (input->is_cut_short)
    profile_warn(profile, "the file is cut short at %s %" PRIu64 ", so costs may be missing",
                 input->line_number ? "line" : "byte",
                 input->line_number ? input->line_number : input->source_offset);
}

bool input_is_cut_short(const Input *input) {
  return input->is_cut_short;
}

void input_verify(Input *input, bool is_understood) {
  if (input->is_compressed)
    input_skip(input, is_understood ? UINT64_MAX : DAMAGE_SEARCH_SIZE);
}

bool input_check_cause(const Input *input, Error *cause) {
  return !input->cause.message[0] || error_set(cause, "%s", input->cause.message);
}

bool input_check(const Input *input, Error *error) {
  return !input->failure.message[0] || error_set(error, "%s", input->failure.message);
}
