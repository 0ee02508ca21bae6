// What it takes to execute the translator. Results are for g_free() and g_strfreev().
#pragma once
#include "base/error.h"

char *translator_find(Error *error);

// `variables`, with what tells the translator to run the program at `path`.
char **translator_environment(char *const *variables, int session_id, const char *path);
