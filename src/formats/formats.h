// The table of file formats, and reading a profile in any of them.
#pragma once
#include "base/error.h"
#include "formats/losses.h"
#include "model/profile.h"

#include <stdio.h>

typedef struct Input Input;

// Told now and then how far reading has come. `total_bytes` is 0 for a pipe.
typedef struct {
  void (*report)(void *context, uint64_t done_bytes, uint64_t total_bytes);
  void *context;
} ReadProgress;

// Null stands for a zeroed one.
typedef struct {
  const char *executable; // The user's --exe, or null.
  ReadProgress progress;
  bool needs_same_events; // Of several files. Otherwise an event that a file lacks is 0 there.
  bool ignores_summaries; // No warning if a file's own summary differs from the sum of its costs.
} ReadOptions;

typedef struct {
  const char *name;  // As typed after --to: "callgrind".
  const char *title; // For people: "Callgrind".
  // Whether a file that starts with `head` is of this format, whole or damaged. These two are null
  // for a format that is only written.
  bool (*recognize)(Str head);
  bool (*read)(Input *input, Profile *profile, Error *error);
  // Null for a format that is only read. A failure of the stream itself is left for
  // output_commit() to report, since that knows the file's name.
  bool (*write)(const Profile *profile, FILE *stream, Error *error);
  bool holds_paths; // It has nothing but stacks, so without any it holds an estimate.
  Contents holds;   // The user is told of whatever else the profile has.
  // Optional. What it holds of some profiles, but not of this one.
  Contents (*cannot_hold)(const Profile *profile);
  // Optional. What else the user must know of this profile's export; may be empty.
  Str (*remark)(Arena *arena, const Profile *profile);
  // Optional. Runs once on the valid profile, after all files that are read together were joined.
  bool (*finish)(Profile *profile, Error *error);
} Format;

extern const Format FORMATS[];
extern const size_t FORMAT_COUNT;

// Reads a file of any format, known by its content; "-" is standard input. Returns a
// validated profile (see model/validate.h), or null with an error that names the file.
Profile *formats_read(const char *path, Error *error);

// Likewise, for one or more files that make one profile.
Profile *formats_read_files(const char *const *paths, size_t count, const ReadOptions *options,
                            Error *error);

// Likewise, from an input that is open and stays so. A `format` is taken without a look at the
// content; null finds it.
Profile *formats_read_input(Input *input, const Format *format, Error *error);

// The two halves of that, between which several files are joined. The first sets a null `*format`.
Profile *formats_read_unfinished(Input *input, const Format **format, Error *error);
bool formats_finish(const Format *format, Profile *profile, Error *error);

// Returns null, with an error that lists the choices, if no such format can be written.
const Format *formats_find_writer(const char *name, Error *error);

// Replaces `path` once the new file is whole; "-" is standard output.
bool formats_write(const Format *format, const Profile *profile, const char *path, Error *error);
