// Heap allocation that cannot fail: running out of memory ends the process.
#pragma once
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// Declares a pointer that is freed when it leaves its scope.
#define AUTO_FREE __attribute__((cleanup(memory_free_pointed)))

// Returns `count` zeroed items. Never null, even for no items.
void *memory_new(size_t count, size_t item_size) __attribute__((returns_nonnull));

// Items beyond the old size are not initialised.
void *memory_resize(void *memory, size_t count, size_t item_size) __attribute__((returns_nonnull));

void memory_free_pointed(void *pointer_to_pointer);

_Noreturn void memory_exhausted(void);
