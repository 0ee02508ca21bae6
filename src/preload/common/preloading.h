// Gets a library into a program and its descendants without their seeing it in the environment.
// The recorder uses this too. Nothing here allocates, as it also runs between vfork and exec.
#pragma once
#include <elf.h>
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

// The second is for one that is set-uid, unreadable, or for another processor.
enum { PROGRAM_CANNOT_RUN = -1, PROGRAM_IS_CLOSED = -2 };

// Returns a descriptor of the ELF file that would run, which for a script is its interpreter; or
// one of the above.
long preloading_open_program(const char *path, Elf64_Ehdr *header);

// Whether our real and effective ids agree, without which a loader takes no orders.
bool preloading_has_one_identity(void);

// Whether a variable tells that a recorder is starting the program.
bool preloading_is_for_recorder(const char *variable);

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
