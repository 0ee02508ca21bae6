// Writes JSON to a stream. The output is valid UTF-8 whatever bytes go in, and is safe
// both on a terminal and inside an HTML script element. The members of the outermost
// object, and the items of their arrays, each get a line.
#pragma once
#include "base/str.h"

#include <stdint.h>
#include <stdio.h>

// Set `stream` and zero the rest. Write errors stay in the stream.
typedef struct {
  FILE *stream;
  uint32_t depth;
  bool has_items, follows_key;
} Json;

void json_begin_object(Json *json);
void json_end_object(Json *json);
void json_begin_array(Json *json);
void json_end_array(Json *json);

// Both return `json`, for the value that must follow: json_integer(json_key(json, "line"), 7).
Json *json_key(Json *json, const char *key);
Json *json_key_str(Json *json, Str key);

// Bytes that are not UTF-8 become U+FFFD.
void json_string(Json *json, Str text);
void json_integer(Json *json, int64_t value);

// Writes `value` divided by ten to the power `decimals`, exactly.
void json_decimal(Json *json, int64_t value, uint32_t decimals);

void json_bool(Json *json, bool value);
void json_null(Json *json);
