// Does what programs that know they run under Valgrind do.
#include "scenario.h"

#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

static volatile unsigned cells[1 << 16];

KEEP static void leaf(unsigned rounds) {
  for (unsigned i = 0; i < rounds; i++)
    cells[i * 17 % (1 << 16)] += i;
}

KEEP static void middle(unsigned rounds) {
  leaf(rounds);
  leaf(rounds / 2);
  cells[0] = 1;
}

KEEP static void *worker(void *unused) {
  middle(300);
  return unused;
}

static void *spin(void *unused) {
  while (cells[1] != 1)
    cells[2]++;
  return unused;
}

SCENARIO(plain) {
  middle(20000);
  leaf(70);
  middle(10);
}

SCENARIO(dumps) {
  leaf(5);
  CALLGRIND_ZERO_STATS;
  leaf(100);
  CALLGRIND_DUMP_STATS;
  leaf(200);
  CALLGRIND_DUMP_STATS_AT("second dump");
  if (access("out.2", R_OK) == 0)
    puts("out.2 is there");
  leaf(400);
}

SCENARIO(switches) {
  leaf(100);
  CALLGRIND_START_INSTRUMENTATION;
  leaf(200);
  CALLGRIND_TOGGLE_COLLECT;
  leaf(400);
  CALLGRIND_TOGGLE_COLLECT;
  leaf(800);
}

SCENARIO(restarts) {
  for (int i = 0; i < 7; i++) {
    CALLGRIND_START_INSTRUMENTATION;
    leaf(100);
    CALLGRIND_START_INSTRUMENTATION;
    leaf(100);
    CALLGRIND_STOP_INSTRUMENTATION;
  }
}

SCENARIO(threads) {
  pthread_t thread;
  pthread_create(&thread, NULL, worker, NULL);
  pthread_join(thread, NULL);
  leaf(50);
}

SCENARIO(leaves_a_thread) {
  pthread_t thread;
  pthread_create(&thread, NULL, spin, NULL);
  while (!cells[2])
    continue;
  leaf(50);
}

SCENARIO(forks) {
  pid_t child = fork();
  if (child == 0) {
    leaf(30);
    _exit(0);
  }
  waitpid(child, NULL, 0);
  printf("%d %d\n", getpid(), child);
}

SCENARIO(spawns) {
  pid_t child;
  posix_spawn(&child, "/bin/echo", NULL, NULL, (char *[]){"echo", "hello", NULL}, environ);
  waitpid(child, NULL, 0);
}

SCENARIO(dies) {
  leaf(50);
  raise(SIGTERM);
}

SCENARIO(looks_around) {
  printf("%d %u %d\n", getpid(), RUNNING_ON_VALGRIND, wait(NULL));
}

// Runs a little for each line of input, and echoes it.
SCENARIO(serves) {
  for (char line[64]; fgets(line, sizeof line, stdin); fflush(stdout)) {
    leaf((unsigned)strtoul(line, NULL, 10));
    fputs(line, stdout);
  }
}
