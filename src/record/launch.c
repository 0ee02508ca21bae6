#include "record/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <paths.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIGNAL_STATUS_BASE = 128, TEXT_HEAD_SIZE = 80 };

char *launch_find_program(const char *name, Error *error) {
  if (!*name) {
    error_set(error, "cannot run the program: its name is empty");
    return NULL;
  }
  if (strchr(name, '/'))
    return g_strdup(name);
  const char *search_path = g_getenv("PATH");
  g_auto(GStrv) folders = g_strsplit(search_path ? search_path : "/bin:/usr/bin", ":", -1);
  g_autofree char *not_executable = NULL;
  for (char **folder = folders; *folder; folder++) {
    g_autofree char *path = g_build_filename(**folder ? *folder : ".", name, NULL);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
      continue;
    if (access(path, X_OK) == 0)
      return g_steal_pointer(&path);
    if (!not_executable)
      not_executable = g_steal_pointer(&path);
  }
  if (not_executable)
    return g_steal_pointer(&not_executable);
  if (g_file_test(name, G_FILE_TEST_IS_REGULAR))
    error_set(error, "cannot run %s: command not found; for the file here, write ./%s", name, name);
  else
    error_set(error, "cannot run %s: command not found in PATH", name);
  return NULL;
}

// All but our own faults, and the signals that stop a job, which should stop us with it.
static sigset_t handled_signals(void) {
  static const int LEFT_ALONE[] = {SIGSEGV, SIGBUS,  SIGILL,  SIGFPE,
                                   SIGTRAP, SIGTSTP, SIGTTIN, SIGTTOU};
  sigset_t signals;
  sigfillset(&signals);
  for (size_t i = 0; i < G_N_ELEMENTS(LEFT_ALONE); i++)
    sigdelset(&signals, LEFT_ALONE[i]);
  return signals;
}

void launch_prepare(Launch *launch) {
  sigset_t signals = handled_signals();
  sigprocmask(SIG_BLOCK, &signals, &launch->original_mask);
  // If it were ignored, the kernel would discard the program's status.
  sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &launch->original_child_action);
  getrlimit(RLIMIT_NOFILE, &launch->original_file_limit);
  launch->witness = witness_start();
}

bool launch_start(Launch *launch, const char *path, char *const *arguments,
                  char *const *environment, Error *error) {
  int report[2];
  launch->failure = 0;
  if (pipe2(report, O_CLOEXEC) != 0)
    return error_set(error, "cannot make a pipe: %s", strerror(errno));
  launch->process = fork();
  int cause = launch->process < 0 ? errno : 0;
  if (launch->process == 0) {
    sigaction(SIGCHLD, &launch->original_child_action, NULL);
    sigprocmask(SIG_SETMASK, &launch->original_mask, NULL);
    setrlimit(RLIMIT_NOFILE, &launch->original_file_limit);
    execve(path, arguments, environment);
    cause = errno;
    _exit(write(report[1], &cause, sizeof cause) > 0);
  }
  close(report[1]);
  if (read(report[0], &cause, sizeof cause) > 0) {
    launch->failure = cause;
    waitpid(launch->process, NULL, 0);
  }
  close(report[0]);
  return cause == 0 || error_set(error, "cannot start %s: %s", path, strerror(cause));
}

static bool is_text(const char *path) {
  char head[TEXT_HEAD_SIZE];
  FILE *file = fopen(path, "rbe");
  if (!file)
    return false;
  size_t size = fread(head, 1, sizeof head, file);
  fclose(file);
  return !memchr(head, '\0', size);
}

char **launch_as_script(const Launch *launch, const char *path, char *const *arguments) {
  if (launch->failure != ENOEXEC || !is_text(path))
    return NULL;
  g_autoptr(GStrvBuilder) command = g_strv_builder_new();
  g_strv_builder_add_many(command, _PATH_BSHELL, path, NULL);
  g_strv_builder_addv(command, (const char **)arguments + 1);
  return g_strv_builder_end(command);
}

static void pass_on(const Launch *launch, const siginfo_t *signal) {
  // The kernel's other signals, such as SIGCHLD, are about us.
  bool is_sent = signal->si_code <= SI_USER || signal->si_signo == SIGHUP;
  bool has_it =
      witness_saw(&launch->witness, signal->si_signo) && getpgid(launch->process) == getpgrp();
  if (!is_sent || has_it || signal->si_pid == launch->process)
    return;
  if (signal->si_code == SI_QUEUE)
    sigqueue(launch->process, signal->si_signo, signal->si_value);
  else
    kill(launch->process, signal->si_signo);
}

// A stop under our own ptrace is reported whatever the options.
static bool has_ended(pid_t process) {
  siginfo_t change = {0};
  return waitid(P_PID, (id_t)process, &change, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         (change.si_pid && change.si_code != CLD_TRAPPED);
}

void launch_await_end(const Launch *launch) {
  sigset_t signals = handled_signals();
  while (!has_ended(launch->process)) {
    siginfo_t signal;
    if (sigwaitinfo(&signals, &signal) > 0)
      pass_on(launch, &signal);
  }
}

int launch_wait(const Launch *launch) {
  launch_await_end(launch);
  int status = 0;
  waitpid(launch->process, &status, 0);
  witness_stop(&launch->witness);
  return status;
}

int launch_end_alike(int wait_status) {
  if (!WIFSIGNALED(wait_status))
    return WEXITSTATUS(wait_status);
  int number = WTERMSIG(wait_status);
  // Our core would replace the program's.
  prctl(PR_SET_DUMPABLE, 0);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
  sigprocmask(SIG_UNBLOCK, &only, NULL);
  kill(getpid(), number);
  return SIGNAL_STATUS_BASE + number;
}
