#include "symbols/perf_map.h"

#include "base/radix.h"
#include "symbols/file_times.h"

#include <fcntl.h>
#include <glib.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// Longer names are cut.
enum { LINE_SIZE = 16 * 1024 };

static FILE *open_map(const char *root, uint32_t process_id, struct timespec since) {
  g_autofree char *path = g_strdup_printf("%s/tmp/perf-%" PRIu32 ".map", root, process_id);
  int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
  if (fd < 0)
    return NULL;
  struct stat status;
  // Under root, a runtime may have become any user.
  bool is_usable = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
                   (status.st_uid == geteuid() || geteuid() == 0) &&
                   !file_time_is_after(since, status.st_mtim);
  FILE *map = is_usable ? fdopen(fd, "r") : NULL;
  if (!map)
    close(fd);
  return map;
}

FILE *perf_map_open(uint32_t process_id, struct timespec since) {
  return open_map("", process_id, since);
}

FILE *perf_map_open_within(uint32_t process_id, uint32_t inner_id, struct timespec since) {
  g_autofree char *root = g_strdup_printf("/proc/%" PRIu32 "/root", process_id);
  return open_map(root, inner_id, since);
}

// Returns how many bytes the line took in the file.
static size_t read_line(FILE *map, char line[LINE_SIZE]) {
  size_t taken = 0, kept = 0;
  for (int byte = 0; byte != '\n' && (byte = getc_unlocked(map)) != EOF; taken++)
    if (kept < LINE_SIZE - 1)
      line[kept++] = (char)byte;
  line[kept] = '\0';
  return taken;
}

static bool read_number(char **text, uint64_t *number) {
  *text += strspn(*text, " \t");
  if (!g_ascii_isxdigit(**text))
    return false;
  *number = strtoull(*text, text, HEXADECIMAL);
  return **text == ' ' || **text == '\t';
}

// Returns the name, which is empty for a bad line.
static const char *parse_line(char *line, JitRange *range) {
  return read_number(&line, &range->start) && read_number(&line, &range->size) ? g_strstrip(line)
                                                                               : "";
}

bool perf_map_next(FILE *map, JitRange *range, Str *name, Arena *arena) {
  for (char line[LINE_SIZE]; read_line(map, line);) {
    const char *text = parse_line(line, range);
    if (*text) {
      *name = str_copy(arena, str_from(text));
      return true;
    }
  }
  return false;
}

void perf_map_find(FILE *map, uint32_t log, JitQuery *queries, size_t count) {
  JitSweep *sweep = jit_sweep_start(queries, count, false);
  char line[LINE_SIZE];
  JitRange range = {.log = log};
  for (size_t size; (size = read_line(map, line)); range.record += size)
    if (*parse_line(line, &range))
      jit_sweep_add(sweep, 0, range);
  jit_sweep_finish(sweep);
}

Str perf_map_name(FILE *map, const JitRange *range, Arena *arena) {
  char line[LINE_SIZE] = "";
  if (fseeko(map, (off_t)range->record, SEEK_SET) == 0)
    read_line(map, line);
  return str_copy(arena, str_from(parse_line(line, &(JitRange){0})));
}
