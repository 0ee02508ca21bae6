#include "record/heap/attach/injection.h"

#include "base/radix.h"
#include "preload/heap/protocol.h"
#include "record/heap/attach/exports.h"
#include "record/heap/attach/safe_point.h"
#include "record/proc.h"
#include "record/sample/permissions.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/ptrace.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_COMMAND = 1024 };

// Addresses in the process.
typedef struct {
  uint64_t dlopen, dlsym, errno_location, trap;
} CLibrary;

// The agent changes a page of the C library's code, which may so be in several mappings.
static bool find_c_library(const Mappings *mappings, CLibrary *library) {
  *library = (CLibrary){0};
  VEC_EACH (mapping, mappings)
    if (g_str_has_prefix(basename(mapping->path.data), "libc.so"))
      *library = (CLibrary){library->dlopen ?: exports_find(mapping, "dlopen"),
                            library->dlsym ?: exports_find(mapping, "dlsym"),
                            library->errno_location ?: exports_find(mapping, "__errno_location"),
                            library->trap ?: exports_find_system_call(mapping)};
  return library->dlopen && library->dlsym && library->errno_location && library->trap;
}

static long count_filters(pid_t id) {
  g_autofree char *status = proc_read_whole((uint32_t)id, "status", NULL);
  const char *line = status ? strstr(status, "\nSeccomp_filters:") : NULL;
  return line ? strtol(strchr(line, ':') + 1, NULL, DECIMAL) : 0;
}

// The process may be another user's.
static void share_memory(const Preloading *preloading, pid_t thread) {
  g_autofree char *path = g_strdup_printf("/proc/%d", thread);
  struct stat owner;
  struct shmid_ds segment;
  if (stat(path, &owner) == 0 && shmctl(preloading->session_id, IPC_STAT, &segment) == 0) {
    segment.shm_perm.uid = owner.st_uid;
    shmctl(preloading->session_id, IPC_SET, &segment);
  }
}

static bool load_agent(BorrowedThread *thread, const CLibrary *library,
                       const Preloading *preloading, Error *error) {
  static const char *const FAILURES[HEAP_ATTACH_RESULT_COUNT] = {
      [HEAP_ALREADY_RECORDED] = "its heap is being recorded already",
      [HEAP_CANNOT_JOIN] = "it has a sanitizer, a PID or IPC namespace of its own, or no room for "
                           "quern's shared memory"};
  g_autofree char *command = proc_read_command((uint32_t)thread->id);
  Str whole = str_from(command);
  uint64_t path = borrowed_thread_push(thread, str_from(preloading->library));
  uint64_t name = borrowed_thread_push(thread, STR(HEAP_ATTACH_FUNCTION));
  uint64_t text = borrowed_thread_push(thread, (Str){whole.data, MIN(whole.size, LONGEST_COMMAND)});
  uint64_t agent = 0, function = 0, result = HEAP_CANNOT_JOIN;
  if (!path || !name || !text ||
      !borrowed_thread_call(thread, library->trap, library->dlopen,
                            (uint64_t[CALL_ARGUMENTS]){path, RTLD_NOW | RTLD_NODELETE}, &agent) ||
      !agent ||
      !borrowed_thread_call(thread, library->trap, library->dlsym,
                            (uint64_t[CALL_ARGUMENTS]){agent, name}, &function) ||
      !function)
    return error_set(error, "it cannot load %s; it must see that file, and have glibc 2.35",
                     preloading->library);
  borrowed_thread_call(thread, library->trap, function,
                       (uint64_t[CALL_ARGUMENTS]){(uint64_t)preloading->session_id, text}, &result);
  return (uint32_t)result == HEAP_ATTACHED ||
         error_set(error, "%s", FAILURES[MIN((uint32_t)result, HEAP_CANNOT_JOIN)]);
}

// The thread may be between a call that failed and its look at errno.
static bool use_thread(BorrowedThread *thread, const CLibrary *library,
                       const Preloading *preloading, Error *error) {
  uint64_t place;
  if (!borrowed_thread_call(thread, library->trap, library->errno_location,
                            (uint64_t[CALL_ARGUMENTS]){0}, &place))
    return error_set(error, "its thread could not make a call: %s", strerror(errno));
  uint64_t before = (uint64_t)ptrace(PTRACE_PEEKDATA, thread->id, (void *)place, NULL);
  bool is_loaded = load_agent(thread, library, preloading, error);
  uint64_t after = (uint64_t)ptrace(PTRACE_PEEKDATA, thread->id, (void *)place, NULL);
  ptrace(PTRACE_POKEDATA, thread->id, (void *)place,
         (void *)((after & ~(uint64_t)UINT32_MAX) | (uint32_t)before));
  return is_loaded;
}

static bool inject(pid_t process, const Mappings *mappings, const Preloading *preloading,
                   Error *error) {
  CLibrary library;
  if (!find_c_library(mappings, &library))
    return error_set(error, "it is not a dynamic 64-bit program with glibc 2.35 or later");
  if (exports_find(mappings->items, "malloc"))
    return error_set(error, "it has a malloc of its own, so its allocations cannot be seen");
  if (count_filters(process) > count_filters(getpid()))
    return error_set(error, "it has a seccomp filter, which might kill it for loading a library");
  ThreadStatus status;
  if (proc_read_status((uint32_t)process, &status) && status.state == 'T')
    return error_set(error, "it is stopped; `kill -CONT %d` lets it go on", process);
  g_autofree BorrowedThread *thread = g_new(BorrowedThread, 1);
  AUTO_ARENA Arena arena = {0};
  if (!safe_point_find(process, mappings, thread))
    return error_set(error, "%s",
                     errno == ETIMEDOUT
                         ? "for 2 s none of its threads stood where it could safely load a library"
                     : errno == EPERM ? obstacle_text(&arena, permissions_explain_stopping(
                                                                  &arena, "heap", process))
                                      : strerror(errno));
  bool is_loaded = use_thread(thread, &library, preloading, error);
  borrowed_thread_return(thread);
  return is_loaded;
}

bool injection_run(pid_t process, pid_t living_thread, const Preloading *preloading, Error *error) {
  AUTO_ARENA Arena arena = {0};
  if (!permissions_may_inspect(living_thread))
    return error_set(
        error, "cannot attach to process %d: %s", process,
        obstacle_text(&arena, permissions_explain_inspecting(&arena, "heap", process)));
  share_memory(preloading, living_thread);
  CodeFiles *files = code_files_new();
  AUTO_VEC Mappings mappings = code_files_list_live(files, (uint32_t)living_thread);
  bool is_loaded = inject(process, &mappings, preloading, error);
  code_files_free(files);
  return is_loaded || error_prefix(error, "cannot attach to process %d: ", process);
}
