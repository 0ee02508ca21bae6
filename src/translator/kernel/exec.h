// Follows a process into its next program, by executing the translator with that
// program's own arguments. What cannot be translated is executed natively, which
// also leaves it to the kernel to say what is wrong with a bad file.
#pragma once
#include "translator/guest/program_file.h"
#include "translator/guest/thread.h"

typedef struct {
  int directory, flags;
  const char *path;
  uint64_t arguments, environment;
} ExecRequest;

// execve or execveat.
int64_t exec_run(Thread *thread, const SystemCall *call);

// For the first program: returns its open file if this translator can load it
// as it stands, and otherwise executes another or refuses with the reason.
int exec_first(const ExecRequest *request);
