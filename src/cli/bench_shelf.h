// The uses of `quern bench` that measure nothing. Each returns the exit status.
#pragma once
#include <stdbool.h>

int bench_init(const char *path);
int bench_list(const char *root, bool wants_json);
int bench_history(const char *root, const char *path);
