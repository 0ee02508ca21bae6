#include "record/preloader.h"

#include "base/memory.h"
#include "record/installation.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/auxv.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OWNER_ONLY = 0600 };

// LD_PRELOAD has no quoting, so an awkward path goes by a descriptor of ours, which stays open.
static char *name_for_loader(const char *library, size_t room) {
  if (!strpbrk(library, ": $") && strlen(library) < room)
    return access(library, R_OK) == 0 ? g_strdup(library) : NULL;
  int descriptor = open(library, O_RDONLY | O_CLOEXEC);
  return descriptor < 0 ? NULL : g_strdup_printf("/proc/%d/fd/%d", getpid(), descriptor);
}

static bool describe_preloading(Preloading *preloading, const char *library, int id, Error *error) {
  Dl_info loader;
  struct stat status;
  g_autofree char *name = name_for_loader(library, sizeof preloading->library);
  if (!name)
    return error_set(error, "%s: %s", library, strerror(errno));
  if (!dladdr((void *)getauxval(AT_BASE), &loader) || stat(loader.dli_fname, &status) != 0)
    return error_set(error, "the dynamic loader was not found");
  *preloading = (Preloading){.loader_device = status.st_dev, .loader_inode = status.st_ino};
  preloading->pid_namespace = stat("/proc/self/ns/pid", &status) == 0 ? status.st_ino : 0;
  preloading->session_id = id;
  g_strlcpy(preloading->library, name, sizeof preloading->library);
  g_snprintf(preloading->session_variable, sizeof preloading->session_variable,
             PRELOAD_SESSION_VARIABLE "%d", id);
  return true;
}

void *preloader_open(const char *agent, size_t size, Error *error) {
  int id = shmget(IPC_PRIVATE, size, SHM_NORESERVE | OWNER_ONLY);
  Preloading *preloading = id < 0 ? (void *)-1 : shmat(id, NULL, 0);
  int cause = errno;
  // It lasts while it is attached, and agents can still attach it.
  shmctl(id, IPC_RMID, NULL);
  if (preloading == (void *)-1) {
    error_set(error, "there is no System V shared memory: %s", strerror(cause));
    return NULL;
  }
  g_autofree char *library = installation_path(agent);
  if (describe_preloading(preloading, library ?: agent, id, error))
    return preloading;
  shmdt(preloading);
  return NULL;
}

char **preloader_environment(const Preloading *preloading, const char *program) {
  AUTO_FREE char **longer =
      memory_new(preloading_count_variables(environ) + PRELOAD_ADDED_VARIABLES + 1, sizeof *longer);
  PreloadVariable room;
  return preloading_suits(preloading, program) && preloading_add(preloading, environ, longer, &room)
             ? g_strdupv(longer)
             : NULL;
}
