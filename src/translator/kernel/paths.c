#include "translator/kernel/paths.h"

#include "translator/guest/memory.h"
#include "translator/host/channel.h"
#include "translator/host/maps_reader.h"
#include "translator/kernel/maps.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

// Longer paths are not taken for ones into /proc, which spares other calls a long copy.
enum { LONGEST_PROC_PATH = 64 };

static char program[PATH_MAX], translator[PATH_MAX];
static char kept_program[LONGEST_PROC_PATH]; // Leads to it even if it is deleted or replaced.
static struct stat program_status;

static void read_link(int directory, const char *link, char *path, size_t capacity) {
  int64_t length = SYSTEM_CALL(SYS_readlinkat, directory, WORD(link), WORD(path), capacity - 1);
  path[length > 0 ? length : 0] = '\0';
}

void path_of_descriptor(int fd, char *path, size_t capacity) {
  char link[LONGEST_PROC_PATH];
  snprintf(link, sizeof link, "/proc/thread-self/fd/%d", fd);
  read_link(AT_FDCWD, link, path, capacity);
}

void paths_set_program(int fd, int kept_fd) {
  read_link(AT_FDCWD, "/proc/self/exe", translator, sizeof translator);
  path_of_descriptor(fd, program, sizeof program);
  SYSTEM_CALL(SYS_fstat, fd, WORD(&program_status));
  snprintf(kept_program, sizeof kept_program, "/proc/%u/fd/%d",
           channel_session()->recorder & FUTEX_TID_MASK, kept_fd);
}

static bool leads_to_program(const char *path) {
  struct stat status = {0};
  return SYSTEM_CALL(SYS_stat, WORD(path), WORD(&status)) == 0 &&
         status.st_dev == program_status.st_dev && status.st_ino == program_status.st_ino;
}

static const char *last_part(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

static bool is_own_link(const char *path) {
  char by_id[LONGEST_PROC_PATH];
  snprintf(by_id, sizeof by_id, "/proc/%d/exe", (int)SYSTEM_CALL(SYS_getpid, 0));
  return strcmp(path, "/proc/self/exe") == 0 || strcmp(path, by_id) == 0 ||
         strcmp(path, "/proc/thread-self/exe") == 0;
}

static int open_beside(int directory, const char *link, const char *name) {
  char path[2 * LONGEST_PROC_PATH];
  snprintf(path, sizeof path, "%.*s%s", (int)(last_part(link) - link), link, name);
  return (int)SYSTEM_CALL(SYS_openat, directory, WORD(path), O_RDONLY | O_CLOEXEC);
}

static uint64_t read_entry_point(int directory, const char *link) {
  int fd = open_beside(directory, link, "auxv");
  Elf64_auxv_t entry = {0};
  while (SYSTEM_CALL(SYS_read, fd, WORD(&entry), sizeof entry) > 0 && entry.a_type != AT_ENTRY)
    continue;
  SYSTEM_CALL(SYS_close, fd);
  return entry.a_type == AT_ENTRY ? entry.a_un.a_val : 0;
}

// A process's program is the file that is mapped at its entry point.
static bool find_program(int directory, const char *link, char *path) {
  uint64_t entry = read_entry_point(directory, link);
  MapsReader reader = {.fd = open_beside(directory, link, "maps")};
  MapsLine line;
  while (maps_reader_next(&reader, &line) && line.end <= entry)
    continue;
  SYSTEM_CALL(SYS_close, reader.fd);
  snprintf(path, PATH_MAX, "%s", line.name);
  return line.start <= entry && *path;
}

const char *paths_translate(int directory, const char *path, char *buffer) {
  if (strcmp(last_part(path), "exe") != 0)
    return path;
  if (is_own_link(path) && *program)
    return !leads_to_program(program) && leads_to_program(kept_program) ? kept_program : program;
  read_link(directory, path, buffer, PATH_MAX);
  return *translator && strcmp(buffer, translator) == 0 && find_program(directory, path, buffer)
             ? buffer
             : path;
}

typedef struct {
  char given[LONGEST_PROC_PATH], buffer[PATH_MAX];
} PathArgument;

// Returns null if the path stands as it is.
static const char *translate_argument(PathArgument *path, const SystemCall *call, int index) {
  if (!call->arguments[index] ||
      guest_read_string(path->given, call->arguments[index], sizeof path->given) < 0)
    path->given[0] = '\0';
  const char *target =
      paths_translate(index ? (int)call->arguments[0] : AT_FDCWD, path->given, path->buffer);
  return target == path->given ? NULL : target;
}

static int64_t run_with_path(Thread *thread, const SystemCall *call, int index, const char *path) {
  SystemCall changed = *call;
  if (path)
    changed.arguments[index] = WORD(path);
  return switch_system_call(&changed, thread);
}

int64_t paths_follow(Thread *thread, const SystemCall *call, int index) {
  PathArgument path;
  return run_with_path(thread, call, index, translate_argument(&path, call, index));
}

int64_t paths_open(Thread *thread, const SystemCall *call, int index, uint64_t flags) {
  PathArgument path;
  const char *target = translate_argument(&path, call, index);
  if (flags & O_NOFOLLOW)
    target = NULL;
  // The kernel does not know that the program is running, and would let it be written.
  if (target && (flags & O_ACCMODE) != O_RDONLY)
    return -ETXTBSY;
  int64_t fd = run_with_path(thread, call, index, target);
  const char *name = last_part(path.given);
  if (fd >= 0 && (strcmp(name, "maps") == 0 || strcmp(name, "smaps") == 0))
    maps_filter((int)fd);
  return fd;
}

int64_t paths_read_link(Thread *thread, const SystemCall *call, int index) {
  PathArgument path;
  int capacity = (int)call->arguments[index + 2];
  const char *target = capacity > 0 ? translate_argument(&path, call, index) : NULL;
  if (!target || target == kept_program)
    return run_with_path(thread, call, index, target);
  size_t length = strnlen(target, capacity);
  return guest_write(call->arguments[index + 1], target, length) ? (int64_t)length : -EFAULT;
}
