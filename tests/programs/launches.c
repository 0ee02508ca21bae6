// The corners of exec and clone. Each scenario prints what happened, for comparing with a native
// run.
#include "scenario.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/shm.h>
#include <sys/syscall.h>

static char *child_arguments[] = {"launches", "child", NULL};

SCENARIO(child) {
  tick_times(100);
}

static void try_exec(const char *what, int directory, const char *path, char **list, int flags) {
  fflush(stdout);
  pid_t process = fork();
  if (process == 0) {
    syscall(SYS_execveat, directory, path, list, NULL, flags);
    _exit(errno);
  }
  printf("%s: %d\n", what, WEXITSTATUS(wait_status(process)));
}

static void write_script(const char *path, const char *text) {
  int fd = open(path, O_CREAT | O_TRUNC | O_WRONLY, 0755);
  CHECK(dprintf(fd, "%s", text) >= 0 && close(fd) == 0);
}

SCENARIO(refusals) {
  enum { UNKNOWN_FLAG = 0x4000000, CHECK_ONLY = 0x10000 };
  try_exec("unknown flag", AT_FDCWD, own_path, child_arguments, UNKNOWN_FLAG);
  errno = 0;
  syscall(SYS_execveat, AT_FDCWD, own_path, child_arguments, NULL, CHECK_ONLY);
  printf("only a check: %d\n", errno);
  try_exec("bad list", AT_FDCWD, own_path, (char **)1, 0);
  static char huge[200000];
  memset(huge, 'x', sizeof huge - 1);
  try_exec("huge argument", AT_FDCWD, own_path, (char *[]){huge, NULL}, 0);
  write_script("text", "echo\n");
  try_exec("text", AT_FDCWD, "text", child_arguments, 0);
  write_script("script", "#!/bin/echo\n");
  try_exec("closing script", open("script", O_CLOEXEC), "", child_arguments, AT_EMPTY_PATH);
  try_exec("open script", open("script", 0), "", child_arguments, AT_EMPTY_PATH);
  try_exec("no arguments", AT_FDCWD, "script", NULL, 0);
}

SCENARIO(busy_file) {
  int copy = open("copy", O_CREAT | O_WRONLY, 0755);
  CHECK(sendfile(copy, open(own_path, O_RDONLY), NULL, INT32_MAX) > 0);
  try_exec("open for writing", AT_FDCWD, "copy", child_arguments, 0);
}

SCENARIO(from_memory) {
  int copy = memfd_create("copy", MFD_CLOEXEC);
  CHECK(sendfile(copy, open(own_path, O_RDONLY), NULL, INT32_MAX) > 0);
  try_exec("memfd", copy, "", child_arguments, AT_EMPTY_PATH);
}

SCENARIO(script_chain) {
  write_script("1", "#!./launches child\n");
  for (char name[] = "2", text[] = "#!./1\n"; *name <= '6'; text[strlen("#!./")] = (*name)++) {
    write_script(name, text);
    try_exec(name, AT_FDCWD, name, child_arguments, 0);
  }
}

static int lodge(void *unused) {
  tick_times(1);
  _exit(unused ? 0 : 3);
}

static long address_space_pages(void) {
  char text[64] = {0};
  CHECK(read(open("/proc/self/statm", O_RDONLY), text, sizeof text - 1) > 0);
  return strtol(text, NULL, 10);
}

SCENARIO(lodgers) {
  static char stack[1 << 16];
  long early = 0;
  for (int i = 0; i < 200; i++) {
    CHECK(WEXITSTATUS(wait_status(clone(lodge, stack + sizeof stack, CLONE_VM | SIGCHLD, NULL))) ==
          3);
    early = i == 20 ? address_space_pages() : early;
  }
  CHECK(address_space_pages() < 2 * early);
}

// The first is what a translator leaves if it is killed just as it makes a segment.
SCENARIO(abandons_segments) {
  enum { TRANSLATOR_KEY_BASE = 0x71c00000 };
  int first = shmget(TRANSLATOR_KEY_BASE + getpid(), 1, IPC_CREAT | 0600);
  printf("%d %d\n", first, shmget(IPC_PRIVATE, 1, 0600));
}

static volatile sig_atomic_t interrupts;

static void note_interrupt(int number) {
  interrupts += number == SIGRTMIN;
}

// Real-time signals queue, and the lower number is delivered first.
SCENARIO(signals_group) {
  CHECK(getsid(0) == getppid()); // The group is ours alone.
  sigset_t last;
  sigemptyset(&last);
  sigaddset(&last, SIGRTMAX);
  sigprocmask(SIG_BLOCK, &last, NULL);
  signal(SIGRTMIN, note_interrupt);
  pid_t process = fork();
  if (process == 0)
    _exit(kill(0, SIGRTMIN) || kill(getpgrp(), SIGRTMAX));
  while (sigwaitinfo(&last, NULL) < 0)
    continue;
  CHECK(wait_status(process) == 0);
  printf("%d\n", interrupts);
}
