#include "record/valgrind/log.h"

#include <fcntl.h>
#include <unistd.h>

static void add_prefix(GString *text, const Log *log) {
  enum { MS_PER_S = 1000, S_PER_MINUTE = 60, MINUTES_PER_HOUR = 60, HOURS_PER_DAY = 24 };
  g_string_append(text, "==");
  if (log->options->stamps_time) {
    long ms = (g_get_monotonic_time() - log->start_us) / G_TIME_SPAN_MILLISECOND;
    long seconds = ms / MS_PER_S, minutes = seconds / S_PER_MINUTE;
    long hours = minutes / MINUTES_PER_HOUR;
    g_string_append_printf(text, "%02ld:%02ld:%02ld:%02ld.%03ld ", hours / HOURS_PER_DAY,
                           hours % HOURS_PER_DAY, minutes % MINUTES_PER_HOUR,
                           seconds % S_PER_MINUTE, ms % MS_PER_S);
  }
  g_string_append_printf(text, "%d== ", log->process_id);
}

// A log that cannot be written leaves nowhere to say so.
static void deliver(const Log *log, const GString *text) {
  int fd = log->path ? open(log->path, O_WRONLY | O_APPEND | O_CLOEXEC) : (int)log->options->log_fd;
  for (ssize_t done = 0, size = 1; size > 0 && (size_t)done < text->len; done += size)
    size = write(fd, text->str + done, text->len - (size_t)done);
  if (log->path && fd >= 0)
    close(fd);
}

static void write_lines(const Log *log, const char *lines) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (const char *at = lines; *at; at++) {
    if (at == lines || at[-1] == '\n')
      add_prefix(text, log);
    g_string_append_c(text, *at != '\n' && g_ascii_iscntrl(*at) ? '?' : *at);
  }
  if (!log->is_silenced)
    deliver(log, text);
}

void log_note(const Log *log, const char *text) {
  if (log->options->verbosity > 0)
    write_lines(log, text);
}

void log_problem(const Log *log, const char *kind, const char *message) {
  g_autofree char *line = g_strdup_printf("%s: %s\n", kind, message);
  write_lines(log, line);
}

void log_greet(const Log *log, const char *command, pid_t parent) {
  const char *tool = tool_name(log->options->tool);
  g_autofree char *one_line = g_strdelimit(g_strdup(command), "\n", ' ');
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_append_printf(text, "%c%s, as quern " QUERN_VERSION " stands in for it\nCommand: %s\n",
                         g_ascii_toupper(*tool), tool + 1, one_line);
  if (log->path)
    g_string_append_printf(text, "Parent PID: %d\n", parent);
  log_note(log, g_string_append_c(text, '\n')->str);
}
