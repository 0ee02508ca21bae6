// What the commands that record share: the profile's file, and finding the program.
#pragma once
#include "formats/output.h"
#include "model/profile.h"
#include "terminal/progress.h"

#include <glib.h>
#include <sys/types.h>

// Replaces `*path`, which is -o's value or null and is for g_free(), by the name of the file: with
// its placeholders filled, or a new one after `program`. All ranks but the first turn quiet.
void recorder_name_output(char **path, const char *program, gboolean *is_quiet);

// The value of -o, or null.
bool recorder_check_output(const char *path, Error *error);

// The values of -p and --duration. Null leaves the result alone.
bool recorder_read_process(const char *text, pid_t *process, Error *error);
bool recorder_read_duration(const char *text, int64_t *duration_ns, Error *error);

// Finds the program, if `name` is not null, and opens the output. On failure it prints the error
// and returns the status; otherwise 0. The path is for g_free().
int recorder_prepare(const char *name, const char *output_path, char **program, Output **output);

// Writes the profile, or with none abandons the output, and stops the progress.
bool recorder_write(const Profile *profile, Output *output, Progress **progress, Error *error);

// The same for what this process has recorded, which gets its rank.
bool recorder_save(Profile *profile, Output *output, Progress **progress, Error *error);

// Prints the error, and returns the status. `start_failure` is as in a Launch.
int recorder_fail(int start_failure, const Error *error);
