#include "formats/xml_stream.h"

#include "base/memory.h"
#include "base/str_ends.h"

#include <expat.h>
#include <glib.h>
#include <inttypes.h>
#include <string.h>

enum { CHUNK_SIZE = 256 << 10, PLAIN_SIZE = 256, MOST_PLAIN_ATTRIBUTES = 8 };

#define TOO_LONG "a tag or its text is longer than the limit of 16 MiB"

typedef struct {
  const XmlVisitor *visitor;
  void *context;
  Error *error;
  XML_Parser parser;
  size_t depth, bytes_since_token;
  VEC(char) text;
  XML_Index given_size;
  uint64_t other_lines; // Those that the parser was not given.
  bool has_failed, is_whole, is_between_tags;
} Stream;

Str xml_attribute(XmlAttributes attributes, const char *name) {
  for (; *attributes; attributes += 2)
    if (attributes[0][0] == name[0] && strcmp(attributes[0], name) == 0)
      return str_from(attributes[1]);
  return STR("");
}

static void end_token(Stream *stream, bool is_accepted) {
  stream->text.count = stream->bytes_since_token = 0;
  stream->has_failed = !is_accepted;
  if (!is_accepted)
    XML_StopParser(stream->parser, false);
}

static void on_open(void *context, const char *name, const char **attributes) {
  Stream *stream = context;
  stream->is_between_tags =
      XML_GetCurrentByteIndex(stream->parser) + XML_GetCurrentByteCount(stream->parser) ==
      stream->given_size;
  if (XML_GetCurrentByteCount(stream->parser) > INPUT_LINE_LIMIT)
    end_token(stream, error_set(stream->error, TOO_LONG));
  else if (++stream->depth > XML_DEPTH_LIMIT)
    end_token(stream, error_set(stream->error, "XML is nested deeper than the limit of %d",
                                XML_DEPTH_LIMIT));
  else
    end_token(stream, stream->visitor->open(stream->context, name, attributes));
}

// A stopped parser still ends an empty element.
static void on_close(void *context, const char *name) {
  (void)name;
  Stream *stream = context;
  if (stream->has_failed)
    return;
  stream->is_whole = !--stream->depth;
  Str text = {stream->text.items, stream->text.count};
  end_token(stream, stream->visitor->close(stream->context, text.size ? str_trim(text) : STR("")));
}

static void on_text(void *context, const char *bytes, int size) {
  Stream *stream = context;
  Str text = {bytes, (size_t)size};
  size_t kept = stream->text.count;
  stream->bytes_since_token = 0;
  if (!kept)
    text = str_trim_start(text);
  if (kept + text.size > INPUT_LINE_LIMIT) {
    end_token(stream, error_set(stream->error, TOO_LONG));
  } else if (text.size) {
    VEC_RESIZE(&stream->text, kept + text.size);
    memcpy(stream->text.items + kept, text.data, text.size);
  }
}

// Only there can entities, or long default attributes, be declared.
static void on_doctype(void *context, const char *name, const char *system_id,
                       const char *public_id, int has_internal_subset) {
  (void)name, (void)system_id, (void)public_id;
  Stream *stream = context;
  end_token(stream, !has_internal_subset ||
                        error_set(stream->error, "declarations of XML entities are refused"));
}

// XML allows nothing before its declaration.
static uint64_t skip_blank_lines(Input *input) {
  uint64_t lines = 0;
  for (Str next; (next = input_peek(input, 1)).size && g_ascii_isspace(*next.data);)
    lines += *input_take(input, 1).data == '\n';
  return lines;
}

static bool parse(Stream *stream, Str chunk, bool is_last) {
  stream->bytes_since_token += chunk.size;
  stream->given_size += (XML_Index)chunk.size;
  stream->is_between_tags = false;
  if (XML_Parse(stream->parser, chunk.data, (int)chunk.size, is_last) == XML_STATUS_OK)
    return stream->bytes_since_token <= INPUT_LINE_LIMIT + CHUNK_SIZE ||
           error_set(stream->error, TOO_LONG);
  enum XML_Error code = XML_GetErrorCode(stream->parser);
  if (code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN ||
      code == XML_ERROR_PARTIAL_CHAR || code == XML_ERROR_UNCLOSED_CDATA_SECTION)
    return true;
  return !stream->has_failed && error_set(stream->error, "invalid XML: %s", XML_ErrorString(code));
}

typedef struct {
  char text[PLAIN_SIZE];
  const char *attributes[2 * MOST_PLAIN_ATTRIBUTES + 1];
  size_t size, line_count;
} Plain;

// Takes white space and then <name a="1" b="-2"/>, exactly so.
static bool split_plain(Str ahead, Str name, Plain *plain) {
  if (ahead.size < PLAIN_SIZE)
    return false;
  char *at = memcpy(plain->text, ahead.data, PLAIN_SIZE);
  plain->text[PLAIN_SIZE - 1] = '\0';
  for (plain->line_count = 0; str_is_space(*at); at++)
    plain->line_count += *at == '\n';
  if (*at++ != '<' || strncmp(at, name.data, name.size))
    return false;
  const char **attribute = plain->attributes;
  for (at += name.size; *at == ' ' &&
                        attribute + 1 < plain->attributes + COUNT_OF(plain->attributes) &&
                        g_ascii_isalpha(at[1]);) {
    for (*attribute++ = ++at; g_ascii_isalnum(*at);)
      at++;
    if (at[0] != '=' || at[1] != '"')
      return false;
    *at = '\0';
    for (*attribute++ = at += 2; g_ascii_isdigit(*at) || *at == '-';)
      at++;
    if (*at != '"')
      return false;
    *at++ = '\0';
  }
  *attribute = NULL;
  plain->size = (size_t)(at - plain->text) + strlen("/>");
  return at[0] == '/' && at[1] == '>';
}

static bool take_plain_elements(Stream *stream, Input *input) {
  const XmlVisitor *visitor = stream->visitor;
  Str name = str_from(visitor->plain_name);
  bool may_go_on =
      name.size && stream->is_between_tags && stream->depth && stream->depth < XML_DEPTH_LIMIT;
  for (Plain plain; may_go_on && split_plain(input_peek(input, PLAIN_SIZE), name, &plain);) {
    input_take(input, plain.size);
    stream->other_lines += plain.line_count;
    if (!visitor->open(stream->context, name.data, plain.attributes) ||
        !visitor->close(stream->context, STR("")))
      return false;
  }
  return true;
}

// It ends with the first tag that plain elements may follow. expat scans an unfinished tag anew
// with each chunk, so chunks grow with it.
static Str take_chunk(const Stream *stream, Input *input) {
  Str chunk = input_peek(input, CHUNK_SIZE + stream->bytes_since_token / 2),
      name = str_from(stream->visitor->plain_name);
  const char *end = name.size && stream->bytes_since_token < PLAIN_SIZE
                        ? memmem(chunk.data, chunk.size, "/>", strlen("/>"))
                        : NULL;
  return input_take(input, end ? (size_t)(end - chunk.data) + strlen("/>") : chunk.size);
}

bool xml_stream_read(Input *input, const XmlVisitor *visitor, void *context, Error *error) {
  Stream stream = {visitor, context, error, .parser = XML_ParserCreate(NULL)};
  if (!stream.parser)
    memory_exhausted();
  XML_SetUserData(stream.parser, &stream);
  XML_SetElementHandler(stream.parser, on_open, on_close);
  XML_SetCharacterDataHandler(stream.parser, on_text);
  XML_SetStartDoctypeDeclHandler(stream.parser, on_doctype);
  stream.other_lines = skip_blank_lines(input);
  bool is_read;
  Str chunk;
  do {
    chunk = take_chunk(&stream, input);
    is_read = parse(&stream, chunk, !chunk.size) && take_plain_elements(&stream, input);
  } while (is_read && chunk.size);
  uint64_t line = stream.other_lines + XML_GetCurrentLineNumber(stream.parser);
  XML_ParserFree(stream.parser);
  VEC_FREE(&stream.text);
  if (!stream.is_whole)
    input_note_cut_short(input);
  return is_read || error_prefix(error, "%s: line %" PRIu64 ": ", input_name(input), line);
}
