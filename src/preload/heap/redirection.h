// Points the allocator's own symbols at our functions, so that no look-up gets past them: not a
// later library's, nor one with RTLD_DEEPBIND. It lasts, as copies of the addresses may be
// anywhere.
#pragma once
#include <stdbool.h>

// With `is_late`, the references that are bound already are changed too.
void redirection_install(bool is_late);
