#include "formats/quern/crc32.h"

#include <endian.h>
#include <limits.h>
#include <string.h>

static const uint32_t REVERSED_POLYNOMIAL = 0xedb88320;

static uint32_t add_byte(const Crc32 *crc, uint32_t state, uint8_t byte) {
  return state >> CHAR_BIT ^ crc->tables[0][(uint8_t)(state ^ byte)];
}

// tables[n][byte] is the remainder of `byte` followed by n zero bytes.
void crc32_start(Crc32 *crc) {
  crc->value = 0;
  for (uint32_t byte = 0; byte < CRC32_BYTE_VALUES; byte++) {
    uint32_t state = byte;
    for (int bit = 0; bit < CHAR_BIT; bit++)
      state = state >> 1 ^ (state & 1) * REVERSED_POLYNOMIAL;
    crc->tables[0][byte] = state;
  }
  for (int zeroes = 1; zeroes < CRC32_STRIDE; zeroes++)
    for (int byte = 0; byte < CRC32_BYTE_VALUES; byte++)
      crc->tables[zeroes][byte] = add_byte(crc, crc->tables[zeroes - 1][byte], 0);
}

void crc32_add(Crc32 *crc, Str bytes) {
  uint32_t state = ~crc->value;
  size_t at = 0;
  for (; bytes.size - at >= CRC32_STRIDE; at += CRC32_STRIDE) {
    uint64_t word;
    memcpy(&word, bytes.data + at, sizeof word);
    word = le64toh(word) ^ state;
    state = 0;
#pragma GCC unroll 8
    for (int i = 0; i < CRC32_STRIDE; i++)
      state ^= crc->tables[CRC32_STRIDE - 1 - i][(uint8_t)(word >> i * CHAR_BIT)];
  }
  for (; at < bytes.size; at++)
    state = add_byte(crc, state, (uint8_t)bytes.data[at]);
  crc->value = ~state;
}
