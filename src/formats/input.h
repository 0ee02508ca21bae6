// A file or pipe that is read once, front to back, as bytes or as lines. Memory
// follows the longest line or piece asked for, not the file.
//
// A failure (of the device, or a limit passed) looks like the end of the input;
// input_check() tells them apart.
#pragma once
#include "base/error.h"
#include "base/str.h"
#include "formats/formats.h"

#include <stdint.h>

#define INPUT_SIZE_LIMIT ((uint64_t)64 << 30)
enum { INPUT_LINE_LIMIT = 16 << 20 };

// "-" is standard input. `progress` may be null. A byte-order mark is honoured and dropped.
Input *input_open(const char *path, const ReadProgress *progress, Error *error);
void input_close(Input *input);

const char *input_name(const Input *input);

// How many bytes have been consumed.
uint64_t input_offset(const Input *input);

// Both return the next `size` bytes, or fewer at the end. They hold until the next read.
Str input_peek(Input *input, size_t size);
Str input_take(Input *input, size_t size);

// Gives the next line without its LF or CRLF. It holds until the next read, and a NUL
// follows it, so that a parser needs no other check for its end.
bool input_next_line(Input *input, Str *line);

// The number of the last line read, from 1.
uint64_t input_line_number(const Input *input);

// Whether the last line read ran into the end of the input.
bool input_line_is_unfinished(const Input *input);

// Sets an error that names the file and the last line read, and returns false.
bool input_fail(const Input *input, Error *error, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// Returns false, with the cause, if the input ended through a failure.
bool input_check(const Input *input, Error *error);
