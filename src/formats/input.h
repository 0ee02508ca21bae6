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

#define AUTO_INPUT __attribute__((cleanup(input_close_pointed)))

// "-" is standard input. Compression is undone, and then a byte-order mark is honoured and dropped.
// The texts and bytes that these two are given must outlive the input.
Input *input_open(const char *path, const ReadOptions *options, Error *error);
Input *input_open_bytes(const char *name, Str bytes, const ReadOptions *options, Error *error);

void input_close(Input *input);
void input_close_pointed(Input **input);

// For messages.
const char *input_name(const Input *input);

// The file on disk that the input comes from, or null if it comes from a pipe or from memory.
const char *input_path(const Input *input);

const ReadOptions *input_options(const Input *input);

// How many bytes have been consumed.
uint64_t input_offset(const Input *input);

// Both return the next `size` bytes, or fewer at the end. They hold until the next read.
Str input_peek(Input *input, size_t size);
Str input_take(Input *input, size_t size);

// Passes over `size` bytes without holding them. Returns false if there are fewer.
bool input_skip(Input *input, uint64_t size);

// All of an input of which nothing is consumed yet, for a format that needs random access: mapped,
// or copied to a nameless temporary file first. The bytes hold until the input is closed, and
// nothing more can be read.
bool input_whole(Input *input, Str *bytes, Error *error);

// Takes a part of those bytes out of our resident set. They can still be read.
void input_release(const Input *input, Str part);

// Gives the next line without its LF or CRLF. It holds until the next read, and a NUL
// follows it, so that a parser needs no other check for its end. A long run of empty lines may be
// given as a shorter one.
bool input_next_line(Input *input, Str *line);

// For a reader that is quicker at finding the ends of its commonest lines. The first gives whatever
// is at hand, perhaps nothing, up to a NUL; the second consumes whole lines of that.
const char *input_at_hand(Input *input);
void input_take_lines(Input *input, size_t size, uint64_t line_count);

// The number of the last line read, from 1.
uint64_t input_line_number(const Input *input);

// Whether the last line read ran into the end of the input.
bool input_line_is_unfinished(const Input *input);

// Sets an error that names the file and the last line read, and returns false.
bool input_fail(const Input *input, Error *error, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// Likewise for a binary format: names the file and the byte.
bool input_fail_at(const Input *input, uint64_t offset, Error *error, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

// Notes that the last line read is passed over, and returns true. Each `cause`, a constant such as
// "no count at the end of the line", gives one warning, with a count and the first line.
bool input_skip_line(Input *input, const char *cause);

// Notes that the file is cut short, for one warning with the last line read or else the size.
void input_note_cut_short(Input *input);

// Whether that was noted, or the compressed data was found to be so.
bool input_is_cut_short(const Input *input);

// Reads compressed data on to its checksum. After a reader has failed, damage there is the likelier
// cause, and is looked for a little way ahead.
void input_verify(Input *input, bool is_understood);

// Turns the notes into warnings. Reading a profile does this; only a reader that opens further
// inputs calls it for those.
void input_add_warnings(const Input *input, Profile *profile);

// Returns false, with the cause, if the input ended through a failure.
bool input_check(const Input *input, Error *error);
