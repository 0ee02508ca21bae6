// Programs that wait to be stopped from outside. Each ticks 1,000 times, and then writes its
// process id to the named pipe ./ready.
#include "scenario.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>

static void get_ready(void) {
  alarm(100); // Nothing is left behind if a test fails.
  tick_times(1000);
  int ready = open("ready", O_WRONLY);
  dprintf(ready, "%d\n", getpid());
  close(ready);
}

SCENARIO(sleeps) {
  get_ready();
  for (;;)
    pause();
}

KEEP static void step(void) {
}

SCENARIO(spins) {
  get_ready();
  for (;;)
    step();
}

KEEP static void tidy_up(int number) {
  (void)number;
  tick_times(5);
  _exit(3);
}

SCENARIO(catches) {
  signal(SIGINT, tidy_up);
  sleeps();
}

// Waits for the named pipe ./go, loads a library, and writes to ./done.
SCENARIO(goes_on) {
  char byte;
  int done = open("done", O_WRONLY);
  get_ready();
  CHECK(read(open("go", O_RDONLY), &byte, 1) == 1 && dlopen("libm.so.6", RTLD_NOW));
  dprintf(done, "finished\n");
}
