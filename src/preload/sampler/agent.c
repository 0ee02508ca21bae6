// The agent of `quern sample`: its start in each program, and its end. It is initialised before
// all other libraries, the C library included.
#include "preload/common/exec_hook.h"
#include "preload/common/next.h"
#include "preload/common/system.h"
#include "preload/sampler/signals.h"
#include "preload/sampler/threads.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>

enum { LONGEST_COMMAND = 4096 };

DECLARE_NEXT(dlclose)

extern void __asan_init(void) __attribute__((weak, visibility("default")));
extern void __msan_init(void) __attribute__((weak, visibility("default")));
extern void __tsan_init(void) __attribute__((weak, visibility("default")));
extern void __lsan_init(void) __attribute__((weak, visibility("default")));

// Otherwise AddressSanitizer refuses to start behind a preloaded library.
EXPORTED const char *__asan_default_options(void);
const char *__asan_default_options(void) {
  return "verify_asan_link_order=0";
}

// These manage signals and threads themselves.
static bool has_sanitizer(void) {
  return __asan_init || __msan_init || __tsan_init || __lsan_init;
}

static uint64_t inode_of(const char *path) {
  struct stat status = {0};
  SYSTEM_CALL(SYS_stat, WORD(path), WORD(&status));
  return status.st_ino;
}

static void introduce(Draft draft) {
  if (draft.slot.message) {
    draft.slot.message->parent_process_id = (uint32_t)SYSTEM_CALL(SYS_getppid, 0);
    draft.slot.message->program_inode = inode_of("/proc/self/exe");
  }
  outbox_send(draft);
}

static void add_command(Message *message, char **arguments) {
  for (; message && *arguments && message->size < LONGEST_COMMAND; arguments++) {
    size_t size = strnlen(*arguments, LONGEST_COMMAND - 1 - message->size);
    memcpy(message->bytes + message->size, *arguments, size);
    message->size += size;
    message->bytes[message->size++] = '\0';
  }
}

static void continue_in_child(void) {
  if (!session)
    return;
  bool is_in_new_namespace = SYSTEM_CALL(SYS_getppid, 0) == 0;
  if (is_in_new_namespace || session->is_over) {
    exec_hook_retire();
    session = NULL;
    return;
  }
  own_process_id = (uint32_t)SYSTEM_CALL(SYS_getpid, 0);
  introduce(threads_adopt_forked());
}

// In another IPC namespace, the id may be that of the program's own memory.
static AgentSession *join_session(int id) {
  struct shmid_ds segment = {0};
  SYSTEM_CALL(SYS_shmctl, id, IPC_STAT, WORD(&segment));
  long address = segment.shm_segsz == sizeof(AgentSession) ? SYSTEM_CALL(SYS_shmat, id) : -1;
  if (address < 0)
    return NULL;
  AgentSession *shared = (AgentSession *)address;
  if (shared->is_over || shared->pid_namespace != inode_of("/proc/self/ns/pid")) {
    SYSTEM_CALL(SYS_shmdt, address);
    return NULL;
  }
  SYSTEM_CALL(SYS_madvise, address, sizeof *shared, MADV_DONTDUMP);
  return shared;
}

__attribute__((constructor)) static void start(int count, char **arguments, char **environment) {
  (void)count;
  int id = preloading_remove(environment);
  session = id < 0 || has_sanitizer() ? NULL : join_session(id);
  if (!session)
    return;
  own_process_id = (uint32_t)SYSTEM_CALL(SYS_getpid, 0);
  exec_hook_install(&session->preloading);
  signals_install();
  pthread_atfork(NULL, NULL, continue_in_child);
  Draft draft = threads_adopt_first(LONGEST_COMMAND);
  add_command(draft.slot.message, arguments);
  introduce(draft);
  outbox_send_maps(MESSAGE_REPLACES_MAPS);
}

__attribute__((destructor)) static void end(void) {
  if (!session)
    return;
  outbox_send_maps(0);
  threads_take_leave(0);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's are reserved
EXPORTED int dlclose(void *library) {
  outbox_send_maps(0);
  int result = next_dlclose()(library);
  outbox_send_maps(MESSAGE_REPLACES_MAPS);
  return result;
}
