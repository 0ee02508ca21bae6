// The agent of `quern sample`: its start in each program, and its end. It is initialised before
// all other libraries, the C library included.
#include "preload/common/exec_hook.h"
#include "preload/common/joining.h"
#include "preload/common/next.h"
#include "preload/common/system.h"
#include "preload/frames/protocol.h"
#include "preload/sampler/signals.h"
#include "preload/sampler/threads.h"

#include <pthread.h>
#include <string.h>

enum { LONGEST_COMMAND = 4096 };

#ifdef AGENT_HAS_FRAMES
#define SESSION_SIZE (sizeof(AgentSession) + sizeof(FrameLog))
#else
#define SESSION_SIZE sizeof(AgentSession)
#endif

DECLARE_NEXT(dlclose)

static void introduce(Draft draft) {
  if (draft.slot.message) {
    draft.slot.message->parent_process_id = (uint32_t)SYSTEM_CALL(SYS_getppid, 0);
    draft.slot.message->program_inode = joining_inode("/proc/self/exe");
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

__attribute__((constructor)) static void start(int count, char **arguments, char **environment) {
  (void)count;
  AgentSession *shared = joining_attach(environment, SESSION_SIZE);
  if (!shared || shared->is_over)
    return;
  session = shared;
  own_process_id = (uint32_t)SYSTEM_CALL(SYS_getpid, 0);
  exec_hook_install(&session->preloading, NULL);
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
