// Writes the strings, mappings, functions and locations of a pprof file, each when first wanted.
#pragma once
#include "base/map.h"
#include "formats/pprof/schema.h"
#include "model/profile.h"

typedef struct {
  const Profile *profile;
  bool has_addresses;
  Encoded out;
  Strings strings;
  Map functions, locations;
} ExportTables;

// `profile` must be set. All of the profile's objects become mappings, the program first.
void export_tables_start(ExportTables *tables);

// Adds the strings to `out`. Nothing may be asked for afterwards.
void export_tables_finish(ExportTables *tables);
void export_tables_free(ExportTables *tables);

// Each returns the number by which the file knows it.
uint64_t export_tables_string(ExportTables *tables, Str text);
uint64_t export_tables_location(ExportTables *tables, LocationId location);

// A location for somewhere in a function, which may be MERGED_FUNCTION.
uint64_t export_tables_function(ExportTables *tables, FunctionId function);
