#include "translator/kernel/paths.h"

#include "translator/guest/memory.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_LINK_NAME = 32 };

static char program[PATH_MAX];

void path_of_descriptor(int fd, char *path, size_t capacity) {
  char link[LONGEST_LINK_NAME];
  snprintf(link, sizeof link, "/proc/thread-self/fd/%d", fd);
  int64_t length = SYSTEM_CALL(SYS_readlink, WORD(link), WORD(path), capacity - 1);
  path[length > 0 ? length : 0] = '\0';
}

void paths_set_program(int fd) {
  path_of_descriptor(fd, program, sizeof program);
}

const char *paths_translate(const char *path) {
  if (strncmp(path, "/proc/", strlen("/proc/")) != 0)
    return path;
  char by_id[LONGEST_LINK_NAME];
  snprintf(by_id, sizeof by_id, "/proc/%d/exe", (int)SYSTEM_CALL(SYS_getpid, 0));
  bool is_own = strcmp(path, "/proc/self/exe") == 0 || strcmp(path, by_id) == 0 ||
                strcmp(path, "/proc/thread-self/exe") == 0;
  return is_own ? program : path;
}

static bool names_own_link(uint64_t address) {
  char path[LONGEST_LINK_NAME];
  return address && guest_read_string(path, address, sizeof path) > 0 &&
         paths_translate(path) == program;
}

int64_t paths_follow(Thread *thread, const SystemCall *call, int index) {
  SystemCall changed = *call;
  if (names_own_link(call->arguments[index]))
    changed.arguments[index] = WORD(program);
  return switch_system_call(&changed, thread);
}

int64_t paths_read_link(Thread *thread, const SystemCall *call, int index) {
  int capacity = (int)call->arguments[index + 2];
  if (capacity <= 0 || !names_own_link(call->arguments[index]))
    return switch_system_call(call, thread);
  size_t length = strnlen(program, capacity);
  return guest_write(call->arguments[index + 1], program, length) ? (int64_t)length : -EFAULT;
}
