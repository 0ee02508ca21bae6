#include "record/proc.h"

#include "base/processor.h"
#include "base/radix.h"
#include "base/time_units.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <sys/uio.h>
#include <unistd.h>

enum { PATH_SIZE = 96, LINE_SIZE = 128, STAT_SIZE = 1024, PAGES_AT_ONCE = 256 };

static int open_file(uint32_t process_id, uint32_t thread_id, const char *name) {
  char path[PATH_SIZE];
  snprintf(path, sizeof path, "/proc/%" PRIu32 "/task/%" PRIu32 "/%s", process_id ?: thread_id,
           thread_id, name);
  return open(path, O_RDONLY | O_CLOEXEC);
}

bool proc_reread(int fd, char *text, size_t size) {
  ssize_t count = pread(fd, text, size - 1, 0);
  text[count > 0 ? count : 0] = '\0';
  errno = count ? errno : ESRCH;
  return count > 0;
}

// Half of the descriptors stay free for the files of code, and for those that are read in passing.
bool proc_read_kept(int *fd, uint32_t process_id, uint32_t thread_id, const char *name, char *text,
                    size_t size) {
  if (*fd >= 0)
    return proc_reread(*fd, text, size);
  *fd = open_file(process_id, thread_id, name);
  bool is_read = *fd >= 0 && proc_reread(*fd, text, size);
  if (*fd >= getdtablesize() / 2) {
    close(*fd);
    *fd = -1;
  }
  return is_read;
}

bool proc_read_start(uint32_t process_id, uint32_t thread_id, const char *name, char *text,
                     size_t size) {
  int fd = open_file(process_id, thread_id, name);
  if (fd < 0)
    return false;
  bool is_read = proc_reread(fd, text, size);
  close(fd);
  return is_read;
}

char *proc_read_whole(uint32_t id, const char *name, size_t *size) {
  g_autofree char *path = g_strdup_printf("/proc/%" PRIu32 "/%s", id, name);
  char *text = NULL;
  return g_file_get_contents(path, &text, size, NULL) ? text : NULL;
}

char *proc_read_command(uint32_t id) {
  size_t size = 0;
  char *text = proc_read_whole(id, "cmdline", &size);
  for (size_t i = 0; i + 1 < size; i++)
    text[i] = text[i] ?: ' ';
  return text;
}

char *proc_read_name(uint32_t id) {
  char *name = proc_read_whole(id, "comm", NULL);
  return name ? g_strchomp(name) : NULL;
}

long proc_read_setting(const char *name, long otherwise) {
  g_autofree char *path = g_strconcat("/proc/sys/", name, NULL);
  g_autofree char *text = NULL;
  return g_file_get_contents(path, &text, NULL, NULL) ? strtol(text, NULL, DECIMAL) : otherwise;
}

// The last number on the line that starts with `key`. A name's line end is escaped.
static uint32_t read_field(const char *text, const char *key) {
  char *rest = strstr(text, key);
  uint32_t value = 0;
  for (rest = rest ? rest + strlen(key) : NULL; rest && *rest == '\t';)
    value = (uint32_t)strtoul(rest + 1, &rest, DECIMAL);
  return value;
}

bool proc_read_status(uint32_t thread_id, ThreadStatus *status) {
  g_autofree char *text = proc_read_whole(thread_id, "status", NULL);
  if (!text || !g_str_has_prefix(text, "Name:\t"))
    return false;
  const char *state = strstr(text, "\nState:\t");
  *status = (ThreadStatus){.process_id = read_field(text, "\nTgid:"),
                           .parent_process_id = read_field(text, "\nPPid:"),
                           .inner_id = read_field(text, "\nNSpid:") ?: thread_id,
                           .wait_count = read_field(text, "\nvoluntary_ctxt_switches:"),
                           .state = state ? state[strlen("\nState:\t")] : 'X'};
  const char *name = text + strlen("Name:\t");
  g_strlcpy(status->name, name, MIN(strcspn(name, "\n") + 1, sizeof status->name));
  return status->process_id != 0;
}

static bool parse_clocks(char *rest, ThreadClocks *clocks) {
  clocks->running_ns = strtoll(rest, &rest, DECIMAL);
  clocks->runnable_ns = strtoll(rest, &rest, DECIMAL);
  clocks->turns = strtoull(rest, &rest, DECIMAL);
  return true;
}

bool proc_read_kept_clocks(int *fd, uint32_t thread_id, ThreadClocks *clocks) {
  char text[LINE_SIZE];
  return proc_read_kept(fd, 0, thread_id, "schedstat", text, sizeof text) &&
         parse_clocks(text, clocks);
}

bool proc_read_clocks(uint32_t thread_id, ThreadClocks *clocks) {
  char text[LINE_SIZE];
  return proc_read_start(0, thread_id, "schedstat", text, sizeof text) &&
         parse_clocks(text, clocks);
}

// "PID (NAME) STATE ...", where the name may hold anything.
bool proc_read_stat(uint32_t thread_id, ThreadStat *stat) {
  enum { STATE = 3, FLAGS = 9, USER_TICKS = 14, SYSTEM_TICKS = 15, PROCESSOR = 39, PF_EXITING = 4 };
  char text[STAT_SIZE];
  char *rest = proc_read_start(0, thread_id, "stat", text, sizeof text) ? strrchr(text, ')') : NULL;
  if (!rest)
    return false;
  int64_t fields[PROCESSOR + 1];
  rest += strlen(") S");
  for (int i = STATE + 1; i <= PROCESSOR; i++)
    fields[i] = strtoll(rest, &rest, DECIMAL);
  int64_t tick_ns = NS_PER_S / sysconf(_SC_CLK_TCK);
  *stat = (ThreadStat){(fields[USER_TICKS] + fields[SYSTEM_TICKS]) * tick_ns,
                       fields[FLAGS] & PF_EXITING, (uint32_t)fields[PROCESSOR]};
  return true;
}

bool proc_lives_on(uint32_t thread_id) {
  ThreadStat stat;
  return proc_read_stat(thread_id, &stat) && !stat.is_ending;
}

// "LOAD LOAD LOAD RUNNABLE/ALL LAST_ID"
bool proc_has_spare_processor(void) {
  g_autofree char *text = NULL;
  char *slash = g_file_get_contents("/proc/loadavg", &text, NULL, NULL) ? strchr(text, '/') : NULL;
  const char *field = slash ? memrchr(text, ' ', (size_t)(slash - text)) : NULL;
  return field && strtol(field, NULL, DECIMAL) <= get_nprocs();
}

Ids proc_list(uint32_t process_id) {
  g_autofree char *path =
      process_id ? g_strdup_printf("/proc/%" PRIu32 "/task", process_id) : g_strdup("/proc");
  g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
  Ids ids = {0};
  for (const char *name; folder && (name = g_dir_read_name(folder));)
    if (g_ascii_isdigit(*name))
      VEC_PUSH(&ids, (uint32_t)strtoul(name, NULL, DECIMAL));
  return ids;
}

uint64_t proc_program_inode(uint32_t process_id) {
  char path[PATH_SIZE];
  snprintf(path, sizeof path, "/proc/%" PRIu32 "/exe", process_id);
  struct stat status;
  return stat(path, &status) == 0 ? status.st_ino : 0;
}

// Slower, but open to us where a filter of system calls denies the other way.
static size_t read_memory_file(uint32_t thread_id, uint64_t address, void *bytes, size_t size) {
  int fd = open_file(0, thread_id, "mem");
  if (fd < 0)
    return 0;
  ssize_t copied = pread(fd, bytes, size, (off_t)address);
  close(fd);
  return copied > 0 ? (size_t)copied : 0;
}

// A partial read is promised only between pieces, so each page is one.
size_t proc_read_memory(uint32_t thread_id, uint64_t address, void *bytes, size_t size) {
  size_t done = 0;
  while (done < size) {
    struct iovec pages[PAGES_AT_ONCE];
    size_t count = 0, asked = 0;
    for (; count < PAGES_AT_ONCE && done + asked < size; asked += pages[count++].iov_len) {
      uint64_t start = address + done + asked;
      pages[count] = (struct iovec){
          (void *)start, MIN(SMALLEST_PAGE - start % SMALLEST_PAGE, size - done - asked)};
    }
    ssize_t copied = process_vm_readv(
        (pid_t)thread_id, &(struct iovec){(char *)bytes + done, asked}, 1, pages, count, 0);
    if (copied < 0 && errno != EFAULT && errno != ESRCH)
      return read_memory_file(thread_id, address, bytes, size);
    done += copied > 0 ? (size_t)copied : 0;
    if (copied != (ssize_t)asked)
      break;
  }
  return done;
}
