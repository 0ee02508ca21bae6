// Locates the frames of heap profilers, which say where a frame stands but not where its function
// is defined. Lines of headers may turn up in any function, so only two different C or C++ source
// files tell functions of one name apart.
#pragma once
#include "formats/stack_rows.h"

typedef struct {
  StringId first_file, source_file;
} FunctionHome;

// Set the first two and zero the rest.
typedef struct {
  Profile *profile;
  StackRows *rows;
  Map home_ids; // By name and object.
  VEC(FunctionHome) homes;
} HeapFrames;

void heap_frames_free(HeapFrames *frames);

// As stack_rows_locate(). `address` is that at run time, and only names a frame that has no name.
LocationId heap_frames_locate(HeapFrames *frames, LocationId outer, NamedFrame frame,
                              uint64_t address);
