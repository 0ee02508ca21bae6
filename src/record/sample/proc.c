#include "record/sample/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <unistd.h>

enum { DECIMAL = 10, PATH_SIZE = 96, LINE_SIZE = 128, PAGES_AT_ONCE = 256 };

int proc_open(uint32_t process_id, uint32_t thread_id, const char *name) {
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

bool proc_read_start(uint32_t process_id, uint32_t thread_id, const char *name, char *text,
                     size_t size) {
  int fd = proc_open(process_id, thread_id, name);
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

bool proc_reread_clocks(int fd, ThreadClocks *clocks) {
  char text[LINE_SIZE];
  return proc_reread(fd, text, sizeof text) && parse_clocks(text, clocks);
}

bool proc_read_clocks(uint32_t thread_id, ThreadClocks *clocks) {
  char text[LINE_SIZE];
  return proc_read_start(0, thread_id, "schedstat", text, sizeof text) &&
         parse_clocks(text, clocks);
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

// A partial read is promised only between pieces, so each page is one.
size_t proc_read_memory(uint32_t thread_id, uint64_t address, void *bytes, size_t size) {
  size_t done = 0;
  while (done < size) {
    struct iovec pages[PAGES_AT_ONCE];
    size_t count = 0, asked = 0;
    for (; count < PAGES_AT_ONCE && done + asked < size; asked += pages[count++].iov_len) {
      uint64_t start = address + done + asked;
      pages[count] =
          (struct iovec){(void *)start, MIN(PAGE_SIZE - start % PAGE_SIZE, size - done - asked)};
    }
    ssize_t copied = process_vm_readv(
        (pid_t)thread_id, &(struct iovec){(char *)bytes + done, asked}, 1, pages, count, 0);
    done += copied > 0 ? (size_t)copied : 0;
    if (copied != (ssize_t)asked)
      break;
  }
  return done;
}
