// An ELF executable or library, with its separate debug file if one is found.
// Addresses are those of the file, before any load bias. One thread uses a
// Binary at a time, but different Binaries are independent.
#pragma once
#include "base/error.h"
#include "base/str.h"
#include "model/profile.h"
#include "symbols/demangle.h"
#include "symbols/object_rows.h"
#include "symbols/symbol_table.h"

#include <stdint.h>

typedef struct Binary Binary;

typedef enum {
  RANGE_FUNCTION, // A function, or a part of one that lies elsewhere, such as "f.cold".
  RANGE_STUBS,    // Procedure linkage tables.
} CodeRangeKind;

typedef struct {
  uint64_t start, end;
  uint64_t entry; // Of the function that the range belongs to.
  CodeRangeKind kind;
} CodeRange;

// Takes over `fd` and keeps it, so that the file may be deleted afterwards.
Binary *binary_open(int fd, const char *path, Error *error);

// Takes over `file`.
Binary *binary_from_file(ElfFile *file);

// For the vDSO. Copies `image`.
Binary *binary_open_image(Str image, const char *name, Error *error);

void binary_close(Binary *binary);

// Finds the address at which the byte at `file_offset` is loaded, for an offset
// in the pages of an executable segment.
bool binary_address_of_offset(const Binary *binary, uint64_t file_offset, uint64_t *address);

// Returns ranges sorted by address and disjoint, from symbols and unwind tables.
// Code that has no known owner is left out, such as the nameless cold part of a
// stripped function. The profiled program waits for this, so it reads no DWARF.
const CodeRange *binary_code_ranges(Binary *binary, size_t *count);

// Returns the range that holds `address`, or else the gap around it, as a function of its own.
CodeRange binary_range_at(Binary *binary, uint64_t address);

// False in such a gap.
bool binary_owns_address(Binary *binary, uint64_t address);

// Returns null unless a symbol is at exactly `address`.
const Symbol *binary_symbol_at(Binary *binary, uint64_t address);

const ElfFile *binary_file(const Binary *binary);

// Returns the separate debug file if there is one, else the binary's own.
const ElfFile *binary_debug_file(Binary *binary);

// The names hold during the call. `symbol` is null for an inlined function, which has no entry.
typedef void NameVisitor(void *context, FunctionNames names, const char *symbol, uint64_t entry);

// Visits every symbol at the entry of a function, aliases too.
void binary_visit_functions(Binary *binary, NameVisitor *visit, void *context);

// Visits the functions of which debug data says that they were inlined somewhere. It reads it all.
void binary_visit_inlined(Binary *binary, NameVisitor *visit, void *context);

typedef struct {
  uint64_t start, end; // Of all that is loaded.
  uint64_t thread_local_size;
  Symbols variables; // The caller's to free.
  const Symbols *functions;
  bool is_system;
} BinaryData;

// After binary_code_ranges. Names last as long as the binary.
BinaryData binary_data(const Binary *binary);

// Does ahead of time the slow part of binary_symbolize that needs no addresses.
// Optional: a recorder calls it while the program runs.
void binary_prepare(Binary *binary);

// In its place, and only once: inflates the debug data on another thread, if it fits into `room`
// bytes, from which it is taken. Meanwhile the binary answers questions about addresses.
void binary_prepare_aside(Binary *binary, uint64_t *room);

// Makes later calls of binary_symbolize quick, at the price of memory.
void binary_keep_debug_data(Binary *binary);

// Completes the rows of `object`, of which the caller has set only the path and
// OBJECT_IS_PROGRAM, its functions' addresses, and their locations' addresses.
// Adds names, files, lines, inlined calls, machine code and warnings. Each call scans
// the profile's locations once. A function that already has a name keeps it.
void binary_symbolize(Binary *binary, Profile *profile, ObjectId object);

// The same without the scan, for a recording that may have thousands of objects.
void binary_symbolize_rows(Binary *binary, const ObjectRows *rows);
