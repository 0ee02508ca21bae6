#include "base/utf8.h"

enum { PAYLOAD_BITS = 6, PAYLOAD_MASK = 0x3f, CONTINUATION = 0x80 };
enum { FIRST_SURROGATE = 0xd800, LAST_SURROGATE = 0xdfff };

static uint32_t decode(const unsigned char *bytes, size_t size) {
  static const uint32_t least_for_size[] = {0, 0, 0x80, 0x800, 0x10000};
  uint32_t character = bytes[0] & (0x7fU >> size);
  for (size_t i = 1; i < size; i++) {
    if ((bytes[i] & ~PAYLOAD_MASK) != CONTINUATION)
      return UTF8_INVALID;
    character = character << PAYLOAD_BITS | (bytes[i] & PAYLOAD_MASK);
  }
  bool is_surrogate = character >= FIRST_SURROGATE && character <= LAST_SURROGATE;
  if (character < least_for_size[size] || character > UTF8_INVALID || is_surrogate)
    return UTF8_INVALID;
  return character;
}

uint32_t utf8_next(Str *text) {
  const unsigned char *bytes = (const unsigned char *)text->data;
  uint32_t character = bytes[0];
  size_t size = 1;
  if (character >= CONTINUATION) {
    size = (size_t)__builtin_clz(~(character << 24)); // The leading ones give the size.
    character = size >= 2 && size <= 4 && size <= text->size ? decode(bytes, size) : UTF8_INVALID;
    if (character == UTF8_INVALID)
      size = 1;
  }
  *text = (Str){text->data + size, text->size - size};
  return character;
}

bool utf8_is_control(uint32_t character) {
  bool is_c0_or_c1 = character < 0x20 || (character >= 0x7f && character <= 0x9f);
  bool breaks_line_or_embeds = character >= 0x2028 && character <= 0x202e;
  bool isolates_direction = character >= 0x2066 && character <= 0x2069;
  return is_c0_or_c1 || breaks_line_or_embeds || isolates_direction;
}
