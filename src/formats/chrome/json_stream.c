#include "formats/chrome/json_stream.h"

#include "base/memory.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>
#include <yajl/yajl_parse.h>

enum { CHUNK_SIZE = 256 << 10, LONGEST_WORD = sizeof "-Infinity" };

#define TOO_LONG "a string or number is longer than the limit of 16 MiB"

typedef struct {
  const JsonVisitor *visitor;
  void *context;
  Error *error;
  yajl_handle parser;
  bool is_array[JSON_DEPTH_LIMIT];
  size_t depth;
  size_t bytes_since_token;
  uint64_t line, offset; // Of the first byte that is not parsed yet.
  bool awaits_value;     // The last token was a key.
  bool is_resuming, has_opened;
} Stream;

static Stream *note_token(void *context) {
  Stream *stream = context;
  stream->bytes_since_token = 0;
  stream->awaits_value = false;
  return stream;
}

static int on_open(Stream *stream, bool is_array) {
  if (stream->is_resuming)
    return true;
  if (stream->depth == JSON_DEPTH_LIMIT)
    return error_set(stream->error, "JSON is nested deeper than the limit of %d", JSON_DEPTH_LIMIT);
  stream->has_opened = true;
  stream->is_array[stream->depth++] = is_array;
  stream->visitor->open(stream->context, is_array);
  return true;
}

static int on_object(void *context) {
  return on_open(note_token(context), false);
}

static int on_array(void *context) {
  return on_open(note_token(context), true);
}

static int on_close(void *context) {
  Stream *stream = note_token(context);
  stream->depth--;
  return stream->visitor->close(stream->context);
}

static int on_key(void *context, const unsigned char *text, size_t size) {
  Stream *stream = note_token(context);
  stream->awaits_value = true;
  if (!stream->is_resuming)
    stream->visitor->key(stream->context, (Str){(const char *)text, size});
  return true;
}

static int on_number(void *context, const char *text, size_t size) {
  Stream *stream = note_token(context);
  if (size > INPUT_LINE_LIMIT)
    return error_set(stream->error, TOO_LONG);
  stream->visitor->value(stream->context, (Str){text, size});
  return true;
}

static int on_string(void *context, const unsigned char *text, size_t size) {
  return on_number(context, (const char *)text, size);
}

static int on_null(void *context) {
  note_token(context);
  return true;
}

static int on_boolean(void *context, int value) {
  (void)value;
  return on_null(context);
}

static const yajl_callbacks CALLBACKS = {
    .yajl_null = on_null,
    .yajl_boolean = on_boolean,
    .yajl_number = on_number,
    .yajl_string = on_string,
    .yajl_start_map = on_object,
    .yajl_map_key = on_key,
    .yajl_end_map = on_close,
    .yajl_start_array = on_array,
    .yajl_end_array = on_close,
};

static yajl_status parse(Stream *stream, Str text) {
  return yajl_parse(stream->parser, (const unsigned char *)text.data, text.size);
}

// yajl stops for good at an error, so a new parser is led into the brackets that are open.
static void start_parser(Stream *stream, bool follows_value) {
  if (stream->parser)
    yajl_free(stream->parser);
  stream->parser = yajl_alloc(&CALLBACKS, NULL, stream);
  if (!stream->parser)
    memory_exhausted();
  yajl_config(stream->parser, yajl_dont_validate_strings, 1);
  stream->is_resuming = true;
  for (size_t level = 0; level < stream->depth; level++) {
    parse(stream, stream->is_array[level] ? STR("[") : STR("{"));
    if (!stream->is_array[level] && (follows_value || level + 1 < stream->depth))
      parse(stream, STR("\"\":"));
  }
  if (follows_value)
    parse(stream, STR("null"));
  stream->is_resuming = false;
}

static void advance(Stream *stream, Str *chunk, size_t size) {
  const char *end = chunk->data + size;
  for (const char *at = chunk->data; (at = memchr(at, '\n', (size_t)(end - at))); at++)
    stream->line++;
  stream->offset += size;
  *chunk = (Str){end, chunk->size - size};
}

// "parse error: unallowed token at this point in JSON text\n"
static void describe_fault(Stream *stream) {
  unsigned char *message = yajl_get_error(stream->parser, false, NULL, 0);
  if (!message)
    memory_exhausted();
  error_set(stream->error, "invalid JSON: %s", g_strchomp((char *)message));
  yajl_free_error(stream->parser, message);
}

// `rest` begins with the last byte that the parser took.
static bool follows_comma(const Stream *stream, Str rest) {
  return rest.size && stream->depth && !stream->awaits_value &&
         *rest.data == (stream->is_array[stream->depth - 1] ? ']' : '}') &&
         strstr(stream->error->message, "parse error");
}

// JSON has no such numbers, but Python writes NaN and Infinity, and C's printf nan and inf.
static size_t measure_non_number(const Stream *stream, Str rest) {
  static const char *const WORDS[] = {"NaN", "Infinity", "nan", "inf"};
  if (!stream->depth || !(stream->awaits_value || stream->is_array[stream->depth - 1]))
    return 0;
  size_t sign = str_starts_with(rest, STR("-"));
  for (size_t i = 0; i < COUNT_OF(WORDS); i++)
    if (str_starts_with((Str){rest.data + sign, rest.size - sign}, str_from(WORDS[i])))
      return sign + strlen(WORDS[i]);
  return 0;
}

// An editor ends the last line of a file that was cut within a string.
static bool is_last_newline(Input *input, Str rest) {
  for (size_t i = 1; i < rest.size; i++)
    if (rest.data[i] != '\r' && rest.data[i] != '\n')
      return false;
  return rest.size > 1 && !input_peek(input, 1).size;
}

static bool parse_chunk(Stream *stream, Input *input, Str chunk) {
  stream->bytes_since_token += chunk.size;
  for (yajl_status status; (status = parse(stream, chunk)) != yajl_status_ok;) {
    size_t taken = MIN(yajl_get_bytes_consumed(stream->parser), chunk.size);
    advance(stream, &chunk, taken ? taken - 1 : 0);
    if (status != yajl_status_error)
      return false;
    describe_fault(stream);
    size_t word_size = measure_non_number(stream, chunk);
    if (!word_size && !follows_comma(stream, chunk))
      return strstr(stream->error->message, "inside string") && is_last_newline(input, chunk);
    advance(stream, &chunk, word_size);
    start_parser(stream, word_size > 0);
  }
  advance(stream, &chunk, chunk.size);
  return stream->bytes_since_token <= INPUT_LINE_LIMIT + CHUNK_SIZE ||
         error_set(stream->error, TOO_LONG);
}

// The chunk goes on to the end of a short word, so that measure_non_number() sees it whole.
static Str take_chunk(Input *input, size_t size) {
  Str ahead = input_peek(input, size + LONGEST_WORD);
  while (size < ahead.size && g_ascii_isalpha(ahead.data[size]))
    size++;
  return input_take(input, size);
}

bool json_stream_read(Input *input, const JsonVisitor *visitor, void *context, bool *is_whole,
                      Error *error) {
  Stream stream = {.visitor = visitor, .context = context, .error = error, .line = 1};
  start_parser(&stream, false);
  bool is_read = true;
  // yajl scans an unfinished token anew with each chunk, so chunks grow with it.
  for (Str chunk;
       is_read && (chunk = take_chunk(input, CHUNK_SIZE + stream.bytes_since_token / 2)).size;)
    is_read = parse_chunk(&stream, input, chunk);
  yajl_free(stream.parser);
  *is_whole = stream.has_opened && !stream.depth;
  return is_read || error_prefix(error, "%s: line %" PRIu64 ", byte %" PRIu64 ": ",
                                 input_name(input), stream.line, stream.offset);
}
