#include "record/count/control_serve.h"

#include "record/count/dumps.h"
#include "record/futex.h"

#include <glib.h>
#include <signal.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAUSE_US = 100, PATIENCE_US = 2 * G_USEC_PER_SEC };

typedef VEC(uint32_t) Serials;

// Returns false once the time is up.
static bool wait_a_moment(const Controlled *controlled, int64_t since_us) {
  g_usleep(PAUSE_US);
  controlled->answer_requests(controlled->context);
  return g_get_monotonic_time() - since_us < PATIENCE_US;
}

// Returns null once it has ended.
static Process *find(const Controlled *controlled, uint32_t serial) {
  VEC_EACH (process, controlled->processes)
    if (process->serial == serial)
      return process_has_ended(process) || process->has_announced_end ? NULL : process;
  return NULL;
}

// A process in a PID namespace of its own knows itself by another id.
static pid_t id_from_here(const Process *process) {
  struct shmid_ds status;
  return shmctl(process->segment, IPC_STAT, &status) == 0 ? status.shm_cpid : 0;
}

static Serials choose(const Controlled *controlled, pid_t wanted) {
  Serials serials = {0};
  VEC_EACH (process, controlled->processes) {
    bool has_begun = process_area(process, 0)->process_id || process->areas.count > 1;
    if (has_begun && (wanted == getpid() || wanted == id_from_here(process)) &&
        !process_has_ended(process))
      VEC_PUSH(&serials, process->serial);
  }
  return serials;
}

static void nudge(const ThreadArea *area, int number) {
  siginfo_t info = {.si_signo = number, .si_code = SI_QUEUE};
  info.si_value.sival_ptr = (void *)area->thread;
  syscall(SYS_rt_tgsigqueueinfo, area->process_id, area->thread_id, number, &info);
}

// Returns the number of a thread that is still inside, or 0.
static uint32_t nudge_all(const Process *process, int pauses) {
  bool has_our_ids = id_from_here(process) == process->process_id;
  uint32_t inside = 0;
  ThreadArea *area;
  for (size_t i = 0; (area = process_area(process, i)); i++) {
    int number = area->state == AREA_RUNNING ? nudge_begin(area, pauses) : 0;
    if (number && has_our_ids)
      nudge(area, number);
    if (number)
      nudge_end(area, number);
    if (area->state == AREA_RUNNING && area->presence != PRESENCE_OUTSIDE)
      inside = area->number;
  }
  return inside;
}

static void carry_out(Process *process, ControlCommand command, const char *name) {
  if (command == CONTROL_DUMP) {
    dumps_take(process, &(Dump){CAUSE_CONTROL, name, 0});
  } else if (command == CONTROL_ZERO) {
    dumps_zero(process);
  } else {
    process_switch_set(&process->journal->collection, command == CONTROL_ON,
                       process->recording->settings->stand_in);
  }
}

// A process that ends meanwhile needs nothing more.
static bool control_one(const Controlled *controlled, uint32_t serial, ControlCommand command,
                        const char *name, Error *error) {
  int64_t since_us = g_get_monotonic_time();
  Process *process;
  while ((process = find(controlled, serial)) &&
         atomic_exchange(&process->journal->is_closed, true))
    if (!wait_a_moment(controlled, since_us))
      return error_set(error, "the process does not answer; if it is suspended, continue it first");

  uint32_t inside = 0;
  since_us = g_get_monotonic_time();
  bool has_time = true;
  for (int pauses = 0; process && (inside = nudge_all(process, pauses)) && has_time; pauses++) {
    has_time = wait_a_moment(controlled, since_us);
    process = find(controlled, serial);
  }
  if (!process)
    return true;
  carry_out(process, command, name);
  process->journal->is_closed = false;
  futex_wake_all(&process->journal->is_closed);
  return !inside ||
         error_set(error,
                   "that was done but for thread %u of process %d, which could not be stopped: it "
                   "is suspended, or blocks every signal and makes no system call",
                   inside, process->process_id);
}

void control_serve(Control *control, const Controlled *controlled) {
  g_autofree char *name = g_strndup(control->text, TEXT_SIZE - 1);
  pid_t wanted = (pid_t)control->process_id;
  ControlCommand command = control->command;
  // It may be just starting, or between two programs.
  int64_t since_us = g_get_monotonic_time();
  AUTO_VEC Serials serials = choose(controlled, wanted);
  while (!serials.count && wait_a_moment(controlled, since_us))
    serials = choose(controlled, wanted);

  Error error;
  bool is_done = serials.count || error_set(&error, "process %d is not being counted", wanted);
  VEC_EACH (serial, &serials)
    is_done &= control_one(controlled, *serial, command, name, &error);
  if (!is_done)
    g_strlcpy(control->text, error.message, TEXT_SIZE);
  control->state = is_done ? CONTROL_DONE : CONTROL_FAILED;
  futex_wake_all(&control->state);
}
