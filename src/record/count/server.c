#include "record/count/server.h"

#include "base/memory.h"
#include "record/count/control_serve.h"
#include "record/count/data_harvest.h"
#include "record/count/dumps.h"
#include "record/count/listener.h"
#include "record/count/repeatable.h"
#include "record/futex.h"

#include <errno.h>
#include <glib.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

struct Server {
  Session *session;
  int session_id;
  Recording *recording;
  Processes processes;
  GThread *thread;
  atomic_bool is_finishing;
  struct robust_list_head robust_list;
  struct robust_list robust_entry;
};

// However this thread ends, the kernel then clears its id from the session.
static void announce_recorder(Server *server) {
  server->robust_entry.next = &server->robust_list.list;
  server->robust_list =
      (struct robust_list_head){.list.next = &server->robust_entry,
                                .futex_offset = (long)((uintptr_t)&server->session->recorder -
                                                       (uintptr_t)&server->robust_entry)};
  syscall(SYS_set_robust_list, &server->robust_list, sizeof server->robust_list);
  server->session->recorder = (uint32_t)gettid();
  futex_wake_all(&server->session->recorder);
}

static Process *find_process(Server *server, int segment) {
  VEC_EACH (process, &server->processes)
    if (process->segment == segment)
      return process;
  Process process;
  if (!process_attach(&process, segment, &server->processes, server->recording))
    return NULL;
  VEC_PUSH(&server->processes, process);
  return &server->processes.items[server->processes.count - 1];
}

static void harvest_ended_processes(Server *server) {
  size_t kept = 0;
  VEC_EACH (process, &server->processes) {
    if (process_has_ended(process))
      process_finish(process, true, process->recording);
    else
      server->processes.items[kept++] = *process;
  }
  server->processes.count = kept;
}

static void tell_listener(const Listener *listener, Process *process, Request *request) {
  if (request->kind == REQUEST_MAY_FOLLOW)
    request->is_skipped = listener->skips(listener->context, process, request);
  else if (request->kind == REQUEST_EXEC)
    listener->will_exec(listener->context, (pid_t)request->process_id);
  else if (request->kind == REQUEST_END && (pid_t)request->process_id == process->process_id)
    process_announce_end(process);
}

static void answer(Server *server, int segment) {
  Process *process = find_process(server, segment);
  if (!process)
    return;
  Request *request = &process->journal->request;
  request->text[TEXT_SIZE - 1] = '\0';
  RequestKind kind = request->kind;
  if (kind == REQUEST_OBJECT)
    process_note_mapping(process, request);
  if (kind == REQUEST_OBJECT || kind == REQUEST_VDSO)
    objects_answer(server->recording->objects, request, server->session);
  else if (kind == REQUEST_AREAS)
    process_attach_areas(process, request->segment, process->recording);
  else if (kind == REQUEST_HARVEST)
    process_harvest_finished(process, process->recording);
  else if (kind == REQUEST_RESTART)
    process_restart(process, process->recording);
  else if (kind == REQUEST_WARNING)
    profile_warn(process->recording->tally.profile, "%s", request->text);
  else if (kind == REQUEST_DUMP)
    dumps_answer(process, request);
  else if (kind == REQUEST_ZERO)
    dumps_zero(process);
  else if (server->recording->listener)
    tell_listener(server->recording->listener, process, request);
  if (kind == REQUEST_OBJECT || kind == REQUEST_VDSO)
    data_symbols_answer(&server->recording->data_symbols, server->recording->objects, request);
  request->is_answered = true;
  futex_wake_all(&request->is_answered);
  // Looking whenever one begins keeps the ended ones as few as the running ones.
  if (kind == REQUEST_HELLO)
    harvest_ended_processes(server);
}

static void answer_all(void *context) {
  Server *server = context;
  for (size_t i = 0; i < INBOX_SIZE; i++)
    if (server->session->inbox[i])
      answer(server, (int)(atomic_exchange(&server->session->inbox[i], 0) - 1));
}

static void *serve(void *context) {
  Server *server = context;
  Session *session = server->session;
  announce_recorder(server);
  for (uint32_t rings = session->doorbell; !server->is_finishing; rings = session->doorbell) {
    answer_all(server);
    if (session->control.state == CONTROL_ASKED)
      control_serve(&session->control, &(Controlled){&server->processes, answer_all, server});
    futex_wait_while(&session->doorbell, rings, NULL);
  }
  return NULL;
}

Server *server_start(const char *translator_path, Recording *recording, Error *error) {
  enum { OWNER_ONLY = 0600 };
  int id = shmget(IPC_PRIVATE, sizeof(Session), SHM_NORESERVE | OWNER_ONLY);
  Session *session = id < 0 ? NULL : process_attach_segment(id, NULL);
  if (!session)
    error_set(error, "cannot get System V shared memory: %s; see `ipcs -l` and `ulimit -v`",
              strerror(errno));
  // It lasts while it is attached, and translators can still attach it.
  shmctl(id, IPC_RMID, NULL);
  if (!session)
    return NULL;
  g_strlcpy(session->translator_path, translator_path, sizeof session->translator_path);

  session->settings = *recording->settings;
  Str vdso = repeatable_vdso();
  g_assert(vdso.size <= sizeof session->vdso);
  memcpy(session->vdso, vdso.data, vdso.size);
  recording->data_symbols.session = session;

  Server *server = memory_new(1, sizeof *server);
  *server = (Server){.session = session, .session_id = id, .recording = recording};
  server->thread = g_thread_new("server", serve, server);
  while (!session->recorder)
    futex_wait_while(&session->recorder, 0, NULL);
  session->mark = SESSION_MARK;
  return server;
}

int server_session_id(const Server *server) {
  return server->session_id;
}

bool server_is_attended(const Server *server) {
  struct shmid_ds status;
  return shmctl(server->session_id, IPC_STAT, &status) == 0 && status.shm_nattch > 1;
}

// Returns the status with which the translator ended the first process, or 0.
static int read_notices(const Session *session, pid_t first_process, Profile *profile,
                        Error *error) {
  int failure = 0;
  for (uint32_t i = 0; i < MIN(session->notice_count, NOTICE_LIMIT); i++) {
    const Notice *notice = &session->notices[i];
    profile_warn(profile, "process %u %s: %.*s", notice->process_id,
                 notice->status ? "was ended early, and is counted up to there"
                                : "was not counted in full",
                 TEXT_SIZE, notice->text);
    if (notice->status && (pid_t)notice->process_id == first_process) {
      failure = (int)notice->status;
      error_set(error, "%.*s", TEXT_SIZE, notice->text);
    }
  }
  return failure;
}

// Those of earlier runs too. The kernel would keep them until it restarts.
static void remove_abandoned_segments(void) {
  struct shm_info usage;
  for (int index = shmctl(0, SHM_INFO, (struct shmid_ds *)&usage); index >= 0; index--) {
    struct shmid_ds status;
    int id = shmctl(index, SHM_STAT, &status);
    if (id >= 0 && status.shm_perm.__key == segment_key(status.shm_cpid) &&
        status.shm_nattch == 0 && kill(status.shm_cpid, 0) != 0 && errno == ESRCH)
      shmctl(id, IPC_RMID, NULL);
  }
}

int server_finish(Server *server, pid_t first_process, Error *error) {
  Session *session = server->session;
  server->is_finishing = true;
  session->doorbell++;
  futex_wake_all(&session->doorbell);
  g_thread_join(server->thread);

  VEC_EACH (process, &server->processes) {
    bool has_ended = process->process_id == first_process || process_has_ended(process);
    process_finish(process, has_ended, process->recording);
  }
  int failure = read_notices(session, first_process, server->recording->tally.profile, error);
  if (server->recording->has_failed) {
    failure = FAILURE_INTERNAL;
    *error = server->recording->failure;
  }
  data_harvest_sizes(server->recording);
  data_symbols_free(&server->recording->data_symbols);
  shmdt(session);
  remove_abandoned_segments();
  VEC_FREE(&server->processes);
  free(server);
  return failure;
}
