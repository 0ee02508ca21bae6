// A program of several scenarios, of which the first argument names one to run.
#pragma once
#include "check.h"
#include "tick.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

static char **arguments; // Those after the scenario's name.
static const char *own_path;

#define SCENARIO(name)                                                                             \
  KEEP static void name(void);                                                                     \
  __attribute__((constructor)) static void register_##name(int argc, char **argv) {                \
    if (argc > 1 && strcmp(argv[1], #name) == 0)                                                   \
      chosen_scenario = (name);                                                                    \
  }                                                                                                \
  KEEP static void name(void)

static void (*chosen_scenario)(void);

static inline int wait_status(pid_t child) {
  int status;
  CHECK(child > 0 && waitpid(child, &status, 0) == child);
  return status;
}

int main(int argc, char **argv) {
  CHECK(argc > 1 && chosen_scenario);
  own_path = argv[0];
  arguments = argv + 2;
  chosen_scenario();
}
