// The wire format of protocol buffers. A library would give all of a message or nothing, and no
// position; a profile that is cut short or damaged needs both.
#pragma once
#include "base/str.h"
#include "base/vec.h"

#include <stdint.h>

typedef enum { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, WIRE_FIXED32 = 5 } WireType;
typedef enum { WIRE_OK, WIRE_END, WIRE_CUT, WIRE_MALFORMED } WireStatus;

typedef struct {
  uint32_t number;
  WireType type;
  uint64_t value; // Of a varint.
  Str bytes;      // The field's content, without tag and length.
} Field;

// These two take from the front of `rest`, and leave it alone unless they return WIRE_OK.
WireStatus wire_next_varint(Str *rest, uint64_t *value);
WireStatus wire_next_field(Str *rest, Field *field);

// The rest is for messages that are known to be well-formed.

// Moves on to the next field of this number.
bool wire_find(Str *rest, uint32_t number, Field *field);

// Fills `numbers` by field number. The last of repeated fields counts, and an absent one is 0.
void wire_numbers(Str message, uint64_t *numbers, size_t count);

typedef VEC(uint64_t) Varints;

// Replaces `list` by a repeated field's values, packed or not. Stops once it has more than `most`.
void wire_list(Str message, uint32_t number, size_t most, Varints *list);

typedef VEC(char) Encoded;

void wire_append(Encoded *out, Str bytes);
void wire_put_varint(Encoded *out, uint64_t value);

// Leaves out a 0, which readers assume.
void wire_put_number(Encoded *out, uint32_t number, uint64_t value);
void wire_put_bytes(Encoded *out, uint32_t number, Str bytes);

// Empties `message` into a field of `out`.
void wire_put_message(Encoded *out, uint32_t number, Encoded *message);
