#include "translator/repeatable/listings.h"

#include "translator/host/channel.h"

#include <dirent.h>
#include <sys/stat.h>

static bool is_profiles_folder(int fd) {
  const Settings *settings = &channel_session()->settings;
  struct stat status = {0};
  return SYSTEM_CALL(SYS_fstat, fd, WORD(&status)) == 0 &&
         status.st_dev == settings->output_device && status.st_ino == settings->output_folder_inode;
}

static bool is_profile(const struct dirent64 *entry) {
  static const char SUFFIX[] = ".quern";
  size_t length = strlen(entry->d_name);
  return entry->d_type != DT_DIR && length > strlen(SUFFIX) &&
         strcmp(entry->d_name + length - strlen(SUFFIX), SUFFIX) == 0;
}

// Returns the size of what is left. The kernel has just written here, so the address is good.
static int64_t drop_profiles(char *entries, int64_t size) {
  char *kept = entries;
  for (const char *at = entries; at < entries + size;) {
    const struct dirent64 *entry = (const struct dirent64 *)at;
    size_t length = entry->d_reclen;
    if (!is_profile(entry))
      kept = (char *)memmove(kept, at, length) + length;
    at += length;
  }
  return kept - entries;
}

int64_t listings_run(Thread *thread, const SystemCall *call, CallRunner *run) {
  if (!is_profiles_folder((int)call->arguments[0]))
    return run(thread, call);
  // An empty batch would say that the listing has ended.
  for (;;) {
    int64_t size = run(thread, call);
    if (size <= 0)
      return size;
    size = drop_profiles((char *)call->arguments[1], size);
    if (size)
      return size;
  }
}
