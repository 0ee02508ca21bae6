// What the fuzz targets share. A target gives some bytes to a parser, and aborts on a fault.
#pragma once
#include "base/str.h"
#include "formats/formats.h"

#include <stdint.h>

typedef struct Target Target;

struct Target {
  const char *name; // Also that of its folder in seeds/.
  void (*run)(const Target *target, Str data);
  const Format *format; // Null unless it reads profiles.
  // A replay puts each profile to every use. Fuzzing picks one, to keep its runs short.
  bool is_thorough;
  uint32_t salt; // Changes that pick, so that the corpus meets other uses in each run.
};

// The names: one for each reader in the table of formats, and then those of the other parsers.
void targets_print(void);

// Exits if there is none.
Target targets_find(const char *name);

_Noreturn void harness_fault(const char *format, ...) __attribute__((format(printf, 1, 2)));

// The program that some seeds were recorded from, if the working folder has one; or null.
const char *harness_executable(void);

// A file in memory. It has a path, since readers take one.
typedef struct {
  int descriptor;
  char path[sizeof "/proc/self/fd/2147483647"];
} MemoryFile;

#define AUTO_MEMORY_FILE __attribute__((cleanup(memory_file_close)))

MemoryFile memory_file_of(Str content);
void memory_file_close(MemoryFile *file);
