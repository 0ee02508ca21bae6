#include "translator/kernel/maps.h"

#include "translator/cache/cache.h"
#include "translator/host/channel.h"
#include "translator/host/maps_reader.h"
#include "translator/kernel/mappings.h"
#include "translator/kernel/paths.h"
#include "translator/repeatable/addresses.h"
#include "translator/repeatable/start_stack.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/uio.h>

static bool is_ours(const MapsLine *line) {
  bool is_segment = strncmp(line->name, "/SYSV", strlen("/SYSV")) == 0;
  return (line->start >= cache_start() && line->end <= cache_end()) ||
         system_is_own_file(line->start) || (is_segment && channel_owns_segment((int)line->inode));
}

static bool write_line(int fd, const MapsLine *line) {
  enum { NAME_COLUMN = 73 };
  char changed[2 * NAME_COLUMN];
  const char *text = changed;
  if (line->end && is_ours(line))
    snprintf(changed, sizeof changed, "%08lx-%08lx ---p 00000000 00:00 0 ", line->start, line->end);
  else if (!line->name[0] && mappings_overlap_emulated_heap(line->start, line->end))
    snprintf(changed, sizeof changed, "%-*s[heap]", NAME_COLUMN, line->text);
  else if (is_repeatable && line->end && line->start == start_stack_vdso)
    snprintf(changed, sizeof changed, "%-*s[vdso]", NAME_COLUMN, line->text);
  else
    text = line->text;
  struct iovec parts[] = {{(void *)text, strlen(text)}, {"\n", 1}};
  return SYSTEM_CALL(SYS_writev, fd, WORD(parts), sizeof parts / sizeof *parts) > 0;
}

// Every path to a thread's or its process's file starts with the process's folder.
static bool is_own(int fd) {
  char path[sizeof "/proc/4294967295/task/4294967295/smaps"], folder[sizeof path];
  path_of_descriptor(fd, path, sizeof path);
  int length = snprintf(folder, sizeof folder, "/proc/%d/", (int)SYSTEM_CALL(SYS_getpid, 0));
  return strncmp(path, folder, length) == 0;
}

// Writing past the limit would raise SIGXFSZ.
static bool may_write_files(void) {
  struct rlimit limit = {0};
  SYSTEM_CALL(SYS_getrlimit, RLIMIT_FSIZE, WORD(&limit));
  return limit.rlim_cur == RLIM_INFINITY;
}

void maps_filter(int fd) {
  int copy = is_own(fd) && may_write_files()
                 ? (int)SYSTEM_CALL(SYS_memfd_create, WORD("maps"), MFD_CLOEXEC)
                 : -1;
  if (copy < 0)
    return;
  MapsReader reader = {.fd = fd};
  bool is_whole = true;
  bool is_left_out = false;
  for (MapsLine line; is_whole && maps_reader_next(&reader, &line);) {
    // In smaps, lines without addresses are about the mapping before them.
    if (is_repeatable && line.end)
      is_left_out = addresses_are_foreign(line.start, line.end);
    is_whole = is_left_out || write_line(copy, &line);
  }
  if (is_whole && reader.end)
    SYSTEM_CALL(SYS_dup3, copy, fd,
                SYSTEM_CALL(SYS_fcntl, fd, F_GETFD) & FD_CLOEXEC ? O_CLOEXEC : 0);
  SYSTEM_CALL(SYS_close, copy);
  SYSTEM_CALL(SYS_lseek, fd, 0, SEEK_SET);
}
