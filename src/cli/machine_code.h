// Decodes a profile's instructions, from the code that it holds or else from the files on disk.
#pragma once
#include "query/listing.h"
#include "symbols/elf_file.h"

// Set the first three and zero the rest.
typedef struct {
  View *view;             // Takes the warnings.
  const char *executable; // From --exe, or null.
  int64_t recorded_s;

  Buckets code;    // By function.
  ElfFile **files; // By object.
  bool *was_tried; // By object.
  Arena arena;
} MachineCode;

#define AUTO_MACHINE_CODE __attribute__((cleanup(machine_code_free)))

// A Decoder for a MachineCode.
bool machine_code_decode(void *context, FunctionId function, uint64_t address, Decoded *decoded);

void machine_code_free(MachineCode *machine);
