#include "formats/bomb.h"

enum {
  LOOK_STEP = 64 << 20,
  LEAST_RATIO = 500, // Real profiles shrink 5 to 100 times.
};

size_t bomb_watch_margin(BombWatch *watch, uint64_t unpacked_size, uint64_t packed_size) {
  uint64_t made = unpacked_size - watch->unpacked_size;
  if (made < LOOK_STEP)
    return 0;
  uint64_t ratio = made / (packed_size - watch->packed_size + 1);
  *watch = (BombWatch){unpacked_size, packed_size};
  if (ratio < LEAST_RATIO || unpacked_size > INPUT_SIZE_LIMIT)
    return 0;
  return (INPUT_SIZE_LIMIT - unpacked_size) / ratio + 1;
}
