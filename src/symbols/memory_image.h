// Puts a 64-bit library together again from its loaded segments, where its file is gone. That gives
// its code, its unwind data and its exported names.
#pragma once
#include <stddef.h>
#include <stdint.h>

// Returns how many of the bytes it could read.
typedef size_t MemoryReader(void *context, uint64_t address, void *bytes, size_t size);

// `start` is where the file's first byte would be, going by a mapping of its code. Returns a
// descriptor, or -1.
int memory_image_open(MemoryReader *read, void *context, uint64_t start);

// Returns a descriptor of a file in memory with those bytes, or -1.
int memory_image_store(const void *bytes, size_t size);
