// Keeps /proc/self/exe naming the program, and not the translator.
#pragma once
#include "translator/guest/thread.h"

// Writes an empty string where /proc cannot tell.
void path_of_descriptor(int fd, char *path, size_t capacity);

void paths_set_program(int fd);

// Returns the program's path for a path to its own "exe" link, and otherwise `path`.
const char *paths_translate(const char *path);

// Runs a system call whose argument `index` is a path that it would follow.
int64_t paths_follow(Thread *thread, const SystemCall *call, int index);

// readlink or readlinkat, whose path is argument `index`.
int64_t paths_read_link(Thread *thread, const SystemCall *call, int index);
