#include "formats/input.h"

#include "base/memory.h"
#include "base/vec.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_SIZE = 128 * 1024, PROGRESS_STEP = 4 << 20, BYTE_ORDER_MARK_SIZE = 3 };

typedef VEC(char) Bytes;

struct Input {
  const char *name;
  int descriptor;
  ReadProgress progress;
  uint64_t file_size, file_offset, reported_offset;

  bool is_utf16;
  iconv_t from_utf16;
  Bytes undecoded;

  Bytes buffer; // Always has room for a NUL after its last byte.
  size_t next;  // The first byte of `buffer` that is not consumed.
  uint64_t buffer_offset;
  uint64_t line_number;
  bool line_is_unfinished;
  bool has_ended;
  Error failure; // Empty until there is one.
};

static bool stop(Input *input, const char *cause) {
  input->has_ended = true;
  return error_set(&input->failure, "cannot read %s: %s", input->name, cause);
}

static bool check_size(Input *input, uint64_t size) {
  return size <= INPUT_SIZE_LIMIT || stop(input, "it is larger than the limit of 64 GiB");
}

static bool read_file(Input *input, Bytes *bytes) {
  VEC_RESERVE(bytes, bytes->count + READ_SIZE + 1);
  ssize_t size =
      TEMP_FAILURE_RETRY(read(input->descriptor, bytes->items + bytes->count, READ_SIZE));
  if (size < 0)
    return stop(input, strerror(errno));
  bytes->count += (size_t)size;
  input->file_offset += (size_t)size;
  input->has_ended = size == 0;
  if (input->progress.report && input->file_offset - input->reported_offset >= PROGRESS_STEP) {
    input->reported_offset = input->file_offset;
    input->progress.report(input->progress.context, input->file_offset, input->file_size);
  }
  return size > 0 && check_size(input, input->file_offset);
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
    return read_file(input, &input->undecoded) && decode_utf16(input);
  return read_file(input, &input->buffer);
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

Input *input_open(const char *path, const ReadProgress *progress, Error *error) {
  bool is_standard_input = strcmp(path, "-") == 0;
  Input *input = memory_new(1, sizeof *input);
  input->name = is_standard_input ? "standard input" : path;
  input->progress = progress ? *progress : (ReadProgress){0};
  VEC_RESERVE(&input->buffer, 1);
  input->descriptor = is_standard_input ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                        : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
  struct stat file;
  if (input->descriptor < 0 || fstat(input->descriptor, &file) != 0)
    stop(input, strerror(errno));
  else if (S_ISREG(file.st_mode) && check_size(input, (uint64_t)file.st_size))
    input->file_size = (uint64_t)file.st_size;
  honour_byte_order_mark(input);
  if (input_check(input, error))
    return input;
  input_close(input);
  return NULL;
}

void input_close(Input *input) {
  if (input->descriptor >= 0)
    close(input->descriptor);
  if (input->is_utf16)
    iconv_close(input->from_utf16);
  VEC_FREE(&input->undecoded);
  VEC_FREE(&input->buffer);
  free(input);
}

const char *input_name(const Input *input) {
  return input->name;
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

bool input_next_line(Input *input, Str *line) {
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
  start[size] = '\0';
  *line = (Str){start, size};
  return true;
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
  return error_set(error, "%s: line %" PRIu64 ": %s", input->name, input->line_number, cause.data);
}

bool input_check(const Input *input, Error *error) {
  return !input->failure.message[0] || error_set(error, "%s", input->failure.message);
}
