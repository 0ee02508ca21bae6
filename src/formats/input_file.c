// The inputs whose bytes come straight from a file, a pipe or memory.
#include "base/memory.h"
#include "formats/input_source.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PROGRESS_STEP = 4 << 20 };

typedef struct {
  char *path;
  int descriptor;
  ReadProgress progress;
  uint64_t size; // 0 for a pipe.
  uint64_t offset, reported_offset;
  void *mapping;
} File;

static SourceState read_file(void *context, char *to, size_t *size, Error *cause) {
  File *file = context;
  ssize_t count = TEMP_FAILURE_RETRY(read(file->descriptor, to, *size));
  *size = count < 0 ? 0 : (size_t)count;
  if (count < 0) {
    error_set(cause, "%s", strerror(errno));
    return SOURCE_HAS_FAILED;
  }
  file->offset += *size;
  if (file->progress.report && file->offset - file->reported_offset >= PROGRESS_STEP) {
    file->reported_offset = file->offset;
    file->progress.report(file->progress.context, file->offset, file->size);
  }
  return count ? SOURCE_HAS_MORE : SOURCE_HAS_ENDED;
}

static bool map_file(void *context, Str *bytes) {
  File *file = context;
  // Standard input may be a file of which others have read a part.
  if (!file->size || lseek(file->descriptor, 0, SEEK_CUR) != (off_t)file->offset)
    return false;
  void *mapping = mmap(NULL, file->size, PROT_READ, MAP_PRIVATE, file->descriptor, 0);
  if (mapping == MAP_FAILED)
    return false;
  file->mapping = mapping;
  *bytes = (Str){mapping, file->size};
  return true;
}

static void close_file(void *context) {
  File *file = context;
  if (file->mapping)
    munmap(file->mapping, file->size);
  if (file->descriptor >= 0)
    close(file->descriptor);
  g_free(file->path);
  free(file);
}

// Returns the cause of a failure, or null.
static const char *measure_file(File *file) {
  struct stat status;
  if (file->descriptor < 0 || fstat(file->descriptor, &status) != 0)
    return strerror(errno);
  if (S_ISDIR(status.st_mode))
    return "it is a folder; name the profiles in it";
  file->size = S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;
  return file->size > INPUT_SIZE_LIMIT ? INPUT_TOO_LARGE : NULL;
}

// `perf record --threads` and `--kcore` write a folder, whose main file is "data".
static char *resolve_folder(const char *path) {
  g_autofree char *inner = g_build_filename(path, "data", NULL);
  return g_strdup(*path && g_file_test(inner, G_FILE_TEST_IS_REGULAR) ? inner : path);
}

Input *input_open(const char *path, const ReadOptions *options, Error *error) {
  ReadOptions given = options ? *options : (ReadOptions){0};
  bool is_standard_input = strcmp(path, "-") == 0;
  const char *name = is_standard_input ? "standard input" : path;
  File *file = memory_new(1, sizeof *file);
  file->progress = given.progress;
  file->path = resolve_folder(path);
  file->descriptor = is_standard_input ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                       : open(file->path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
  const char *cause = measure_file(file);
  if (cause) {
    error_set(error, "cannot read %s: %s", name, cause);
    close_file(file);
    return NULL;
  }
  InputOrigin origin = {name, file->size && !is_standard_input ? file->path : NULL, given};
  return input_open_source((InputSource){read_file, map_file, close_file, file}, origin, error);
}

typedef struct {
  Str bytes;
  size_t offset;
} Memory;

static SourceState read_memory(void *context, char *to, size_t *size, Error *cause) {
  (void)cause;
  Memory *memory = context;
  if (*size > memory->bytes.size - memory->offset)
    *size = memory->bytes.size - memory->offset;
  if (!*size)
    return SOURCE_HAS_ENDED;
  memcpy(to, memory->bytes.data + memory->offset, *size);
  memory->offset += *size;
  return SOURCE_HAS_MORE;
}

static bool map_memory(void *context, Str *bytes) {
  *bytes = ((Memory *)context)->bytes;
  return true;
}

Input *input_open_bytes(const char *name, Str bytes, const ReadOptions *options, Error *error) {
  Memory *memory = memory_new(1, sizeof *memory);
  memory->bytes = bytes;
  InputOrigin origin = {name, .options = options ? *options : (ReadOptions){0}};
  return input_open_source((InputSource){read_memory, map_memory, free, memory}, origin, error);
}
