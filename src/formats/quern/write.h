// Writes a profile as a .quern file; docs/file-format.md describes the bytes.
#pragma once
#include "base/error.h"
#include "model/profile.h"

#include <stdio.h>

// Never seeks, so `stream` may be a pipe. Rows in order of thread and address take the
// least time and room. A failure of the stream is left for output_commit() to report.
bool quern_write(const Profile *profile, FILE *stream, Error *error);
