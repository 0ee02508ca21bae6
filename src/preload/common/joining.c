#include "preload/common/joining.h"

#include "preload/common/system.h"

#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>

extern void __asan_init(void) __attribute__((weak, visibility("default")));
extern void __msan_init(void) __attribute__((weak, visibility("default")));
extern void __tsan_init(void) __attribute__((weak, visibility("default")));
extern void __lsan_init(void) __attribute__((weak, visibility("default")));

// Otherwise AddressSanitizer refuses to start behind a preloaded library.
EXPORTED const char *__asan_default_options(void);
const char *__asan_default_options(void) {
  return "verify_asan_link_order=0";
}

// These manage signals, threads and memory themselves.
static bool has_sanitizer(void) {
  return __asan_init || __msan_init || __tsan_init || __lsan_init;
}

uint64_t joining_inode(const char *path) {
  struct stat status = {0};
  SYSTEM_STAT(path, &status);
  return status.st_ino;
}

// In another IPC namespace, the id may be that of the program's own memory.
void *joining_attach_id(int id, size_t size, void *place) {
  struct shmid_ds segment = {0};
  if (id >= 0 && !has_sanitizer())
    SYSTEM_CALL(SYS_shmctl, id, IPC_STAT, WORD(&segment));
  long address = segment.shm_segsz == size
                     ? SYSTEM_CALL(SYS_shmat, id, WORD(place), place ? SHM_REMAP : 0)
                     : -1;
  if (address < 0)
    return NULL;
  if (((const Preloading *)address)->pid_namespace != joining_inode("/proc/self/ns/pid")) {
    SYSTEM_CALL(SYS_shmdt, address);
    return NULL;
  }
  SYSTEM_CALL(SYS_madvise, address, size, MADV_DONTDUMP);
  return (void *)address;
}

void *joining_attach(char **environment, size_t size) {
  return joining_attach_id(preloading_remove(environment), size, NULL);
}
