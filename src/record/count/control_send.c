#include "record/count/control_send.h"

#include "base/radix.h"
#include "record/count/process.h"
#include "record/futex.h"

#include <errno.h>
#include <glib.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdio.h>
#include <sys/shm.h>
#include <unistd.h>

// A recorder that was started a moment ago may not have its session yet.
enum { PAUSE_US = 10 * 1000, MOST_TRIES = 100 };

static Session *attach_if_session(const char *mapping) {
  enum { INODE_FIELD = 4 };
  if (!strstr(mapping, " /SYSV"))
    return NULL;
  // The kernel gives a segment's id as its inode.
  g_auto(GStrv) fields = g_strsplit(mapping, " ", INODE_FIELD + 1);
  if (g_strv_length(fields) <= INODE_FIELD)
    return NULL;
  int segment = (int)strtol(fields[INODE_FIELD], NULL, DECIMAL);
  struct shmid_ds status;
  if (shmctl(segment, IPC_STAT, &status) != 0 || status.shm_segsz != sizeof(Session))
    return NULL;
  Session *session = process_attach_segment(segment, NULL);
  if (!session || session->mark == SESSION_MARK)
    return session;
  shmdt(session);
  return NULL;
}

static Session *attach_among(const char *maps) {
  g_auto(GStrv) lines = g_strsplit(maps, "\n", -1);
  Session *session = NULL;
  for (char **line = lines; *line && !session; line++)
    session = attach_if_session(*line);
  return session;
}

bool control_is_callgrind_run(pid_t process_id) {
  g_autofree char *path = g_strdup_printf("/proc/%d/maps", process_id);
  g_autofree char *maps = NULL;
  Session *session = g_file_get_contents(path, &maps, NULL, NULL) ? attach_among(maps) : NULL;
  if (!session)
    return false;
  g_autofree char *server =
      g_strdup_printf("/proc/%d/task/%u", process_id, session->recorder & FUTEX_TID_MASK);
  bool is_run = session->settings.stand_in == STAND_IN_CALLGRIND && access(server, F_OK) != 0;
  shmdt(session);
  return is_run;
}

static Session *find_session(pid_t process_id, Error *error) {
  g_autofree char *path = g_strdup_printf("/proc/%d/maps", process_id);
  for (int tries = 0; tries < MOST_TRIES; tries++, g_usleep(PAUSE_US)) {
    g_autofree char *maps = NULL;
    g_autoptr(GError) failure = NULL;
    if (!g_file_get_contents(path, &maps, NULL, &failure)) {
      error_set(error,
                failure->code == G_FILE_ERROR_NOENT
                    ? "there is no process %d"
                    : "process %d is not yours to look into; run this as its user",
                process_id);
      return NULL;
    }
    Session *session = attach_among(maps);
    if (session)
      return session;
  }
  error_set(error, "process %d is neither `quern count` nor a program that it runs", process_id);
  return NULL;
}

static bool has_recorder(const Session *session) {
  return session->recorder & FUTEX_TID_MASK;
}

// One sender at a time. One that was killed leaves its place to the next.
static void wait_for_turn(Session *session) {
  for (; has_recorder(session); g_usleep(PAUSE_US)) {
    uint32_t sender = session->control.sender;
    bool is_free = !sender || (kill((pid_t)sender, 0) != 0 && errno == ESRCH);
    if (is_free && session->control.state != CONTROL_ASKED &&
        atomic_compare_exchange_strong(&session->control.sender, &sender, (uint32_t)getpid()))
      return;
  }
}

static bool ask(Session *session, pid_t process_id, ControlCommand command, const char *name,
                Error *error) {
  static const struct timespec PATIENCE = {.tv_nsec = PAUSE_US * 1000L};
  Control *control = &session->control;
  wait_for_turn(session);
  control->command = command;
  control->process_id = (uint32_t)process_id;
  g_strlcpy(control->text, name, TEXT_SIZE);
  control->state = CONTROL_ASKED;
  session->doorbell++;
  futex_wake_all(&session->doorbell);
  while (control->state == CONTROL_ASKED && has_recorder(session))
    futex_wait_while(&control->state, CONTROL_ASKED, &PATIENCE);
  bool is_done = control->state == CONTROL_DONE;
  if (control->state == CONTROL_FAILED)
    error_set(error, "%.*s", TEXT_SIZE, control->text);
  else if (!is_done)
    error_set(error, "the recording of process %d has ended", process_id);
  control->sender = 0;
  return is_done;
}

bool control_send(pid_t process_id, ControlCommand command, const char *name, Error *error) {
  if (name && strlen(name) >= TEXT_SIZE)
    return error_set(error, "a dump's name may have at most %d bytes", TEXT_SIZE - 1);
  Session *session = find_session(process_id, error);
  if (!session)
    return false;
  bool is_done = ask(session, process_id, command, name ? name : "", error);
  shmdt(session);
  return is_done;
}
