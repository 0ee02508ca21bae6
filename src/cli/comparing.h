// What the commands that compare share: reading two profiles with the same options.
#pragma once
#include "cli/reading.h"
#include "query/diff/comparison.h"

// Start from a zeroed one, and do not move it. The options are those of the new profile's Reading.
typedef struct {
  Reading readings[SIDE_COUNT];
  CommonEvents events;
  Graph graphs[SIDE_COUNT];
  Comparison comparison;
  Arena arena;
} Comparing;

#define AUTO_COMPARING __attribute__((cleanup(comparing_free)))

// `paths` ends with a null, and may be empty as for reading_open(). Both must have the events that
// are `needed`, which ends with a null or is null; they may be derived ones. Prints any error.
bool comparing_open(Comparing *comparing, char *base_path, char *const *paths, char *const *needed);

// Like reading_open(), but if there is a base the profile is the two joined.
bool comparing_join(Reading *reading, char *base_path, char *const *paths);

void comparing_free(Comparing *comparing);
