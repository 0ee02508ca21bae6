#include "record/count/jit_logs.h"

#include "base/processor.h"
#include "record/clock.h"
#include "symbols/perf_map.h"

#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <unistd.h>

// Bounds a chain of forks, or a runtime that maps its dump again and again.
enum { LOG_LIMIT = 16, NO_FD = -1 };

static bool is_dump(const JitLog *log) {
  return log->dump.fd != NO_FD;
}

static void close_log(const JitLog *log) {
  if (is_dump(log))
    close(log->dump.fd);
  if (log->map)
    fclose(log->map);
}

static void add_first(JitLogs *logs, JitLog log) {
  if (logs->logs.count == LOG_LIMIT)
    close_log(&logs->logs.items[--logs->logs.count]);
  size_t others = VEC_PUSH(&logs->logs, log);
  memmove(logs->logs.items + 1, logs->logs.items, others * sizeof log);
  logs->logs.items[0] = log;
  logs->has_times |= is_dump(&log);
}

static void inherit(JitLogs *logs, JitLog log) {
  if (is_dump(&log)) {
    log.dump.fd = fcntl(log.dump.fd, F_DUPFD_CLOEXEC, 0);
    if (log.dump.fd == NO_FD)
      return;
    uint64_t now_ns = (uint64_t)clock_now_ns();
    uint64_t now_ticks = processor_time_stamp();
    log.dump.process_id = logs->process_id;
    log.dump.until_ns = MIN(log.dump.until_ns, now_ns);
    log.dump.until_ticks = MIN(log.dump.until_ticks, now_ticks);
  }
  add_first(logs, log);
}

JitLogs jit_logs_new(uint32_t process_id, const JitLogs *parent) {
  JitLogs logs = {.process_id = process_id};
  for (size_t i = parent ? parent->logs.count : 0; i > 0; i--)
    inherit(&logs, parent->logs.items[i - 1]);
  JitLog own = {.dump = {.fd = NO_FD, .process_id = process_id}};
  // Files are stamped by this clock, which lags the precise one.
  clock_gettime(CLOCK_REALTIME_COARSE, &own.started);
  add_first(&logs, own);
  return logs;
}

void jit_logs_free(JitLogs *logs) {
  VEC_EACH (log, &logs->logs)
    close_log(log);
  VEC_FREE(&logs->logs);
}

void jit_logs_add_dump(JitLogs *logs, int fd) {
  add_first(logs, (JitLog){.dump = {fd, logs->process_id, UINT64_MAX, UINT64_MAX}});
}

void jit_logs_find(JitLogs *logs, JitQuery *queries, size_t count, Profile *profile) {
  for (uint32_t id = 0; id < logs->logs.count; id++) {
    JitLog *log = &logs->logs.items[id];
    if (is_dump(log) && !jitdump_find(&log->dump, id, queries, count))
      profile_warn(profile, "a jitdump file is damaged, so some generated code has no names");
    if (log->map)
      fclose(log->map);
    if (!is_dump(log) && (log->map = perf_map_open(log->dump.process_id, log->started)))
      perf_map_find(log->map, id, queries, count);
  }
}

JitCode jit_logs_code(const JitLogs *logs, const JitRange *range, Arena *arena) {
  const JitLog *log = &logs->logs.items[range->log];
  return is_dump(log) ? jitdump_code(&log->dump, range, arena)
                      : (JitCode){.name = perf_map_name(log->map, range, arena)};
}

JitLines jit_logs_lines(const JitLogs *logs, const JitRange *range, Arena *arena) {
  return jitdump_lines(&logs->logs.items[range->log].dump, range, arena);
}
