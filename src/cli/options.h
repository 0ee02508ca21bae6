// Parses a command's arguments with GLib, and prints its help.
#pragma once
#include <glib.h>
#include <stdbool.h>

// All that an option takes, for the shells' completions.
typedef struct {
  const char *option;
  const char *const *names;
  size_t count;
} OptionValues;

typedef struct {
  const char *command;     // "report"
  const char *operands;    // "[FILE]"
  const char *description; // Lines of at most 80 columns, each ending in a newline.
  const char *examples;    // Likewise.
  // Take text with G_OPTION_ARG_FILENAME, which leaves its bytes alone. The second is optional.
  const GOptionEntry *options, *shared_options;
  const OptionValues *values; // Optional. The last is zeroed.
  unsigned most_operands;     // 0 for no limit, unless `operands` is empty.
  bool runs_program;          // Options end at the first operand, since the rest are the program's.
} Usage;

// Returns false, with the status to exit with, once it has printed the help, completions or an
// error. Otherwise `*operands` is a list for g_strfreev(), perhaps empty but never null.
bool options_parse(const Usage *usage, int argc, char **argv, char ***operands, int *status);

// Reports wrong use, points to the help, and returns the status for it.
int options_fail(const Usage *usage, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Finds `value` among `names`, or reports that `option` takes only those. Null gives the first.
bool options_choose(const char *option, const char *value, const char *const *names, size_t count,
                    size_t *index);
