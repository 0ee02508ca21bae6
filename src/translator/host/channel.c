#include "translator/host/channel.h"

#include "translator/host/journal.h"
#include "translator/host/limits.h"
#include "translator/host/system.h"

#include <errno.h>
#include <linux/futex.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <time.h>
#include <unistd.h>

// How often a waiting thread looks whether the recorder is still there.
static const struct timespec PATIENCE = {.tv_nsec = 100L * 1000 * 1000};

enum { MOST_SEGMENTS = 8192 };

static Session *session;
static int session_segment;
static bool is_cut_off;
static int own_segments[MOST_SEGMENTS];
static size_t own_segment_count, own_segments_size;

void *channel_attach(int id, size_t size) {
  limits_note_memory(MEMORY_SHARED, (int64_t)size);
  int64_t memory = SYSTEM_CALL(SYS_shmat, id);
  if (system_failed(memory))
    return NULL;
  // Dumping core would fill in every untouched page.
  SYSTEM_CALL(SYS_madvise, memory, size, MADV_DONTDUMP);
  return (void *)memory;
}

bool channel_open(int session_id) {
  session_segment = session_id;
  session = channel_attach(session_id, sizeof *session);
  return channel_is_heard();
}

int channel_session_id(void) {
  return session_segment;
}

const Session *channel_session(void) {
  return session;
}

bool channel_is_heard(void) {
  return session && !is_cut_off && (session->recorder & FUTEX_TID_MASK);
}

static bool read_status(struct shmid_ds *status) {
  return SYSTEM_CALL(SYS_shmctl, session_segment, IPC_STAT, WORD(status)) == 0 &&
         status->shm_segsz == sizeof *session;
}

bool channel_can_be_opened(void) {
  struct shmid_ds status = {0};
  // Capabilities that let us in now may not outlast exec.
  int64_t user = SYSTEM_CALL(SYS_geteuid, 0);
  return read_status(&status) &&
         (user == 0 || user == status.shm_perm.uid || user == status.shm_perm.cuid);
}

void channel_admit_user(uint32_t user) {
  struct shmid_ds status = {0};
  if (user != 0 && user != UINT32_MAX && SYSTEM_CALL(SYS_geteuid, 0) == 0 && read_status(&status)) {
    status.shm_perm.uid = user;
    SYSTEM_CALL(SYS_shmctl, session_segment, IPC_SET, WORD(&status));
  }
}

static void leave_notice(int status, const char *text) {
  Notice *notice = &session->notices[session->notice_count++ % NOTICE_LIMIT];
  notice->process_id = (uint32_t)SYSTEM_CALL(SYS_getpid, 0);
  notice->status = status;
  snprintf(notice->text, TEXT_SIZE, "%s", text);
}

// There, a new segment's id would mean nothing to the recorder, or another segment.
static bool is_in_other_namespace(void) {
  struct shmid_ds status = {0};
  int64_t result = SYSTEM_CALL(SYS_shmctl, session_segment, IPC_STAT, WORD(&status));
  return result == -EINVAL || (result == 0 && status.shm_segsz != sizeof *session);
}

void *channel_new_segment(size_t size, int *id) {
  enum { OWNER_ONLY = 0600 };
  if (channel_is_heard() && is_in_other_namespace()) {
    leave_notice(0, "it is in another IPC namespace");
    is_cut_off = true;
  }
  int64_t segment = SYSTEM_CALL(SYS_shmget, segment_key((int32_t)SYSTEM_CALL(SYS_getpid, 0)), size,
                                IPC_CREAT | IPC_EXCL | SHM_NORESERVE | OWNER_ONLY);
  if (segment == -EEXIST)
    segment = SYSTEM_CALL(SYS_shmget, IPC_PRIVATE, size, SHM_NORESERVE | OWNER_ONLY);
  if (system_failed(segment))
    channel_fail("cannot get shared memory for the counters (%s); see `ipcs -l`",
                 strerrordesc_np((int)-segment));
  *id = (int)segment;
  if (own_segment_count < MOST_SEGMENTS)
    own_segments[own_segment_count++] = *id;
  own_segments_size += size;
  void *memory = channel_attach(*id, size);
  // Linux lets the recorder attach a segment that is already marked for removal.
  SYSTEM_CALL(SYS_shmctl, segment, IPC_RMID);
  if (!memory)
    channel_fail("no address space is left for the counters; raise `ulimit -v`");
  return memory;
}

void channel_forget_segments(void) {
  limits_note_memory(MEMORY_SHARED, (int64_t)(journal_size() - own_segments_size));
  own_segments[0] = journal_segment();
  own_segment_count = 1;
  own_segments_size = journal_size();
}

bool channel_owns_segment(int id) {
  for (size_t i = 0; i < own_segment_count; i++)
    if (own_segments[i] == id)
      return true;
  return id == session_segment;
}

static bool post(uint32_t message) {
  for (size_t at = 0; channel_is_heard(); at = (at + 1) % INBOX_SIZE) {
    uint32_t empty = 0;
    if (atomic_compare_exchange_strong(&session->inbox[at], &empty, message)) {
      session->doorbell++;
      SYSTEM_CALL(SYS_futex, WORD(&session->doorbell), FUTEX_WAKE, 1);
      return true;
    }
    if (at == INBOX_SIZE - 1)
      SYSTEM_CALL(SYS_sched_yield, 0);
  }
  return false;
}

bool channel_request(RequestKind kind) {
  Request *request = &journal->request;
  request->kind = kind;
  request->process_id = (uint32_t)SYSTEM_CALL(SYS_getpid, 0);
  request->is_answered = false;
  if (!post((uint32_t)journal_segment() + 1))
    return false;
  while (!request->is_answered && channel_is_heard())
    SYSTEM_CALL(SYS_futex, WORD(&request->is_answered), FUTEX_WAIT, false, WORD(&PATIENCE));
  return request->is_answered;
}

void channel_warn(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(journal->request.text, TEXT_SIZE, format, arguments);
  va_end(arguments);
  channel_request(REQUEST_WARNING);
}

void channel_refuse(int status, const char *reason) {
  if (!channel_is_heard() || session->settings.stand_in) {
    char line[TEXT_SIZE];
    snprintf(line, sizeof line, "quern: %s\n", reason);
    SYSTEM_CALL(SYS_write, STDERR_FILENO, WORD(line), strlen(line));
  } else {
    leave_notice(status, reason);
  }
  for (;;)
    SYSTEM_CALL(SYS_exit_group, status);
}

void channel_fail(const char *format, ...) {
  char reason[TEXT_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(reason, sizeof reason, format, arguments);
  va_end(arguments);
  channel_refuse(FAILURE_INTERNAL, reason);
}
