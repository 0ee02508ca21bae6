// Valgrind's command line, as far as it concerns Callgrind, Cachegrind and Massif.
#pragma once
#include "base/error.h"
#include "model/heap.h"
#include "translator/protocol.h"

#include <glib.h>

// Callers read the start: the release whose defaults and formats we follow.
#define VALGRIND_RELEASE "3.19.0-quern-" QUERN_VERSION

typedef enum { TOOL_CALLGRIND = 1 << 0, TOOL_CACHEGRIND = 1 << 1, TOOL_MASSIF = 1 << 2 } Tool;

typedef struct {
  char *time_unit, *threshold;
  int64_t admin_bytes, alignment, depth, detail_interval, most_snapshots;
  bool measures_stacks;
  GPtrArray *allocators, *ignored; // Null-terminated.

  HeapClock clock; // These two follow from the texts. Nanoseconds stand for milliseconds.
  double threshold_percent;
} MassifOptions;

typedef struct {
  Tool tool;
  GPtrArray *words; // Owns the texts below.
  char **command;   // The rest of the arguments, perhaps none.
  bool wants_help, wants_version;

  int verbosity; // 0 or less is quiet.
  bool stamps_time, silences_forks;
  int64_t log_fd;
  char *log_file, *out_file;

  bool traces_children;
  char *skipped_programs, *skipped_arguments; // Patterns, joined by commas.
  int64_t stack_size;

  bool simulates_caches, simulates_branches;
  char *caches[CACHE_COUNT];
  char *system_time; // "no", "yes", "msec", "usec" or "nsec".

  bool instruments_at_start, collects_at_start;
  GPtrArray *toggled, *skipped, *dumped_before, *dumped_after, *zeroed_before; // Null-terminated.

  bool dumps_lines, dumps_instructions, dumps_jumps, compresses_names, compresses_positions;
  int64_t separated_callers;
  bool combines_dumps, separates_threads, shows_below_main;

  MassifOptions massif;
} ValgrindOptions;

// Reads ~/.valgrindrc, $VALGRIND_OPTS, ./.valgrindrc and then `arguments`, which lack the
// command's name. The options are to be freed either way.
bool valgrind_options_read(ValgrindOptions *options, char **arguments, Error *error);
void valgrind_options_free(ValgrindOptions *options);

static inline const char *tool_name(Tool tool) {
  return tool == TOOL_CALLGRIND ? "callgrind" : tool == TOOL_CACHEGRIND ? "cachegrind" : "massif";
}
