// The CRC-32 of gzip and PNG, over bytes that come in pieces.
#pragma once
#include "base/str.h"

#include <stdint.h>

enum { CRC32_STRIDE = 8, CRC32_BYTE_VALUES = 256 };

typedef struct {
  uint32_t value; // Of all the bytes so far.
  uint32_t tables[CRC32_STRIDE][CRC32_BYTE_VALUES];
} Crc32;

void crc32_start(Crc32 *crc);
void crc32_add(Crc32 *crc, Str bytes);
