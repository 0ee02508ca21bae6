// Notes where the program's variables, stacks and thread-local storage lie, if data is followed;
// and its allocator's functions, if allocations are. All but the first need the lock.
#pragma once
#include "translator/guest/regions.h"

extern bool is_data_followed;

// The first thread's stack ends at `stack_top`.
void storage_init(uint64_t stack_top);

// After the recorder's reply about the image.
void storage_note_image(ImageId image, const ObjectData *data);

void storage_note_stack(uint64_t start, uint64_t end);
void storage_note_thread(uint64_t stack_pointer, uint64_t fs_base);
void storage_forget(uint64_t start, uint64_t end);

// `entry` is the running program's address of a function.
FunctionRole storage_role(ImageId image, uint64_t entry);

// Only if allocations are followed.
bool storage_has_allocator(ImageId image);
