// Notes: comment lines in our Callgrind exports that carry what the format has no
// place for, so that quern reads an export back as the same profile. Other
// programs skip them. docs/file-format.md lists them.
#pragma once
#include "model/profile.h"

#include <stdio.h>

#define NOTE_MARK "#quern "
enum { NOTES_VERSION = 1 };

// Tables up to this one are declared in notes; the rest are the body of the file.
#define LAST_NOTED_TABLE TABLE_WARNINGS

void notes_write_tables(const Profile *profile, FILE *stream);

// Writes a tab and `text`, with each control character and backslash as \xHH.
void notes_write_text(Str text, FILE *stream);
