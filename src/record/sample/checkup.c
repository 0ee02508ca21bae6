#include "record/sample/checkup.h"

#include "base/processor.h"
#include "record/installation.h"
#include "record/sample/collect/agent_link.h"
#include "record/sensors/energy.h"
#include "record/sensors/gpus.h"
#include "record/witness.h"
#include "symbols/process/kallsyms.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

static const Obstacle NONE = {{"", 0}, {"", 0}};

static Check check_perf(Arena *arena, const char *name, PerfRight right) {
  int failure = permissions_try_perf(right);
  return (Check){name, !failure, failure ? permissions_explain_perf(arena, right, failure) : NONE};
}

static Check check_callgrind(void) {
  g_autofree char *valgrind = installation_find_valgrind();
  Check check = {"Exact counts", valgrind != NULL, NONE};
  check.remark.cause = valgrind ? STR("by Callgrind, as the translator is for x86-64")
                                : STR("on this processor they need Valgrind, which is not on PATH");
  return check;
}

static Check check_counting(Arena *arena) {
  if (!PROCESSOR_HAS_TRANSLATOR)
    return check_callgrind();
  g_autofree char *translator = installation_path("libexec/quern/translator");
  Check check = {"Exact counts", translator && access(translator, X_OK) == 0, NONE};
  if (!check.is_allowed)
    check.remark.cause = str_format(arena, "%s is missing", translator ?: "/proc");
  return check;
}

static Check check_timers(Arena *arena) {
  Error error;
  AgentLink *link = agent_link_open(&(SampleSettings){.frequency_hz = USUAL_FREQUENCY_HZ}, &error);
  Check check = {"Sampling without perf events", link != NULL, NONE};
  check.remark.cause =
      link ? str_format(arena, "by timers at up to %d Hz, in dynamic programs that quern starts",
                        (int)(NS_PER_S / settings_tick_ns()))
           : str_copy(arena, str_from(error.message));
  agent_link_close(link);
  return check;
}

static Check check_kernel_names(void) {
  Kallsyms symbols = {0};
  Check check = {"Names of kernel functions", kallsyms_read(&symbols, "/proc/kallsyms"), NONE};
  kallsyms_free(&symbols);
  if (!check.is_allowed)
    check.remark =
        (Obstacle){STR("/proc/kallsyms hides its addresses"),
                   STR("sudo sysctl kernel.kptr_restrict=0 kernel.perf_event_paranoid=1")};
  return check;
}

static Check check_counters(Arena *arena) {
  Check check = check_perf(arena, "Hardware counters (-e cycles)", RIGHT_OWN_PROGRAMS);
  if (check.is_allowed && !permissions_have_counters()) {
    check.is_allowed = false;
    check.remark.cause = STR("the kernel finds none, as in most virtual machines");
  }
  return check;
}

// A child that looks at its parent is refused exactly where a stranger would be.
static bool may_inspect_stranger(void) {
  pid_t parent = getpid(), child = fork();
  if (child == 0)
    _exit(!permissions_may_inspect(parent));
  int status = 1;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static bool may_inspect_child(void) {
  Witness child = witness_start();
  bool may = child.process > 0 && permissions_may_inspect(child.process);
  witness_stop(&child);
  return may;
}

static Check check_inspecting(Arena *arena, const char *name, bool is_allowed) {
  return (Check){name, is_allowed,
                 is_allowed ? NONE : permissions_explain_inspecting(arena, "sample", 0)};
}

static Check check_gpus(Arena *arena) {
  AUTO_GPUS Gpus gpus;
  Error error;
  Check check = {"GPUs (--gpu)", gpus_open(&gpus, &error), NONE};
  check.remark.cause = str_copy(arena, str_from(check.is_allowed ? gpus.trouble : error.message));
  return check;
}

static Check check_energy(Arena *arena) {
  AUTO_ENERGY_METER EnergyMeter meter;
  Error error;
  Check check = {"Energy (--energy)", energy_open(&meter, &error), NONE};
  if (!check.is_allowed)
    check.remark.cause = str_copy(arena, str_from(error.message));
  return check;
}

Checks checkup_run(Arena *arena) {
  const Check all[] = {
      check_counting(arena),
      check_perf(arena, "Sampling with perf events", RIGHT_OWN_PROGRAMS),
      check_timers(arena),
      check_inspecting(arena, "Stacks of waiting threads, and locks", may_inspect_child()),
      check_inspecting(arena, "Attaching to your own processes (-p)", may_inspect_stranger()),
      check_perf(arena, "Kernel stacks", RIGHT_KERNEL),
      check_kernel_names(),
      check_perf(arena, "Sampling the whole system (-a)", RIGHT_WHOLE_SYSTEM),
      check_counters(arena),
      check_gpus(arena),
      check_energy(arena),
  };
  Checks checks = {0};
  for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
    VEC_PUSH(&checks, all[i]);
  return checks;
}
