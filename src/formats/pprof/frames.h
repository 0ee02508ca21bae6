// Turns a pprof file's locations into ours, each when a sample first has it.
#pragma once
#include "formats/pprof/tables.h"
#include "formats/stack_rows.h"

typedef struct PprofFrames PprofFrames;

PprofFrames *pprof_frames_new(PprofTables *tables, Profile *profile, StackRows *rows);
void pprof_frames_free(PprofFrames *frames);

// `ids` are the sample's locations, innermost first. Frames that the file wants dropped are.
bool pprof_frames_place(PprofFrames *frames, const Varints *ids, Str sample, StackPlace *place);

// Names the locations that came without.
void pprof_frames_finish(PprofFrames *frames);
