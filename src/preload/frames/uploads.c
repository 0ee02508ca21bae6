#include "preload/frames/uploads.h"

#include <stddef.h>

typedef struct {
  uint32_t code, size;
} Size;

// The codes are those of the Khronos registry.
static const Size COMPONENT_COUNTS[] = {
    {0x1908, 4}, // RGBA
    {0x80e1, 4}, // BGRA
    {0x8d99, 4}, // RGBA_INTEGER
    {0x8d9b, 4}, // BGRA_INTEGER
    {0x8c42, 4}, // SRGB_ALPHA
    {0x1907, 3}, // RGB
    {0x80e0, 3}, // BGR
    {0x8d98, 3}, // RGB_INTEGER
    {0x8d9a, 3}, // BGR_INTEGER
    {0x8c40, 3}, // SRGB
    {0x8227, 2}, // RG
    {0x8228, 2}, // RG_INTEGER
    {0x190a, 2}, // LUMINANCE_ALPHA
    {0},
};

static const Size COMPONENT_SIZES[] = {
    {0x1402, 2}, // SHORT
    {0x1403, 2}, // UNSIGNED_SHORT
    {0x140b, 2}, // HALF_FLOAT
    {0x8d61, 2}, // HALF_FLOAT_OES
    {0x1404, 4}, // INT
    {0x1405, 4}, // UNSIGNED_INT
    {0x1406, 4}, // FLOAT
    {0},
};

// Types that hold a whole pixel.
static const Size PACKED_SIZES[] = {
    {0x8032, 1}, // UNSIGNED_BYTE_3_3_2
    {0x8362, 1}, // UNSIGNED_BYTE_2_3_3_REV
    {0x8033, 2}, // UNSIGNED_SHORT_4_4_4_4
    {0x8034, 2}, // UNSIGNED_SHORT_5_5_5_1
    {0x8363, 2}, // UNSIGNED_SHORT_5_6_5
    {0x8364, 2}, // UNSIGNED_SHORT_5_6_5_REV
    {0x8365, 2}, // UNSIGNED_SHORT_4_4_4_4_REV
    {0x8366, 2}, // UNSIGNED_SHORT_1_5_5_5_REV
    {0x8035, 4}, // UNSIGNED_INT_8_8_8_8
    {0x8036, 4}, // UNSIGNED_INT_10_10_10_2
    {0x8367, 4}, // UNSIGNED_INT_8_8_8_8_REV
    {0x8368, 4}, // UNSIGNED_INT_2_10_10_10_REV
    {0x84fa, 4}, // UNSIGNED_INT_24_8
    {0x8c3b, 4}, // UNSIGNED_INT_10F_11F_11F_REV
    {0x8c3e, 4}, // UNSIGNED_INT_5_9_9_9_REV
    {0x8dad, 8}, // FLOAT_32_UNSIGNED_INT_24_8_REV
    {0},
};

static uint32_t find_size(const Size *sizes, Word code) {
  while (sizes->code && sizes->code != (uint32_t)code)
    sizes++;
  return sizes->size;
}

// OpenGL refuses a size that is negative, or far past any memory.
int64_t uploads_size(const Hook *hook, const Word *arguments) {
  const double greatest = 0x1p40;
  const Word *size = &arguments[hook->size_at], *format = &arguments[hook->format_at];
  double bytes =
      hook->role == UPLOAD_BUFFER || hook->role == MAP ? (double)(int64_t)*size : (int32_t)*size;
  for (size_t i = 1; i < hook->dimensions; i++)
    bytes *= (int32_t)size[i];
  if (hook->role == UPLOAD_PIXELS)
    bytes *= find_size(PACKED_SIZES, format[1])
                 ?: (find_size(COMPONENT_COUNTS, format[0]) ?: 1) *
                        (find_size(COMPONENT_SIZES, format[1]) ?: 1);
  return bytes > 0 && bytes < greatest ? (int64_t)bytes : 0;
}
