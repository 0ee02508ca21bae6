#include "translator/repeatable/descriptors.h"

#include "translator/repeatable/timers.h"

#include <fcntl.h>
#include <linux/major.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

enum { MOST_REMEMBERED = 1 << 16, MINOR_RANDOM = 8, MINOR_URANDOM = 9 };

static _Atomic uint8_t kinds[MOST_REMEMBERED];
static _Atomic uint32_t closings;
static _Atomic bool is_distrusted;

static DescriptorKind kind_of_device(int fd, dev_t device) {
  if (major(device) != MEM_MAJOR)
    return DESCRIPTOR_STREAM;
  if (minor(device) != MINOR_RANDOM && minor(device) != MINOR_URANDOM)
    return DESCRIPTOR_FILE;
  int64_t flags = SYSTEM_CALL(SYS_fcntl, fd, F_GETFL);
  return flags & O_PATH || (flags & O_ACCMODE) == O_WRONLY ? DESCRIPTOR_FILE : DESCRIPTOR_RANDOM;
}

static DescriptorKind ask_kernel(int fd) {
  struct stat status = {0};
  if (SYSTEM_CALL(SYS_fstat, fd, WORD(&status)) != 0)
    return DESCRIPTOR_UNKNOWN;
  switch (status.st_mode & S_IFMT) {
  case S_IFCHR:
    return kind_of_device(fd, status.st_rdev);
  case S_IFIFO:
  case S_IFSOCK:
    return DESCRIPTOR_STREAM;
  case S_IFREG:
  case S_IFBLK:
    return DESCRIPTOR_FILE;
  default:
    return DESCRIPTOR_OTHER;
  }
}

DescriptorKind descriptor_kind(const Thread *thread, int fd) {
  if (fd < 0 || fd >= MOST_REMEMBERED || thread->is_vfork_child || is_distrusted)
    return ask_kernel(fd);
  DescriptorKind kind = kinds[fd];
  if (kind)
    return kind;
  uint32_t closings_before = closings;
  kinds[fd] = kind = ask_kernel(fd);
  // Another thread may have closed it meanwhile.
  if (closings != closings_before)
    kinds[fd] = DESCRIPTOR_UNKNOWN;
  return kind;
}

static void forget(uint32_t first, uint32_t last) {
  closings++;
  for (uint32_t fd = first; fd <= last && fd < MOST_REMEMBERED; fd++)
    if (kinds[fd])
      kinds[fd] = DESCRIPTOR_UNKNOWN;
}

int64_t descriptors_close(Thread *thread, const SystemCall *call, CallRunner *run) {
  if (thread->is_vfork_child)
    return run(thread, call);
  bool is_dup = call->number == SYS_dup2 || call->number == SYS_dup3;
  uint32_t first = (uint32_t)call->arguments[is_dup];
  uint32_t last = call->number == SYS_close_range ? (uint32_t)call->arguments[1] : first;
  // Before as well, since another thread can get the number again before the call returns.
  forget(first, last);
  timers_forget_descriptors(first, last);
  int64_t result = run(thread, call);
  forget(first, last);
  return result;
}

void descriptors_distrust(void) {
  is_distrusted = true;
}
