// A file that replaces its destination only once it is whole. A symbolic link's
// target is replaced and keeps its mode; devices and pipes are written in place.
#pragma once
#include "base/error.h"

#include <stdio.h>

typedef struct Output Output;

// Fails at once if `path` could not be written, and leaves what is there alone.
// "-" is standard output. Its descriptors are closed on exec.
Output *output_open(const char *path, Error *error);

// The stream cannot seek and has no descriptor.
FILE *output_stream(Output *output);

// Puts the file in place, or reports any write that failed. Frees `output` either way.
bool output_commit(Output *output, Error *error);

// Frees `output` and leaves the destination as it was.
void output_abandon(Output *output);
