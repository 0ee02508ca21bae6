#include "record/count/objects.h"

#include "base/memory.h"
#include "base/time_units.h"
#include "record/count/repeatable.h"
#include "symbols/binary.h"
#include "symbols/source_paths.h"

#include <elf.h>
#include <fcntl.h>
#include <glib.h>
#include <inttypes.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

// Debug data that is read ahead takes memory until the end, so only the first few are.
enum { MOST_PREPARED = 16 };

typedef struct {
  Binary *binary; // Null for generated code, and for a file that is no ELF object.
  char *path;
  uint32_t first_bounds, bounds_count;
  bool is_program;
  int fd; // The binary's.
} Mapped;

typedef struct {
  GMutex lock;
  Binary *binary; // Null once it is too late to prepare it.
} Preparation;

struct Objects {
  VEC(Mapped) mapped;
  Map by_file;
  Watches *watches;
  uint32_t bounds_used;
  GThreadPool *preparer;
  Preparation preparations[MOST_PREPARED + 1]; // Indexed like `mapped`.
  Error problem; // The first object whose code had to go without names.
};

static void prepare(void *task, void *unused) {
  (void)unused;
  Preparation *preparation = task;
  g_mutex_lock(&preparation->lock);
  if (preparation->binary)
    binary_prepare(preparation->binary);
  g_mutex_unlock(&preparation->lock);
}

// Waits for this object alone, so that later ones are prepared while it is symbolized.
static void end_preparation(Objects *objects, size_t id) {
  if (id > MOST_PREPARED)
    return;
  Preparation *preparation = &objects->preparations[id];
  g_mutex_lock(&preparation->lock);
  preparation->binary = NULL;
  g_mutex_unlock(&preparation->lock);
}

Objects *objects_new(Watches *watches) {
  Objects *objects = memory_new(1, sizeof *objects);
  objects->watches = watches;
  VEC_PUSH(&objects->mapped, (Mapped){.path = g_strdup("[generated code]"), .fd = -1});
  objects->preparer = g_thread_pool_new(prepare, NULL, 1, false, NULL);
  return objects;
}

void objects_free(Objects *objects) {
  g_thread_pool_free(objects->preparer, true, true);
  VEC_EACH (mapped, &objects->mapped) {
    if (mapped->binary)
      binary_close(mapped->binary);
    g_free(mapped->path);
  }
  VEC_FREE(&objects->mapped);
  map_free(&objects->by_file);
  free(objects);
}

static uint32_t add(Objects *objects, Binary *binary, const char *path, Session *session) {
  if (!binary)
    return OBJECT_GENERATED;
  size_t count = 0;
  const CodeRange *ranges = binary_code_ranges(binary, &count);
  if (count > BOUNDS_LIMIT - objects->bounds_used) {
    error_set(&objects->problem, "%s: the run has over %d functions", path, BOUNDS_LIMIT);
    count = 0;
  }
  Mapped mapped = {binary, g_strdup(path), objects->bounds_used, (uint32_t)count, false, -1};
  for (const CodeRange *range = ranges; range < ranges + count; range++)
    session->bounds[objects->bounds_used++] =
        (Bounds){range->start, range->end, range->entry, range->kind == RANGE_STUBS, 0};
  if (objects->watches)
    watches_mark(objects->watches, binary, (uint32_t)objects->mapped.count,
                 &session->bounds[mapped.first_bounds], count);
  if (objects->mapped.count <= MOST_PREPARED) {
    Preparation *preparation = &objects->preparations[objects->mapped.count];
    preparation->binary = binary;
    g_thread_pool_push(objects->preparer, preparation, NULL);
  }
  return (uint32_t)VEC_PUSH(&objects->mapped, mapped);
}

// Every process has the same vDSO as ours, unless the run is repeatable.
static uint32_t find_vdso(Objects *objects, Session *session) {
  uint32_t *id = map_slot(&objects->by_file, (MapKey){0, 0});
  const Elf64_Ehdr *header = session->settings.is_repeatable
                                 ? (const Elf64_Ehdr *)repeatable_vdso().data
                                 : (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
  if (*id == MAP_ABSENT && header) {
    Str image = {(const char *)header, header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr)};
    *id = add(objects, binary_open_image(image, "[vdso]", &objects->problem), "[vdso]", session);
  }
  return header ? *id : OBJECT_GENERATED;
}

static int open_if_same(const char *path, const Request *request, struct stat *status) {
  int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0)
    return -1;
  if (fstat(fd, status) == 0 && status->st_dev == request->device &&
      status->st_ino == request->inode)
    return fd;
  close(fd);
  return -1;
}

static bool is_elf(int fd) {
  char magic[SELFMAG];
  return pread(fd, magic, SELFMAG, 0) == SELFMAG && memcmp(magic, ELFMAG, SELFMAG) == 0;
}

int objects_open_file(const Request *request, struct stat *status) {
  elf_file_allow_many(); // The program is running by now, and keeps its own limit.
  // The path fails for a deleted file, and the descriptor for a process that hides from /proc.
  g_autofree char *by_descriptor =
      g_strdup_printf("/proc/%" PRIu32 "/fd/%" PRId32, request->process_id, request->fd);
  int fd = open_if_same(request->text, request, status);
  return fd < 0 ? open_if_same(by_descriptor, request, status) : fd;
}

static uint32_t find_file(Objects *objects, const Request *request, Session *session) {
  struct stat status;
  int fd = objects_open_file(request, &status);
  if (fd < 0) {
    error_set(&objects->problem, "%s: the recorder cannot open it", request->text);
    return OBJECT_GENERATED;
  }
  // A file that was written over in place is another object.
  uint64_t modified_ns = status.st_mtim.tv_sec * (uint64_t)NS_PER_S + status.st_mtim.tv_nsec;
  MapKey key = {status.st_ino, status.st_dev << 32 ^ modified_ns};
  uint32_t id = map_get(&objects->by_file, key);
  if (id != MAP_ABSENT || !is_elf(fd)) {
    close(fd);
    return id == MAP_ABSENT ? OBJECT_GENERATED : id;
  }
  id = add(objects, binary_open(fd, request->text, &objects->problem), request->text, session);
  if (id != OBJECT_GENERATED)
    objects->mapped.items[id].fd = fd;
  return *map_slot(&objects->by_file, key) = id;
}

void objects_answer(Objects *objects, Request *request, Session *session) {
  bool is_vdso = request->kind == REQUEST_VDSO;
  uint32_t id = is_vdso ? find_vdso(objects, session) : find_file(objects, request, session);
  Mapped *mapped = &objects->mapped.items[id];
  bool is_code =
      mapped->binary && binary_address_of_offset(mapped->binary, is_vdso ? 0 : request->file_offset,
                                                 &request->file_address);
  mapped->is_program |= is_code && !is_vdso && request->is_program;
  request->object = is_code ? id : OBJECT_GENERATED;
  request->kept_fd = mapped->fd;
  request->first_bounds = mapped->first_bounds;
  request->bounds_count = mapped->bounds_count;
}

BinaryData objects_data(Objects *objects, uint32_t object) {
  GMutex *lock = &objects->preparations[object <= MOST_PREPARED ? object : 0].lock;
  g_mutex_lock(lock);
  BinaryData data = binary_data(objects->mapped.items[object].binary);
  g_mutex_unlock(lock);
  return data;
}

ObjectId objects_row(Objects *objects, uint32_t object, ObjectIds *rows, Profile *profile) {
  size_t id = object < objects->mapped.count ? object : 0;
  VEC_RESIZE(rows, objects->mapped.count);
  if (!rows->items[id]) {
    Object row = {.path = profile_intern(profile, str_from(objects->mapped.items[id].path))};
    rows->items[id] = (ObjectId)VEC_PUSH(&profile->objects, row);
  }
  return rows->items[id];
}

const char *objects_watched_name(const Objects *objects, uint32_t object, uint64_t entry) {
  return objects->watches ? watches_name(objects->watches, object, entry) : "";
}

void objects_check_watches(Objects *objects, Profile *profile) {
  if (!objects->watches)
    return;
  VEC_EACH (mapped, &objects->mapped) {
    if (!mapped->binary || (!mapped->is_program && path_is_system(mapped->path)) ||
        !watches_lack_matches(objects->watches))
      continue;
    end_preparation(objects, (size_t)(mapped - objects->mapped.items));
    watches_look_for_inlined(objects->watches, mapped->binary);
  }
  watches_warn(objects->watches, profile);
}

void objects_symbolize(Objects *objects, const ObjectIds *rows, Profile *profile, bool is_last) {
  VEC_EACH (mapped, &objects->mapped) {
    size_t id = (size_t)(mapped - objects->mapped.items);
    ObjectId row = id < rows->count ? rows->items[id] : OBJECT_UNKNOWN;
    end_preparation(objects, id);
    if (!row || !mapped->binary)
      continue;
    profile->objects.items[row].flags |= mapped->is_program ? OBJECT_IS_PROGRAM : 0;
    if (!is_last)
      binary_keep_debug_data(mapped->binary);
    binary_symbolize(mapped->binary, profile, row);
    if (is_last)
      binary_close(g_steal_pointer(&mapped->binary));
  }
  if (objects->problem.message[0])
    profile_warn(profile, "some code has no names: %s", objects->problem.message);
}
