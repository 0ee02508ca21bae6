// The files that a pprof profile's addresses lie in. Mappings are given by the file's ids, and one
// that does not exist counts as none, as it does in pprof.
#pragma once
#include "formats/pprof/tables.h"
#include "formats/stack_rows.h"

typedef struct PprofMappings PprofMappings;

PprofMappings *pprof_mappings_new(PprofTables *tables, Profile *profile, StackRows *rows);
void pprof_mappings_free(PprofMappings *mappings);

// The object and address of a frame that the file names.
NamedFrame pprof_mappings_place(PprofMappings *mappings, uint64_t id, uint64_t address);

// For a frame that it does not name. pprof_mappings_finish() names it from the mapped file.
LocationId pprof_mappings_locate(PprofMappings *mappings, uint64_t id, uint64_t address,
                                 bool is_leaf);
void pprof_mappings_finish(PprofMappings *mappings);
