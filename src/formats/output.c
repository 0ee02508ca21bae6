// Opening only tries the folder. The real file is made at the first write, with
// no name until it is whole where the file system allows, so that a profiled
// program never sees it and a kill leaves nothing behind.
#include "formats/output.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <limits.h>
#include <linux/magic.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { NEW_FILE_MODE = 0666, LINK_DEPTH_LIMIT = 40, BUFFER_SIZE = 64 * 1024 };

struct Output {
  char *name;           // As the user gave it.
  char *target;         // Absolute, with links followed. Null when writing in place.
  char *temporary_path; // Null while the new file has no name.
  int descriptor;
  int failure; // The first errno.
  FILE *stream;
  char buffer[BUFFER_SIZE];
};

static bool check(Output *output, bool succeeded) {
  if (!succeeded && !output->failure)
    output->failure = errno;
  return succeeded;
}

// Links such as /proc/self/fd/1, behind /dev/stdout, stand for open files, not for paths.
static bool is_in_proc(const char *path) {
  g_autofree char *folder = g_path_get_dirname(path);
  struct statfs system;
  return statfs(folder, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

// Unlike realpath(), this also follows a link to a file that is not there yet.
static char *follow_links(const char *path) {
  g_autofree char *current_folder = g_get_current_dir();
  char *target = path[0] == '/' ? g_strdup(path) : g_build_filename(current_folder, path, NULL);
  for (int depth = 0; depth < LINK_DEPTH_LIMIT; depth++) {
    g_autofree char *link = g_file_read_link(target, NULL);
    if (!link || is_in_proc(target))
      break;
    g_autofree char *folder = g_path_get_dirname(target);
    g_free(target);
    target = link[0] == '/' ? g_strdup(link) : g_build_filename(folder, link, NULL);
  }
  return target;
}

// Sharing our own descriptor keeps the shell's offset and append mode, and works for sockets.
static int open_in_place(const char *target, const struct stat *file) {
  g_autofree char *last_name = g_path_get_basename(target);
  guint64 own;
  struct stat own_file;
  if (!is_in_proc(target) || !g_ascii_string_to_unsigned(last_name, 10, 0, INT_MAX, &own, NULL) ||
      fstat((int)own, &own_file) != 0 || own_file.st_dev != file->st_dev ||
      own_file.st_ino != file->st_ino)
    return open(target, O_WRONLY | O_CLOEXEC | O_NOCTTY | (S_ISREG(file->st_mode) ? O_APPEND : 0));
  if ((fcntl((int)own, F_GETFL) & O_ACCMODE) == O_RDONLY) {
    errno = EBADF;
    return -1;
  }
  return fcntl((int)own, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

static char *new_temporary_path(const Output *output) {
  g_autofree char *folder = g_path_get_dirname(output->target);
  return g_strdup_printf("%s/.quern-%08x%08x.tmp", folder, g_random_int(), g_random_int());
}

static bool create_file(Output *output) {
  g_autofree char *folder = g_path_get_dirname(output->target);
  if (access("/proc/self/fd", F_OK) == 0) // Needed to give the file a name later.
    output->descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, NEW_FILE_MODE);
  if (output->descriptor < 0) {
    g_autofree char *path = new_temporary_path(output);
    output->descriptor = open(path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, NEW_FILE_MODE);
    if (!check(output, output->descriptor >= 0))
      return false;
    output->temporary_path = g_steal_pointer(&path);
  }
  struct stat old;
  if (stat(output->target, &old) == 0) // Some file systems have no modes, so this may fail.
    fchmod(output->descriptor, old.st_mode & ACCESSPERMS);
  return true;
}

static void discard_file(Output *output) {
  if (output->descriptor >= 0)
    close(output->descriptor);
  output->descriptor = -1;
  if (output->temporary_path)
    unlink(output->temporary_path);
  g_clear_pointer(&output->temporary_path, g_free);
}

// A read-only file is protected, and in a sticky folder so is someone else's.
static bool may_replace(const char *target, const struct stat *file) {
  if (faccessat(AT_FDCWD, target, W_OK, AT_EACCESS) != 0)
    return false;
  g_autofree char *folder_path = g_path_get_dirname(target);
  struct stat folder;
  uid_t user = geteuid();
  if (stat(folder_path, &folder) != 0)
    return false;
  errno = EPERM;
  return !(folder.st_mode & S_ISVTX) || user == 0 || user == file->st_uid || user == folder.st_uid;
}

static bool prepare(Output *output, const char *path) {
  struct stat file;
  bool exists = stat(path, &file) == 0;
  if (!check(output, exists || (errno == ENOENT && path[0])))
    return false;
  if (exists ? S_ISDIR(file.st_mode) : g_str_has_suffix(path, "/")) {
    output->failure = EISDIR;
    return false;
  }
  g_autofree char *target = follow_links(path);
  if (exists && (!S_ISREG(file.st_mode) || is_in_proc(target))) {
    output->descriptor = open_in_place(target, &file);
    return check(output, output->descriptor >= 0);
  }
  output->target = g_steal_pointer(&target);
  if ((exists && !check(output, may_replace(output->target, &file))) || !create_file(output))
    return false;
  discard_file(output);
  return true;
}

// Passing the file-size limit raises SIGXFSZ, which would kill us. Ignoring it for good is no
// answer, because the profiled program would inherit that.
static void write_all(Output *output, const char *bytes, size_t size) {
  sigset_t size_signal, old_mask;
  sigemptyset(&size_signal);
  sigaddset(&size_signal, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &size_signal, &old_mask);
  while (size) {
    ssize_t written = TEMP_FAILURE_RETRY(write(output->descriptor, bytes, size));
    if (!check(output, written >= 0))
      break;
    bytes += written;
    size -= (size_t)written;
  }
  if (output->failure == EFBIG)
    sigtimedwait(&size_signal, NULL, &(struct timespec){0});
  pthread_sigmask(SIG_SETMASK, &old_mask, NULL);
}

static bool ensure_file(Output *output) {
  return !output->failure && (output->descriptor >= 0 || create_file(output));
}

static ssize_t write_stream(void *cookie, const char *bytes, size_t size) {
  Output *output = cookie;
  if (ensure_file(output))
    write_all(output, bytes, size);
  return output->failure ? 0 : (ssize_t)size;
}

static bool report_failure(const Output *output, Error *error) {
  const char *advice = "";
  if (output->failure == ENOSPC || output->failure == EDQUOT)
    advice = "; the disk is full, so free some space or choose another place with -o";
  else if (output->failure == EFBIG)
    advice = "; raise the file size limit (ulimit -f)";
  else if (output->failure == EISDIR)
    advice = "; give -o the name of a file";
  else if (output->failure == ENOENT)
    advice = "; check that its folder exists";
  else if (output->failure == EACCES || output->failure == EPERM || output->failure == EROFS)
    advice = "; choose another place with -o";
  return error_set(error, "cannot write %s: %s%s", output->name, strerror(output->failure), advice);
}

Output *output_open(const char *path, Error *error) {
  Output *output = memory_new(1, sizeof *output);
  output->descriptor = -1;
  bool is_standard_output = strcmp(path, "-") == 0;
  output->name = g_strdup(is_standard_output ? "standard output" : path);
  if (is_standard_output)
    output->descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  if (is_standard_output ? !check(output, output->descriptor >= 0) : !prepare(output, path)) {
    report_failure(output, error);
    output_abandon(output);
    return NULL;
  }
  output->stream = fopencookie(output, "w", (cookie_io_functions_t){.write = write_stream});
  if (!output->stream)
    memory_exhausted();
  setvbuf(output->stream, output->buffer, _IOFBF, sizeof output->buffer);
  return output;
}

FILE *output_stream(Output *output) {
  return output->stream;
}

// A link cannot replace a file, so the new one gets a temporary name first.
static bool name_file(Output *output) {
  g_autofree char *open_file = g_strdup_printf("/proc/self/fd/%d", output->descriptor);
  g_autofree char *path = new_temporary_path(output);
  if (!check(output, linkat(AT_FDCWD, open_file, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0))
    return false;
  output->temporary_path = g_steal_pointer(&path);
  return true;
}

static bool finish(Output *output) {
  fflush(output->stream);
  if (!ensure_file(output) || (output->target && !output->temporary_path && !name_file(output)))
    return false;
  int descriptor = output->descriptor;
  output->descriptor = -1;
  if (!check(output, close(descriptor) == 0)) // Network file systems report a full disk here.
    return false;
  if (output->target && !check(output, rename(output->temporary_path, output->target) == 0))
    return false;
  g_clear_pointer(&output->temporary_path, g_free);
  return true;
}

bool output_commit(Output *output, Error *error) {
  bool committed = finish(output) || report_failure(output, error);
  output_abandon(output);
  return committed;
}

void output_abandon(Output *output) {
  if (!output)
    return;
  output->failure = ECANCELED; // Drops what the stream still holds.
  if (output->stream)
    fclose(output->stream);
  discard_file(output);
  g_free(output->name);
  g_free(output->target);
  free(output);
}
