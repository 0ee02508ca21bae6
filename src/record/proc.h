// What /proc and the kernel tell of another process's threads, none of which is stopped for it.
#pragma once
#include "base/vec.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { PROC_NAME_SIZE = 64 };

typedef struct {
  uint32_t process_id, parent_process_id;
  uint32_t inner_id;   // In its own namespace.
  uint32_t wait_count; // How often it has given up its processor to wait.
  char state;          // As ps shows it.
  char name[PROC_NAME_SIZE];
} ThreadStatus;

typedef struct {
  int64_t cpu_ns; // To a hundredth of a second.
  bool is_ending;
  uint32_t processor; // That it last ran on.
} ThreadStat;

// The scheduler's account of a thread. It is exact while the thread waits, and lags otherwise.
typedef struct {
  int64_t running_ns, runnable_ns;
  uint64_t turns;     // How often it was given a processor.
  int64_t wait_count; // How often it gave that up. Only where wake-ups are polled.
} ThreadClocks;

typedef VEC(uint32_t) Ids;

// Reads a short file from its start, and ends the text with a NUL. On failure, errno says why.
bool proc_reread(int fd, char *text, size_t size);

// The same for a thread's file. With a process id of 0, its process may be any.
bool proc_read_start(uint32_t process_id, uint32_t thread_id, const char *name, char *text,
                     size_t size);

// For a file that is read often. `*fd` is -1 at first, and keeps it open if descriptors are plenty.
bool proc_read_kept(int *fd, uint32_t process_id, uint32_t thread_id, const char *name, char *text,
                    size_t size);

// A whole file of a process, for g_free(), or null.
char *proc_read_whole(uint32_t id, const char *name, size_t *size);

// The arguments joined by spaces, and the thread's name. Both are for g_free(), or null.
char *proc_read_command(uint32_t id);
char *proc_read_name(uint32_t id);

// A number in /proc/sys, such as "kernel/pid_max", or `otherwise`.
long proc_read_setting(const char *name, long otherwise);

bool proc_read_status(uint32_t thread_id, ThreadStatus *status);
bool proc_read_stat(uint32_t thread_id, ThreadStat *stat);

// False once the thread has begun to end.
bool proc_lives_on(uint32_t thread_id);

bool proc_read_kept_clocks(int *fd, uint32_t thread_id, ThreadClocks *clocks);
bool proc_read_clocks(uint32_t thread_id, ThreadClocks *clocks);

// Whether every runnable thread of the machine, the caller included, can have one.
bool proc_has_spare_processor(void);

// The threads of a process, or with 0 all processes.
Ids proc_list(uint32_t process_id);

// The inode of a process's program, or 0.
uint64_t proc_program_inode(uint32_t process_id);

// Returns how many bytes there were before the first page that cannot be read.
size_t proc_read_memory(uint32_t thread_id, uint64_t address, void *bytes, size_t size);
