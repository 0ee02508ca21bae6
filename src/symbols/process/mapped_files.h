// The executables and libraries of a recording. Each is opened when an address first lies in it.
#pragma once
#include "symbols/process/file_search.h"
#include "symbols/process/mapping.h"
#include "symbols/process/place_rows.h"
#include "symbols/unwind/frame_rule.h"

typedef struct MappedFile MappedFile;

// Set the first three, and zero the rest.
typedef struct {
  PlaceRows *rows;
  FileSearch search;
  uint64_t debug_room; // For debug data that is inflated ahead of time, in bytes.
  VEC(MappedFile *) all, located;
  size_t prepared_count; // Of those located.
  Map by_name, by_object;
} MappedFiles;

// What a file's code tells of one address of a stack.
typedef struct {
  MappedFile *file;
  uint64_t address; // Of the instruction. Without `is_known`, an offset in the file.
  uint64_t entry;   // Of its function.
  uint64_t callee;  // For a direct call of a function in this file; otherwise 0.
  bool is_known;
  bool lacks_call; // It was given as a return address, but follows no call.
} FilePlace;

void mapped_files_free(MappedFiles *files);

MappedFile *mapped_files_add(MappedFiles *files, const Mapping *mapping, bool is_program);

FilePlace mapped_files_place(MappedFiles *files, MappedFile *file, uint64_t offset,
                             bool is_return_address);

// Starts on the debug data of the next file that was located. Returns false if there is none. Only
// a live recording has to call it.
bool mapped_files_prepare(MappedFiles *files);

LocationId mapped_files_locate(MappedFiles *files, const FilePlace *place);

// Null for no file, and for one that is not to be had.
Binary *mapped_files_binary(const MappedFile *file);

// The symbol of a function that was located here, or the empty string.
const char *mapped_files_symbol(const MappedFiles *files, const Function *function);

// Returns null where the file is not to be had.
const FrameRule *mapped_files_rule(const FilePlace *place);

// Completes the rows of the files in which something was located, and warns of those not found.
void mapped_files_finish(MappedFiles *files);
