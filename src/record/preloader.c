#include "record/preloader.h"

#include "base/memory.h"
#include "record/installation.h"

#include <dlfcn.h>
#include <errno.h>
#include <glib.h>
#include <sys/auxv.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OWNER_ONLY = 0600 };

static bool describe_preloading(Preloading *preloading, const char *library, int id, Error *error) {
  Dl_info loader;
  struct stat status;
  if (access(library, R_OK) != 0)
    return error_set(error, "%s: %s", library, strerror(errno));
  if (strpbrk(library, ": $") || strlen(library) >= sizeof preloading->library)
    return error_set(error, "LD_PRELOAD cannot hold the path %s; move quern to a plainer one",
                     library);
  if (!dladdr((void *)getauxval(AT_BASE), &loader) || stat(loader.dli_fname, &status) != 0)
    return error_set(error, "the dynamic loader was not found");
  *preloading = (Preloading){.loader_device = status.st_dev, .loader_inode = status.st_ino};
  preloading->pid_namespace = stat("/proc/self/ns/pid", &status) == 0 ? status.st_ino : 0;
  preloading->session_id = id;
  g_strlcpy(preloading->library, library, sizeof preloading->library);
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
