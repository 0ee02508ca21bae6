// The .quern file that a command makes: its name, and writing it.
#pragma once
#include "formats/output.h"
#include "model/profile.h"
#include "terminal/progress.h"

#include <glib.h>

// The value of -o, or null.
bool profile_output_check(const char *path, Error *error);

// Replaces `*path`, which is -o's value or null and is for g_free(), by the name of the file: with
// its placeholders filled, or a new one after `program`. All ranks but the first turn quiet.
void profile_output_name(char **path, const char *program, gboolean *is_quiet);

// Writes the profile, or with none abandons the output, and stops the progress.
bool profile_output_write(const Profile *profile, Output *output, Progress **progress,
                          Error *error);
