// Asks a running recorder to dump, zero or switch a process. The session is found among the
// process's mappings, and only its owner may attach it.
#pragma once
#include "base/error.h"
#include "translator/protocol.h"

#include <sys/types.h>

// A recorder's own id stands for all its processes. `name` is for a dump, and may be null.
// Returns when the command has been carried out.
bool control_send(pid_t process_id, ControlCommand command, const char *name, Error *error);

// Says whether the process is a program of ours that the stand-in for Callgrind runs.
bool control_is_callgrind_run(pid_t process_id);
