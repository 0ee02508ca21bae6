// What kind of program a file holds, decided before anything is loaded.
#pragma once
#include <elf.h>
#include <limits.h>
#include <stdbool.h>

typedef enum {
  PROGRAM_TRANSLATABLE,
  PROGRAM_SCRIPT,
  PROGRAM_TEXT, // With no "#!": the kernel refuses it, and execvp hands it to the shell.
  PROGRAM_32_BIT,
  PROGRAM_FOREIGN,
  PROGRAM_DAMAGED,
  PROGRAM_UNKNOWN,
} ProgramKind;

enum { SCRIPT_LINE_SIZE = 256, SEGMENT_HEADER_LIMIT = 128 };

typedef struct {
  int fd;
  ProgramKind kind;
  bool gains_rights; // It is set-uid or set-gid to someone else, or has capabilities.
  union {
    Elf64_Ehdr header;
    char first_line[SCRIPT_LINE_SIZE];
  };
  Elf64_Phdr segments[SEGMENT_HEADER_LIMIT];
  char loader[PATH_MAX]; // Empty for a static program.
} ProgramFile;

// Opens a file that the caller may execute and read. Returns 0 or a negative errno.
int program_file_open(ProgramFile *file, int directory, const char *path, int flags);

void program_file_read(ProgramFile *file, int fd);

// Splits a script's first line in place. `argument` is null if it has none.
bool program_file_interpreter(ProgramFile *file, char **interpreter, char **argument);

// Completes "it is ...".
const char *program_kind_description(ProgramKind kind);
