// Usage: ending exit|_exit|raise NUMBER, or ending abort|crash. Calls `tick` 1,000 times, then ends
// in that way from inside `finish`.
#include "check.h"
#include "tick.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

static int *volatile nowhere;

KEEP static void finish(const char *way, int number) {
  tick_times(1000);
  if (strcmp(way, "exit") == 0)
    exit(number);
  if (strcmp(way, "_exit") == 0)
    _exit(number);
  if (strcmp(way, "abort") == 0)
    abort();
  if (strcmp(way, "crash") == 0)
    *nowhere = 1;
  signal(number, SIG_DFL);
  raise(number);
}

int main(int argc, char **argv) {
  CHECK(argc > 1);
  finish(argv[1], argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0);
  return 1;
}
