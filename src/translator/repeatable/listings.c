#include "translator/repeatable/listings.h"

#include "translator/guest/memory.h"
#include "translator/host/channel.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

static bool is_profiles_folder(int fd) {
  const Settings *settings = &channel_session()->settings;
  struct stat status = {0};
  return SYSTEM_CALL(SYS_fstat, fd, WORD(&status)) == 0 &&
         status.st_dev == settings->output_device && status.st_ino == settings->output_folder_inode;
}

static bool is_profile(const struct dirent64 *entry) {
  static const char SUFFIX[] = ".quern";
  size_t length = strnlen(entry->d_name, sizeof entry->d_name), suffix_length = strlen(SUFFIX);
  return entry->d_type != DT_DIR && length > suffix_length &&
         memcmp(entry->d_name + length - suffix_length, SUFFIX, suffix_length) == 0;
}

// Returns the size of what is left.
static int64_t drop_profiles(uint64_t entries, size_t size) {
  size_t kept = 0;
  struct dirent64 entry = {0};
  for (size_t at = 0; at < size; at += entry.d_reclen) {
    size_t most = size - at < sizeof entry ? size - at : sizeof entry;
    if (!guest_read(&entry, entries + at, most) || !entry.d_reclen)
      return -EFAULT;
    // Some file systems allow longer names. The rest then stays as it is.
    if (entry.d_reclen > most) {
      memmove((void *)(entries + kept), (const void *)(entries + at), size - at);
      return (int64_t)(kept + size - at);
    }
    if (is_profile(&entry))
      continue;
    if (!guest_write(entries + kept, &entry, entry.d_reclen))
      return -EFAULT;
    kept += entry.d_reclen;
  }
  return (int64_t)kept;
}

int64_t listings_run(Thread *thread, const SystemCall *call, CallRunner *run) {
  if (!is_profiles_folder((int)call->arguments[0]))
    return run(thread, call);
  // An empty batch would say that the listing has ended.
  for (;;) {
    int64_t size = run(thread, call);
    if (size <= 0)
      return size;
    size = drop_profiles(call->arguments[1], (size_t)size);
    if (size)
      return size;
  }
}
