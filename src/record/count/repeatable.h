// The recorder's part in a repeatable run. The translator does the rest.
#pragma once
#include "base/str.h"
#include "translator/protocol.h"

// The image of src/vdso.
Str repeatable_vdso(void);

// Returns the variables for the program at `path`, for g_strfreev(): ours in order of name, less
// the shell's notes of where it is and what it ran.
char **repeatable_environment(const char *path);

// Tells the translator where the profile will go: see translator/repeatable/listings.h.
void repeatable_note_output(Settings *settings, const char *path);
