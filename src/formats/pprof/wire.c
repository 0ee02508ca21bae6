#include "formats/pprof/wire.h"

#include <string.h>

enum { DIGIT_BITS = 7, DIGIT_MASK = 0x7f, HAS_MORE = 0x80, LONGEST_VARINT = 10 };
enum { TYPE_BITS = 3, TYPE_MASK = 7 };

static Str take(Str *rest, size_t size) {
  Str taken = {rest->data, size};
  *rest = (Str){rest->data + size, rest->size - size};
  return taken;
}

WireStatus wire_next_varint(Str *rest, uint64_t *value) {
  *value = 0;
  for (size_t i = 0; i < LONGEST_VARINT; i++) {
    if (i == rest->size)
      return WIRE_CUT;
    uint8_t byte = (uint8_t)rest->data[i];
    *value |= (uint64_t)(byte & DIGIT_MASK) << (i * DIGIT_BITS);
    if (!(byte & HAS_MORE)) {
      take(rest, i + 1);
      return WIRE_OK;
    }
  }
  return WIRE_MALFORMED;
}

static WireStatus read_size(Str *rest, Field *field, uint64_t *size) {
  Str after = *rest;
  switch (field->type) {
  case WIRE_VARINT: {
    WireStatus status = wire_next_varint(&after, &field->value);
    *size = rest->size - after.size;
    return status;
  }
  case WIRE_FIXED64:
    *size = sizeof(uint64_t);
    return WIRE_OK;
  case WIRE_FIXED32:
    *size = sizeof(uint32_t);
    return WIRE_OK;
  case WIRE_BYTES:
    return wire_next_varint(rest, size);
  }
  return WIRE_MALFORMED;
}

WireStatus wire_next_field(Str *rest, Field *field) {
  if (!rest->size)
    return WIRE_END;
  Str at = *rest;
  uint64_t tag, size = 0;
  WireStatus status = wire_next_varint(&at, &tag);
  if (status != WIRE_OK)
    return status;
  *field = (Field){.number = (uint32_t)(tag >> TYPE_BITS), .type = tag & TYPE_MASK};
  if (tag > UINT32_MAX || !field->number)
    return WIRE_MALFORMED;
  status = read_size(&at, field, &size);
  if (status != WIRE_OK)
    return status;
  if (size > at.size)
    return WIRE_CUT;
  field->bytes = take(&at, size);
  *rest = at;
  return WIRE_OK;
}

bool wire_find(Str *rest, uint32_t number, Field *field) {
  while (wire_next_field(rest, field) == WIRE_OK)
    if (field->number == number)
      return true;
  return false;
}

void wire_numbers(Str message, uint64_t *numbers, size_t count) {
  memset(numbers, 0, count * sizeof *numbers);
  for (Field field; wire_next_field(&message, &field) == WIRE_OK;)
    if (field.number < count)
      numbers[field.number] = field.value;
}

void wire_list(Str message, uint32_t number, size_t most, Varints *list) {
  list->count = 0;
  uint64_t value;
  for (Field field; wire_find(&message, number, &field);)
    while (list->count <= most && wire_next_varint(&field.bytes, &value) == WIRE_OK)
      VEC_PUSH(list, value);
}

void wire_put_varint(Encoded *out, uint64_t value) {
  for (; value > DIGIT_MASK; value >>= DIGIT_BITS)
    VEC_PUSH(out, (char)(value | HAS_MORE));
  VEC_PUSH(out, (char)value);
}

void wire_put_number(Encoded *out, uint32_t number, uint64_t value) {
  if (!value)
    return;
  wire_put_varint(out, number << TYPE_BITS | WIRE_VARINT);
  wire_put_varint(out, value);
}

void wire_append(Encoded *out, Str bytes) {
  if (!bytes.size)
    return;
  VEC_RESERVE(out, out->count + bytes.size);
  memcpy(out->items + out->count, bytes.data, bytes.size);
  out->count += bytes.size;
}

void wire_put_bytes(Encoded *out, uint32_t number, Str bytes) {
  wire_put_varint(out, number << TYPE_BITS | WIRE_BYTES);
  wire_put_varint(out, bytes.size);
  wire_append(out, bytes);
}

void wire_put_message(Encoded *out, uint32_t number, Encoded *message) {
  wire_put_bytes(out, number, (Str){message->items, message->count});
  message->count = 0;
}
