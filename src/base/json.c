#include "base/json.h"

#include "base/decimal.h"
#include "base/utf8.h"

enum { DEEPEST_ON_OWN_LINE = 2 };

static void break_line(const Json *json) {
  fputc('\n', json->stream);
  for (uint32_t i = 0; i < json->depth; i++)
    fputs("  ", json->stream);
}

static void begin_item(Json *json) {
  if (!json->follows_key && json->depth) {
    if (json->has_items)
      fputc(',', json->stream);
    if (json->depth <= DEEPEST_ON_OWN_LINE)
      break_line(json);
    else if (json->has_items)
      fputc(' ', json->stream);
  }
  json->follows_key = false;
  json->has_items = true;
}

static void begin(Json *json, char bracket) {
  begin_item(json);
  fputc(bracket, json->stream);
  json->depth++;
  json->has_items = false;
}

static void end(Json *json, char bracket) {
  json->depth--;
  if (json->has_items && json->depth < DEEPEST_ON_OWN_LINE)
    break_line(json);
  fputc(bracket, json->stream);
  if (!json->depth)
    fputc('\n', json->stream);
  json->has_items = true;
}

void json_begin_object(Json *json) {
  begin(json, '{');
}

void json_end_object(Json *json) {
  end(json, '}');
}

void json_begin_array(Json *json) {
  begin(json, '[');
}

void json_end_array(Json *json) {
  end(json, ']');
}

Json *json_key(Json *json, const char *key) {
  return json_key_str(json, str_from(key));
}

Json *json_key_str(Json *json, Str key) {
  json_string(json, key);
  fputs(": ", json->stream);
  json->follows_key = true;
  return json;
}

static bool is_plain_ascii(char byte) {
  return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '<';
}

static bool needs_escape(uint32_t character, Str rest) {
  if (character == '<') // "</script>" and "<!--" mean something to an HTML parser.
    return rest.size && (rest.data[0] == '/' || rest.data[0] == '!');
  return character == '"' || character == '\\' || character == UTF8_INVALID ||
         utf8_is_control(character);
}

static void write_escape(FILE *stream, uint32_t character) {
  if (character == '"' || character == '\\')
    fprintf(stream, "\\%c", (char)character);
  else if (character == '\t')
    fputs("\\t", stream);
  else
    fprintf(stream, "\\u%04x", character == UTF8_INVALID ? UTF8_REPLACEMENT : character);
}

void json_string(Json *json, Str text) {
  begin_item(json);
  fputc('"', json->stream);
  const char *unwritten = text.data;
  while (text.size) {
    if (is_plain_ascii(*text.data)) {
      text = (Str){text.data + 1, text.size - 1};
      continue;
    }
    const char *start = text.data;
    uint32_t character = utf8_next(&text);
    if (needs_escape(character, text)) {
      fwrite(unwritten, 1, (size_t)(start - unwritten), json->stream);
      write_escape(json->stream, character);
      unwritten = text.data;
    }
  }
  if (unwritten != text.data)
    fwrite(unwritten, 1, (size_t)(text.data - unwritten), json->stream);
  fputc('"', json->stream);
}

static void write_word(Json *json, const char *word) {
  begin_item(json);
  fputs(word, json->stream);
}

void json_integer(Json *json, int64_t value) {
  json_decimal(json, value, 0);
}

void json_decimal(Json *json, int64_t value, uint32_t decimals) {
  write_word(json, decimal_plain(value, decimals).text);
}

void json_bool(Json *json, bool value) {
  write_word(json, value ? "true" : "false");
}

void json_null(Json *json) {
  write_word(json, "null");
}
