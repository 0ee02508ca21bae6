// Gets a library into a program and its descendants without their seeing it in the environment.
// The recorder uses this too. Nothing here allocates, as it also runs between vfork and exec.
#pragma once
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PRELOAD_SESSION_VARIABLE "QUERN_SESSION="

enum { PRELOAD_ADDED_VARIABLES = 2, PRELOAD_SESSION_VARIABLE_SIZE = 32 };
enum { PRELOAD_LEAST_ADDRESS_SPACE = 1 << 30 };

typedef struct {
  uint64_t loader_device, loader_inode; // The library is built for this loader's C library.
  uint64_t pid_namespace; // Its inode. In another, ids would mean nothing to the recorder.
  int session_id;
  bool goes_first; // Before the libraries that the user preloads.
  char library[PATH_MAX];
  char session_variable[PRELOAD_SESSION_VARIABLE_SIZE];
} Preloading;

typedef struct {
  char text[PATH_MAX];
} PreloadVariable;

// False where the loader would ignore the library or complain of it, or where there is no loader.
bool preloading_suits(const Preloading *preloading, const char *program);

size_t preloading_count_variables(char *const *environment);

// `result` needs room for the environment, the added variables and a null. Returns false if the
// environment must stay as it is.
bool preloading_add(const Preloading *preloading, char *const *environment, char **result,
                    PreloadVariable *room);

// Takes the added variables out of the environment that the kernel laid out, and returns the
// session's id, or -1 if they are not there.
int preloading_remove(char **environment);
