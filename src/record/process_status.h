// What /proc says of a process.
#pragma once
#include <stdbool.h>
#include <sys/types.h>

typedef struct {
  bool is_alive; // A zombie is not.
  pid_t parent;  // 0 if the process is gone.
} ProcessStatus;

ProcessStatus process_status(pid_t process_id);
