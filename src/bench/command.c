#include "bench/command.h"

#include "base/amount.h"
#include "base/str_ends.h"
#include "record/clock.h"
#include "record/launch.h"
#include "record/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KIBIBYTE = 1024, SHOWN_ERROR_BYTES = 600 };
enum { STATUS_NOT_RUN = 127 };

static sigset_t held_signals, original_mask;
static int received_signal;

static char **copy_words(Arena *arena, char **to, const char *const *words) {
  for (; *words; words++)
    *to++ = (char *)str_copy(arena, str_from(*words)).data;
  return to;
}

// A first word that is no program may be an assignment, or one of the shell's own commands.
static bool is_plain(const char *text, char ***words) {
  if (strpbrk(text, "|&;<>()$`*?[]{}~#!\n") || !g_shell_parse_argv(text, NULL, words, NULL) ||
      strchr(**words, '='))
    return false;
  Error ignored;
  g_autofree char *program = launch_find_program(**words, &ignored);
  return program;
}

char **command_words(Arena *arena, const char *text) {
  g_auto(GStrv) words = NULL;
  const char *const *chosen = is_plain(text, &words)
                                  ? (const char *const *)words
                                  : (const char *[]){"/bin/sh", "-c", text, NULL};
  char **copy = (char **)arena_new(arena, g_strv_length((char **)chosen) + 1, sizeof *copy);
  copy_words(arena, copy, chosen);
  return copy;
}

char **command_recorded(Arena *arena, const char *const *recorder, const char *profile_path,
                        char *const *words) {
  g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
  const char *start[] = {self ?: "quern", NULL},
             *middle[] = {"--internal", "-q", "-o", profile_path, "--", NULL};
  size_t count = G_N_ELEMENTS(start) + G_N_ELEMENTS(middle) + g_strv_length((char **)recorder) +
                 g_strv_length((char **)words);
  char **all = (char **)arena_new(arena, count, sizeof *all), **end = copy_words(arena, all, start);
  end = copy_words(arena, copy_words(arena, end, recorder), middle);
  copy_words(arena, end, (const char *const *)words);
  return all;
}

void command_hold_signals(void) {
  static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
  sigemptyset(&held_signals);
  for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
    struct sigaction action;
    sigaction(endings[i], NULL, &action);
    if (action.sa_handler != SIG_IGN)
      sigaddset(&held_signals, endings[i]);
  }
  signal(SIGCHLD, SIG_DFL);
  sigaddset(&held_signals, SIGCHLD);
  sigprocmask(SIG_BLOCK, &held_signals, &original_mask);
}

void command_release_signals(void) {
  sigprocmask(SIG_SETMASK, &original_mask, NULL);
  if (received_signal)
    raise(received_signal);
}

bool command_was_interrupted(void) {
  return received_signal;
}

static int64_t ns_of(struct timeval time) {
  return time.tv_sec * NS_PER_S + time.tv_usec * NS_PER_US;
}

static _Noreturn void give_up(const char *what) {
  dprintf(STDERR_FILENO, "%s: %s\n", what, strerrordesc_np(errno));
  _exit(STATUS_NOT_RUN);
}

// It gets a process group of its own, so that a time-out ends all that it has started.
static _Noreturn void become(const CommandLine *command, int errors) {
  setpgid(0, 0);
  sigprocmask(SIG_SETMASK, &original_mask, NULL);
  dup2(errors, STDERR_FILENO);
  if (command->folder && chdir(command->folder) != 0)
    give_up(command->folder);
  const char *input = command->input ?: "/dev/null";
  int given = open(input, O_RDONLY | O_CLOEXEC);
  if (given < 0 || dup2(given, STDIN_FILENO) < 0 ||
      dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO) < 0)
    give_up(input);
  execvp(*command->words, command->words);
  give_up(*command->words);
}

// Of the first thread. Zeroes if the kernel keeps no such figures.
static ThreadClocks read_clocks(pid_t process) {
  ThreadClocks clocks;
  return proc_read_clocks((uint32_t)process, &clocks) ? clocks : (ThreadClocks){0};
}

// Leaves it a zombie. Returns false at the deadline, or on a signal. On a busy machine we wake
// late, so `*end_ns` leaves out our own wait for a processor.
static bool await_end(pid_t process, EnergyMeter *meter, int64_t deadline_ns, int64_t *end_ns) {
  for (int64_t delay_ns = 0;;) {
    siginfo_t ended = {0};
    *end_ns = clock_now_ns() - delay_ns;
    if (waitid(P_PID, (id_t)process, &ended, WEXITED | WNOWAIT | WNOHANG) != 0 || ended.si_pid)
      return true;
    int64_t left = deadline_ns - *end_ns, queued_ns = read_clocks(getpid()).runnable_ns;
    if (left <= 0)
      return false;
    left = meter ? MIN(left, NS_PER_S) : left;
    int came =
        sigtimedwait(&held_signals, NULL, &(struct timespec){left / NS_PER_S, left % NS_PER_S});
    delay_ns = read_clocks(getpid()).runnable_ns - queued_ns;
    if (meter && came < 0)
      energy_read(meter);
    if (came > 0 && came != SIGCHLD) {
      received_signal = came;
      return false;
    }
  }
}

// Several threads may queue behind each other, and that is the program's own doing.
static Effort effort_of(int64_t wall_ns, ThreadClocks clocks, int processor,
                        const struct rusage *usage) {
  const double least_share = 0.98;
  int64_t cpu_ns = ns_of(usage->ru_utime) + ns_of(usage->ru_stime);
  bool is_alone = (double)clocks.running_ns >= least_share * (double)cpu_ns;
  wall_ns = MAX(clocks.running_ns, wall_ns - (is_alone ? clocks.runnable_ns : 0));
  return (Effort){wall_ns, cpu_ns, usage->ru_maxrss * KIBIBYTE, NAN, processor};
}

static bool explain(int errors, const char *cause, Error *error) {
  char text[SHOWN_ERROR_BYTES];
  off_t start = MAX(0, lseek(errors, 0, SEEK_END) - SHOWN_ERROR_BYTES);
  ssize_t size = pread(errors, text, sizeof text, start);
  Str said = str_trim((Str){text, (size_t)MAX(size, 0)});
  for (ssize_t i = 0; i < size; i++)
    text[i] = text[i] == '\n' || !text[i] ? ' ' : text[i];
  return error_set(error, "%s%s%s%.*s", cause, said.size ? ", having said: " : "",
                   start ? "..." : "", STR_ARGS(said));
}

static double joules_so_far(EnergyMeter *meter) {
  if (!meter)
    return NAN;
  energy_read(meter);
  return meter->joules;
}

static bool watch(const CommandLine *command, int errors, Effort *effort, Error *error) {
  // A child's peak begins at what it inherits. With posix_spawn, that would be our own peak.
  malloc_trim(0);
  double joules_before = joules_so_far(command->meter);
  int64_t start_ns = clock_now_ns();
  pid_t process = fork();
  if (process < 0)
    return error_set(error, "could not be started: %s", strerror(errno));
  if (!process)
    become(command, errors);
  setpgid(process, process);
  int64_t end_ns;
  bool has_ended =
      await_end(process, command->meter,
                command->timeout_ns ? start_ns + command->timeout_ns : INT64_MAX, &end_ns);
  double joules = joules_so_far(command->meter) - joules_before;
  ThreadClocks clocks = read_clocks(process);
  ThreadStat stat = {0};
  proc_read_stat((uint32_t)process, &stat);
  if (!has_ended)
    kill(-process, SIGKILL);
  int status = 0;
  struct rusage usage = {0};
  wait4(process, &status, 0, &usage);
  if (effort) {
    *effort = effort_of(end_ns - start_ns, clocks, (int)stat.processor, &usage);
    effort->joules = joules;
  }
  if (received_signal)
    return error_set(error, "was interrupted");
  g_autofree char *cause =
      !has_ended ? g_strdup_printf("timed out after %s",
                                   amount_text(command->timeout_ns, 0, STR("ns")).text)
      : WIFSIGNALED(status)
          ? g_strdup_printf("died of SIG%s", sigabbrev_np(WTERMSIG(status)) ?: "RT")
          : g_strdup_printf("failed with status %d", WEXITSTATUS(status));
  return (has_ended && !status) || explain(errors, cause, error);
}

bool command_run(const CommandLine *command, Effort *effort, Error *error) {
  if (received_signal)
    return error_set(error, "was interrupted");
  g_autofree char *path = NULL;
  g_autoptr(GError) failure = NULL;
  int errors = g_file_open_tmp("quern-errors-XXXXXX", &path, &failure);
  if (errors < 0)
    return error_set(error, "could not be started: %s", failure->message);
  unlink(path);
  fcntl(errors, F_SETFD, FD_CLOEXEC);
  bool has_succeeded = watch(command, errors, effort, error);
  close(errors);
  return has_succeeded;
}
