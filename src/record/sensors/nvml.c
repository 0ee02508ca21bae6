// The layouts and codes are those of nvml.h, which a build does not need.
#include "record/sensors/nvml.h"

#include "record/sensors/system_files.h"

#include <dlfcn.h>
#include <math.h>
#include <stdint.h>
#include <sys/stat.h>

enum { SUCCESS = 0, NOT_FOUND = 6, INSUFFICIENT_SIZE = 7, NO_FUNCTION = 13 };
enum { CLOCK_GRAPHICS = 0, CLOCK_MEMORY = 2, SENSOR_DIE = 0 };
enum { NAME_SIZE = 96, OLD_BUS_SIZE = 16, BUS_SIZE = 32, PCI_NUMBERS = 5, VERSION_SHIFT = 24 };
enum { USUAL_ROOM = 64, MOST_TRIES = 3, MILLI = 1000 };

typedef struct {
  char old_bus[OLD_BUS_SIZE];
  unsigned numbers[PCI_NUMBERS];
  char bus[BUS_SIZE];
} PciInfo;

typedef struct {
  unsigned process;
  uint64_t memory_bytes; // All ones if it is unknown.
} ProcessInfo;

typedef struct {
  ProcessInfo info;
  unsigned gpu_instance, compute_instance;
} LongProcessInfo;

typedef struct {
  unsigned process;
  uint64_t time_us;
  unsigned cores_percent, memory_percent, encoder_percent, decoder_percent;
} ProcessSample;

struct NvmlDevice {
  void *handle;
  uint64_t seen_us; // The latest sample of a process.
};

static void *library;

#define CALL(name, types, ...)                                                                     \
  ({                                                                                               \
    void *function = dlsym(library, name);                                                         \
    function ? ((int(*) types)function)(__VA_ARGS__)                                               \
             : NO_FUNCTION; /* NOLINT(bugprone-macro-parentheses) */                               \
  })

// It is never unloaded, since threads of its own may outlive its shutdown.
size_t nvml_open(Arena *arena, const char **trouble) {
  library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library)
    return 0;
  unsigned count = 0;
  int status = CALL("nvmlInit_v2", (void)) ?: CALL("nvmlDeviceGetCount_v2", (unsigned *), &count);
  if (status == SUCCESS)
    return count;
  const char *(*describe)(int) = dlsym(library, "nvmlErrorString");
  *trouble = str_format(arena, "NVIDIA's library failed with %d: %s", status,
                        describe ? describe(status) : "no cause")
                 .data;
  library = NULL;
  return 0;
}

void nvml_close(void) {
  if (library)
    CALL("nvmlShutdown", (void));
  library = NULL;
}

NvmlDevice *nvml_device(Arena *arena, size_t index, Gpu *gpu) {
  NvmlDevice *device = arena_new(arena, 1, sizeof *device);
  if (CALL("nvmlDeviceGetHandleByIndex_v2", (unsigned, void **), (unsigned)index, &device->handle))
    return NULL;
  char *name = arena_new(arena, NAME_SIZE + 1, 1);
  PciInfo pci = {0};
  CALL("nvmlDeviceGetName", (void *, char *, unsigned), device->handle, name, NAME_SIZE);
  CALL("nvmlDeviceGetPciInfo_v3", (void *, PciInfo *), device->handle, &pci);
  *gpu = (Gpu){*name ? name : "NVIDIA", "nvidia",
               .bus = str_format(arena, "%.*s", BUS_SIZE, pci.bus).data};
  device->seen_us = (uint64_t)g_get_real_time();
  return device;
}

static double read_of_kind(const NvmlDevice *device, const char *name, int kind) {
  unsigned value;
  return CALL(name, (void *, int, unsigned *), device->handle, kind, &value) ? NAN : (double)value;
}

// The older call counts what the driver reserves as used, which nvidia-smi does not.
static void read_memory(const NvmlDevice *device, Gpu *gpu) {
  struct {
    unsigned version;
    uint64_t total, reserved, free, used;
  } memory = {.version = sizeof memory | 2U << VERSION_SHIFT};
  struct {
    uint64_t total, free, used;
  } old;
  if (CALL("nvmlDeviceGetMemoryInfo_v2", (void *, void *), device->handle, &memory)) {
    if (CALL("nvmlDeviceGetMemoryInfo", (void *, void *), device->handle, &old))
      return;
    memory.total = old.total;
    memory.used = old.used;
  }
  gpu->values[GPU_MEMORY_USED] = (double)memory.used;
  gpu->values[GPU_MEMORY_TOTAL] = (double)memory.total;
}

// The answer to a call that says how much room it needs if it had too little.
typedef struct {
  void *items;
  unsigned count;
  int status, tries;
} Rows;

// Returns whether to make the call, for the first time or again.
static bool make_room(Arena *arena, Rows *rows, size_t stride) {
  if (rows->tries && (rows->status != INSUFFICIENT_SIZE || rows->tries == MOST_TRIES))
    return false;
  rows->tries++;
  rows->count += USUAL_ROOM;
  rows->items = arena_new(arena, rows->count, stride);
  return true;
}

// A process may both compute and draw, and is then listed twice with the same memory.
static int read_users(const NvmlDevice *device, const char *name, size_t stride, Gpu *gpu) {
  AUTO_ARENA Arena arena = {0};
  Rows rows = {0};
  while (make_room(&arena, &rows, stride))
    rows.status = CALL(name, (void *, unsigned *, void *), device->handle, &rows.count, rows.items);
  for (size_t i = 0; rows.status == SUCCESS && i < rows.count; i++) {
    const ProcessInfo *info = (const ProcessInfo *)((const char *)rows.items + i * stride);
    double *memory = &gpu_user(gpu, (pid_t)info->process)->values[GPU_MEMORY_USED];
    if (info->memory_bytes != UINT64_MAX)
      *memory = fmax(*memory, (double)info->memory_bytes);
  }
  return rows.status;
}

// The third version's layout has differed between drivers, so the second goes first.
static void read_users_of_kind(const NvmlDevice *device, const char *kind, Gpu *gpu) {
  static const char *const VERSIONS[] = {"_v2", "_v3", ""};
  int status = NO_FUNCTION;
  for (size_t i = 0; status == NO_FUNCTION && i < G_N_ELEMENTS(VERSIONS); i++) {
    g_autofree char *name = g_strdup_printf("nvmlDeviceGet%sRunningProcesses%s", kind, VERSIONS[i]);
    status =
        read_users(device, name, *VERSIONS[i] ? sizeof(LongProcessInfo) : sizeof(ProcessInfo), gpu);
  }
}

// Only a process that was busy has a sample. With none at all, the driver may not have looked yet.
static void read_shares(NvmlDevice *device, Gpu *gpu) {
  AUTO_ARENA Arena arena = {0};
  Rows rows = {0};
  while (make_room(&arena, &rows, sizeof(ProcessSample)))
    rows.status =
        CALL("nvmlDeviceGetProcessUtilization", (void *, ProcessSample *, unsigned *, uint64_t),
             device->handle, rows.items, &rows.count, device->seen_us);
  if (rows.status != SUCCESS && !(rows.status == NOT_FOUND && gpu->values[GPU_BUSY] == 0))
    return;
  const ProcessSample *samples = rows.items;
  const ProcessSample *end = samples + (rows.status == SUCCESS ? rows.count : 0);
  VEC_EACH (user, &gpu->users) {
    double sum = 0, seen = 0;
    for (const ProcessSample *sample = samples; sample < end; sample++)
      if ((pid_t)sample->process == user->process) {
        sum += sample->cores_percent;
        seen++;
        device->seen_us = MAX(device->seen_us, sample->time_us);
      }
    user->values[GPU_BUSY] = sum / fmax(1, seen);
  }
}

// Within a container, many drivers give the host's ids. One is taken for ours only if our process
// of that id has the driver open.
static bool is_foreign(pid_t process) {
  const ino_t first_namespace = 0xEFFFFFFC;
  AUTO_ARENA Arena arena = {0};
  const char *proc = system_path(&arena, "/proc");
  struct stat own;
  if (stat(str_format(&arena, "%s/self/ns/pid", proc).data, &own) == 0 &&
      own.st_ino == first_namespace)
    return false;
  for (char **file = system_list(&arena, str_format(&arena, "%s/%d/fd", proc, process).data, "*");
       *file; file++)
    if (g_str_has_prefix(system_link_name(&arena, *file, NULL), "nvidia"))
      return false;
  return true;
}

void nvml_read(NvmlDevice *device, Gpu *gpu) {
  unsigned rates[2], milliwatts;
  if (!CALL("nvmlDeviceGetUtilizationRates", (void *, unsigned *), device->handle, rates))
    gpu->values[GPU_BUSY] = rates[0];
  if (!CALL("nvmlDeviceGetPowerUsage", (void *, unsigned *), device->handle, &milliwatts))
    gpu->values[GPU_POWER] = (double)milliwatts / MILLI;
  gpu->values[GPU_CLOCK] = read_of_kind(device, "nvmlDeviceGetClockInfo", CLOCK_GRAPHICS);
  gpu->values[GPU_MEMORY_CLOCK] = read_of_kind(device, "nvmlDeviceGetClockInfo", CLOCK_MEMORY);
  gpu->values[GPU_TEMPERATURE] = read_of_kind(device, "nvmlDeviceGetTemperature", SENSOR_DIE);
  read_memory(device, gpu);
  read_users_of_kind(device, "Compute", gpu);
  read_users_of_kind(device, "Graphics", gpu);
  read_shares(device, gpu);
  VEC_EACH (user, &gpu->users)
    user->is_foreign = is_foreign(user->process);
}
