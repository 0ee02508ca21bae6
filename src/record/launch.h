// Starts the program that a recorder measures, and stands in for it: signals sent
// to the recorder go on to the program, and the recorder ends as the program did.
#pragma once
#include "base/error.h"
#include "record/witness.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/types.h>

typedef struct {
  pid_t process;
  int failure; // The error number with which execve failed.
  Witness witness;
  sigset_t original_mask;
  struct sigaction original_child_action;
  struct rlimit original_file_limit;
} Launch;

// Finds a command as a shell would. A name with a slash is returned unchecked.
// Returns a path for g_free(), or null with an error.
char *launch_find_program(const char *name, Error *error);

// Call before starting any thread, so that only launch_wait receives signals. The program gets
// the signal mask and the limit on descriptors that we have now.
void launch_prepare(Launch *launch);

bool launch_start(Launch *launch, const char *path, char *const *arguments,
                  char *const *environment, Error *error);

// After a start that failed: text that the kernel cannot execute is a script for the shell.
// Returns the command to start in its place, for g_strfreev(), or null.
char **launch_as_script(const Launch *launch, const char *path, char *const *arguments);

// Leaves the program a zombie, which /proc still tells of.
void launch_await_end(const Launch *launch);

// Returns the status as waitpid gives it.
int launch_wait(const Launch *launch);

// Dies by the program's signal, or returns its exit status.
int launch_end_alike(int wait_status);
