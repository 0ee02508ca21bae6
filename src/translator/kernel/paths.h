// Keeps /proc/PID/exe naming the program of a translated process, and not the translator.
#pragma once
#include "translator/guest/thread.h"

// Writes an empty string where /proc cannot tell.
void path_of_descriptor(int fd, char *path, size_t capacity);

// `kept_fd` is the recorder's descriptor for the same file, or -1.
void paths_set_program(int fd, int kept_fd);

// For the "exe" link of a translated process, returns a path that leads to its program,
// which may be in the PATH_MAX bytes of `buffer`. Otherwise returns `path`.
const char *paths_translate(int directory, const char *path, char *buffer);

// These run a system call whose argument `index` is a path that it would follow. If
// that is not the first, the first is the directory.
int64_t paths_follow(Thread *thread, const SystemCall *call, int index);
int64_t paths_open(Thread *thread, const SystemCall *call, int index, uint64_t flags);

// readlink or readlinkat, whose path is argument `index`.
int64_t paths_read_link(Thread *thread, const SystemCall *call, int index);
