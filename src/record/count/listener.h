// For a recorder that writes each process's counts by themselves, as it goes. Each process then
// has a Recording of its own. The server's thread calls these, while the process waits.
#pragma once
#include "record/count/process.h"

struct Listener {
  void *context;
  void (*began)(void *context, const Process *process, bool is_fork);
  // About the program, or one argument, of an exec by this process or by a vfork child of it.
  bool (*skips)(void *context, const Process *process, const Request *request);
  void (*will_exec)(void *context, pid_t process_id);
  // For these two, its counts are ready for process_take_profile. One that `is_gone` was killed,
  // or has executed another program.
  void (*dumped)(void *context, Process *process, const char *description);
  void (*ended)(void *context, Process *process, bool is_gone);
};
