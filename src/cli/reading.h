// What the commands that read a profile share: their options, finding and loading the file, and
// the view of it that the options ask for.
#pragma once
#include "analysis/flow.h"
#include "cli/source_files.h"
#include "query/choice.h"
#include "query/diff/joined.h"
#include "query/source_text.h"
#include "terminal/progress.h"

#include <glib.h>

// Start from a zeroed one, and do not move it.
typedef struct {
  char *event_name, *executable;
  Choice choice;
  gboolean hides_system;
  SourceFiles source_files;

  // Set by reading_open().
  char *path; // For people: with several files, "FIRST and 2 more". It names any range.
  Profile *profile;
  EventId event;
  View view;
  SourceText source;
  const Base *base;   // Set by comparing_join().
  Progress *progress; // Runs on through the analysis. Stop it before printing.

  Arena arena;
} Reading;

#define AUTO_READING __attribute__((cleanup(reading_free)))

// Returns the entries of the shared options, which set fields of `reading`.
const GOptionEntry *reading_options(Reading *reading);

// Reads the files as one profile, or without any the newest .quern file of the current folder.
// Prints any error.
bool reading_open(Reading *reading, char *const *paths, size_t count);

// The two halves of that, between which the profile may still be changed.
bool reading_load(Reading *reading, char *const *paths, size_t count);
bool reading_look(Reading *reading);

// Takes over a profile that the options have been applied to already.
void reading_adopt(Reading *reading, Profile *profile, const char *path);

// For a second profile that is to be read alike.
void reading_copy_options(Reading *to, const Reading *from);

// Prints an error about the profile, and returns the status for it.
int reading_fail(Reading *reading, const Error *error);

// For a command that is about to show call paths from the graph alone.
void reading_warn_of_no_stacks(Reading *reading);

// Likewise, where they are those of the whole profile: names what recursion distorts most.
void reading_warn_of_folding(Reading *reading, const Flow *flow);

void reading_print_warnings(const Reading *reading);

// Reads the value of --top, or prints an error. Null gives SIZE_MAX.
bool reading_parse_top(const char *text, size_t *top);

void reading_free(Reading *reading);
