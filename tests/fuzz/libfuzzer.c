// libFuzzer's way in: quern-fuzz --target=NAME --seconds=N [OPTION...] FOLDER; or, to replay,
// quern-fuzz --target=NAME FILE...
// libFuzzer ignores options with "--". Its clocks measure wall time, so ours replace them: a busy
// machine must neither cause time-outs nor shorten a run.
#include "harness.h"
#include "mutators.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

enum { SECONDS_AN_INPUT = 5, SIGNAL_TO_FINISH = SIGUSR1 };

static Target target;
static timer_t input_timer;

static timer_t new_cpu_timer(int signal_number) {
  timer_t timer;
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = signal_number};
  if (timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) != 0)
    harness_fault("cannot make a timer");
  return timer;
}

static void set_timer(timer_t timer, time_t seconds) {
  timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_sec = seconds}, NULL);
}

static void report_time_out(int signal_number) {
  (void)signal_number;
  // NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c): it never returns.
  harness_fault("one input took over %d s of CPU time", SECONDS_AN_INPUT);
}

static const char *find_option(char **words, const char *prefix) {
  for (; *words; words++)
    if (str_starts_with(str_from(*words), str_from(prefix)))
      return *words + strlen(prefix);
  return NULL;
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  (void)argc;
  const char *name = find_option(*argv, "--target="), *seconds = find_option(*argv, "--seconds=");
  if (!name) {
    targets_print();
    exit(0);
  }
  target = targets_find(name);
  target.is_thorough = !seconds;
  target.salt = (uint32_t)time(NULL);
  signal(SIGXCPU, report_time_out);
  input_timer = new_cpu_timer(SIGXCPU);
  if (seconds)
    set_timer(new_cpu_timer(SIGNAL_TO_FINISH), strtol(seconds, NULL, 0));
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  set_timer(input_timer, SECONDS_AN_INPUT);
  target.run(&target, (Str){(const char *)data, size});
  set_timer(input_timer, 0);
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
  return !strcmp(target.name, "quern") ? mutate_quern(data, size, room, seed)
                                       : LLVMFuzzerMutate(data, size, room);
}
