#include "record/code_files.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/radix.h"
#include "base/strings.h"
#include "base/time_units.h"
#include "record/proc.h"
#include "symbols/memory_image.h"
#include "symbols/process/file_search.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

typedef struct {
  int descriptor;
  Str path;
} CodeFile;

struct CodeFiles {
  GMutex lock;
  Strings paths;
  VEC(CodeFile) all;
  Map by_status;  // By device and inode, and time of change.
  Map by_inode;   // By path and inode: the latest that was opened.
  Map path_users; // How many different files had a path.
};

CodeFiles *code_files_new(void) {
  CodeFiles *files = memory_new(1, sizeof *files);
  g_mutex_init(&files->lock);
  strings_init(&files->paths);
  return files;
}

void code_files_free(CodeFiles *files) {
  VEC_EACH (file, &files->all)
    if (file->descriptor)
      close(file->descriptor);
  VEC_FREE(&files->all);
  map_free(&files->by_status);
  map_free(&files->by_inode);
  map_free(&files->path_users);
  strings_free(&files->paths);
  g_mutex_clear(&files->lock);
  free(files);
}

static Str keep(CodeFiles *files, Str text) {
  return strings_get(&files->paths, strings_intern(&files->paths, text));
}

// Takes over `fd`. A second file of one path, as after a rebuild, gets a number.
static uint32_t add_file(CodeFiles *files, int fd, Str path) {
  char magic[SELFMAG] = "";
  if (pread(fd, magic, sizeof magic, 0) < 0 || memcmp(magic, ELFMAG, SELFMAG) != 0) {
    close(fd);
    return (uint32_t)VEC_PUSH(&files->all, (CodeFile){0, path});
  }
  uint32_t *users = map_slot(&files->path_users, (MapKey){.first = (uintptr_t)path.data});
  *users = *users == MAP_ABSENT ? 1 : *users + 1;
  g_autofree char *numbered = g_strdup_printf("%s (%" PRIu32 ")", path.data, *users);
  CodeFile file = {fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1),
                   *users > 1 ? keep(files, str_from(numbered)) : path};
  close(fd);
  file.descriptor = MAX(file.descriptor, 0);
  return (uint32_t)VEC_PUSH(&files->all, file);
}

// An inode of 0 fits any file.
static uint32_t try_path(CodeFiles *files, const char *way, Str path, uint64_t inode) {
  struct stat status;
  if (stat(way, &status) != 0 || !S_ISREG(status.st_mode) || (inode && status.st_ino != inode))
    return MAP_ABSENT;
  MapKey key = {status.st_ino ^ (uint64_t)status.st_dev << (sizeof(uint32_t) * CHAR_BIT),
                (uint64_t)status.st_mtim.tv_sec * NS_PER_S + (uint64_t)status.st_mtim.tv_nsec};
  uint32_t id = map_get(&files->by_status, key);
  int fd = id == MAP_ABSENT ? open(way, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
  if (fd >= 0)
    id = *map_slot(&files->by_status, key) = add_file(files, fd, path);
  return id;
}

static size_t read_process(void *process_id, uint64_t address, void *bytes, size_t size) {
  return proc_read_memory(*(uint32_t *)process_id, address, bytes, size);
}

// map_files needs privilege, and `exe` leads only to the program.
static uint32_t find_file(CodeFiles *files, uint32_t process_id, const Mapping *mapping, Str path) {
  AUTO_ARENA Arena arena = {0};
  const char *process = str_format(&arena, "/proc/%" PRIu32, process_id).data;
  const char *const ways[] = {str_format(&arena, "%s/root%s", process, path.data).data, path.data,
                              str_format(&arena, "%s/exe", process).data,
                              str_format(&arena, "%s/map_files/%" PRIx64 "-%" PRIx64, process,
                                         mapping->start, mapping->start + mapping->size)
                                  .data};
  uint32_t id = MAP_ABSENT;
  for (size_t i = 0; i < COUNT_OF(ways) && id == MAP_ABSENT; i++)
    id = try_path(files, ways[i], path, mapping->inode);
  MapKey key = {(uintptr_t)path.data, mapping->inode};
  if (id == MAP_ABSENT)
    id = map_get(&files->by_inode, key);
  // Some layered file systems show a mapping with the inode of the layer below.
  if (id == MAP_ABSENT && path.size == mapping->path.size &&
      g_file_test(ways[0], G_FILE_TEST_EXISTS))
    id = try_path(files, ways[0], path, 0);
  int image = id == MAP_ABSENT
                  ? memory_image_open(read_process, &process_id, mapping->start - mapping->offset)
                  : -1;
  if (image >= 0)
    id = add_file(files, image, path);
  return *map_slot(&files->by_inode, key) = id;
}

// Our own vDSO stands in for that of other 64-bit programs, but not for a 32-bit one's.
static uint32_t find_narrow_vdso(CodeFiles *files, uint32_t process_id, const Mapping *mapping,
                                 Str path) {
  uint32_t *id = map_slot(&files->by_inode, (MapKey){.first = (uintptr_t)path.data});
  if (*id != MAP_ABSENT)
    return *id;
  AUTO_FREE char *bytes = memory_new(mapping->size, 1);
  size_t size = proc_read_memory(process_id, mapping->start, bytes, mapping->size);
  int fd = size ? memory_image_store(bytes, size) : -1;
  return *id = fd < 0 ? MAP_ABSENT : add_file(files, fd, path);
}

void code_files_open(CodeFiles *files, uint32_t process_id, Mapping *mapping) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&files->lock);
  (void)locker;
  Str path = mapping->path;
  if (str_ends_with(path, STR(DELETED_MARK)))
    path.size -= strlen(DELETED_MARK);
  path = keep(files, path);
  uint32_t id = mapping->inode && path.data[0] == '/' ? find_file(files, process_id, mapping, path)
                                                      : MAP_ABSENT;
  if (str_equal(path, STR(VDSO_PATH)) && mapping->start <= UINT32_MAX)
    id = find_narrow_vdso(files, process_id, mapping, path);
  mapping->path = id == MAP_ABSENT ? path : files->all.items[id].path;
  mapping->descriptor = id == MAP_ABSENT ? 0 : files->all.items[id].descriptor;
}

// "START-END PERMISSIONS OFFSET DEVICE INODE    PATH"
static bool parse_line(char *line, Mapping *mapping) {
  *mapping = (Mapping){.start = strtoull(line, &line, HEXADECIMAL)};
  if (*line != '-')
    return false;
  mapping->size = strtoull(line + 1, &line, HEXADECIMAL) - mapping->start;
  if (strlen(line) < strlen(" r-xp ") || line[strlen(" r-")] != 'x')
    return false;
  mapping->offset = strtoull(line + strlen(" r-xp"), &line, HEXADECIMAL);
  line += strspn(line, " ");
  mapping->inode = strtoull(strchrnul(line, ' '), &line, DECIMAL);
  mapping->path = str_from(line + strspn(line, " "));
  return true;
}

Mappings code_files_list(CodeFiles *files, uint32_t process_id, Str maps) {
  g_autofree char *text = g_strndup(maps.data ?: "", maps.size);
  uint64_t program = proc_program_inode(process_id);
  Mappings mappings = {0};
  Mapping mapping;
  for (char *rest = text; rest;) {
    if (!parse_line(strsep(&rest, "\n"), &mapping))
      continue;
    code_files_open(files, process_id, &mapping);
    size_t at = VEC_PUSH(&mappings, mapping);
    if (program && mapping.inode == program) {
      mappings.items[at] = mappings.items[0];
      mappings.items[0] = mapping;
    }
  }
  return mappings;
}

Mappings code_files_list_live(CodeFiles *files, uint32_t process_id) {
  size_t size = 0;
  g_autofree char *text = proc_read_whole(process_id, "maps", &size);
  return code_files_list(files, process_id, (Str){text, size});
}
