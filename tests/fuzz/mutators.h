// Mutations for formats whose checksums would stop nearly every blind one.
#pragma once
#include <stddef.h>
#include <stdint.h>

// Each changes `size` bytes of `data` in place, and returns their new size, of at most `room`.
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t mutate_quern(uint8_t *data, size_t size, size_t room, unsigned seed);
