// A temporary file that leaves nothing behind. Unlike tmpfile(), it honours TMPDIR.
#pragma once
#include <stdio.h>

// Returns null, with errno set, if there can be none in g_get_tmp_dir().
FILE *nameless_file_open(void);
