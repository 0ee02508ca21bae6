// The files that are installed beside quern.
#pragma once

// `name` is like "libexec/quern/translator". Returns a path for g_free(), or null without /proc.
char *installation_path(const char *name);

// Returns a path for g_free(), or null. It is never quern's own stand-in.
char *installation_find_valgrind(void);
