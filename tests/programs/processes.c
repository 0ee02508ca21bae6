// Each way to start a process or a program. Every process that runs `child` ticks 100 times.
#include "scenario.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/sched.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <sys/syscall.h>

enum { STACK_SIZE = 1 << 16 };

static char *child_arguments[] = {"other name", "child", NULL};

SCENARIO(child) {
  tick_times(100);
}

SCENARIO(forks) {
  tick_times(7);
  for (int i = 0; i < 3; i++) {
    pid_t process = fork();
    if (process == 0) {
      child();
      return;
    }
    CHECK(wait_status(process) == 0);
  }
}

SCENARIO(vforks) {
  static volatile bool shared;
  pid_t process = vfork();
  if (process == 0) {
    shared = true;
    execv(own_path, child_arguments);
    _exit(1);
  }
  CHECK(shared && wait_status(process) == 0);
  tick();
}

static int run_child(void *flag) {
  *(bool *)flag = true;
  child();
  return 0;
}

SCENARIO(clones) {
  static _Alignas(16) char stack[STACK_SIZE];
  static bool flag;
  CHECK(wait_status(clone(run_child, stack + STACK_SIZE, SIGCHLD, &flag)) == 0 && !flag);
  CHECK(wait_status(clone(run_child, stack + STACK_SIZE, CLONE_VM | SIGCHLD, &flag)) == 0 && flag);

  struct clone_args request = {.exit_signal = SIGCHLD};
  pid_t process = (pid_t)syscall(SYS_clone3, &request, sizeof request);
  if (process < 0 && errno == ENOSYS) // Containers often forbid it.
    process = fork();
  if (process == 0)
    _exit(run_child(&flag));
  CHECK(wait_status(process) == 0);
}

SCENARIO(spawns) {
  pid_t process;
  CHECK(posix_spawn(&process, "./missing", NULL, NULL, child_arguments, environ) == ENOENT);
  CHECK(posix_spawn(&process, own_path, NULL, NULL, child_arguments, environ) == 0);
  CHECK(wait_status(process) == 0);
}

SCENARIO(execs) {
  tick_times(7);
  CHECK(execv("./missing", child_arguments) == -1 && errno == ENOENT);
  CHECK(execv("/", child_arguments) == -1 && errno == EACCES);
  execve("/proc/self/exe", child_arguments, (char *[]){NULL});
  CHECK(false);
}

SCENARIO(execs_descriptor) {
  fexecve(open(own_path, O_RDONLY | O_CLOEXEC), child_arguments, environ);
  CHECK(false);
}

static void *exec_child(void *unused) {
  execv(own_path, child_arguments);
  return unused;
}

SCENARIO(execs_from_thread) {
  pthread_t thread;
  tick_times(7);
  CHECK(pthread_create(&thread, NULL, exec_child, NULL) == 0);
  pthread_join(thread, NULL);
  CHECK(false);
}

static void *allocate_forever(void *unused) {
  for (;;) {
    void *volatile block = malloc(100);
    free(block);
  }
  return unused;
}

SCENARIO(forks_beside_thread) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, allocate_forever, NULL) == 0);
  for (int i = 0; i < 20; i++) {
    pid_t process = fork();
    if (process == 0) {
      child();
      _exit(0);
    }
    CHECK(wait_status(process) == 0);
  }
}

// The daemon outlives the program. It waits for the named pipe ./go, then writes to ./done.
SCENARIO(daemonizes) {
  int ready[2];
  char byte;
  CHECK(pipe(ready) == 0);
  if (fork() != 0) {
    close(ready[1]);
    CHECK(read(ready[0], &byte, 1) == 0);
    return;
  }
  CHECK(setsid() > 0);
  child();
  closefrom(0);
  alarm(100);
  CHECK(read(open("go", O_RDONLY), &byte, 1) == 1);
  dprintf(open("done", O_WRONLY), "%.1f\n", strtod("1.5", NULL)); // Code that is new to it.
}
