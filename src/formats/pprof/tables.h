// What a pprof file's samples refer to. Fields may come in any order, so one pass checks the file
// and finds these before anything is made of them.
#pragma once
#include "base/map.h"
#include "formats/input.h"
#include "formats/pprof/schema.h"

typedef struct {
  VEC(Str) messages;
  Map by_id;
} PprofTable;

typedef struct {
  Input *input;
  Error *error;
  Str bytes;
  VEC(Str) strings, sample_types;
  PprofTable mappings, locations, functions;
  Varints comments;
  Str period_type;
  uint64_t numbers[PPROF_FIELDS]; // The profile's own, by field.
  uint32_t last_field;
  bool is_cut_short, has_failed;
} PprofTables;

// `input` and `error` must be set.
bool pprof_tables_read(PprofTables *tables);
void pprof_tables_free(PprofTables *tables);

// Sets the error, unless one is set, for the byte that `at` points to. Returns false.
bool pprof_fail(PprofTables *tables, const char *at, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// These return the empty string and MAP_ABSENT for what is missing. Unless that can have been cut
// off, they also fail, at the message `user`.
Str pprof_string(PprofTables *tables, uint64_t index, Str user);
uint32_t pprof_find(PprofTables *tables, const PprofTable *table, uint64_t id, Str user);

// Gives back the pages from `*start` to `end` once they are many, and then moves `*start`.
void pprof_release(const PprofTables *tables, const char **start, const char *end);
