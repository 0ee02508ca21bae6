// Decodes a profile's instructions, from the code that it holds or else from the files on disk.
#pragma once
#include "cli/reading.h"
#include "query/listing.h"
#include "symbols/elf_file.h"

typedef struct {
  View *view;             // Takes the warnings.
  const char *executable; // From --exe, or null.
  int64_t recorded_s;
  Sharing *sharing; // Null unless the code is to be passed on.

  Buckets code;    // By function.
  ElfFile **files; // By object.
  bool *was_tried; // By object.
  size_t fault_count;
  Arena arena;
  bool wants_only_files; // Set it where nobody has asked for the kernel's or generated code.
} MachineCode;

#define AUTO_MACHINE_CODE __attribute__((cleanup(machine_code_free)))

MachineCode machine_code_of(Reading *reading);

// The code from an address on, or nothing.
Str machine_code_bytes(MachineCode *machine, FunctionId function, uint64_t address);

// A Decoder for a MachineCode.
bool machine_code_decode(void *context, FunctionId function, uint64_t address, Decoded *decoded);

void machine_code_free(MachineCode *machine);
