#include "record/sensors/drm_clients.h"

#include "base/radix.h"
#include "base/time_units.h"
#include "record/sensors/drm_usage.h"
#include "record/sensors/system_files.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

// To look through every process's descriptors is slow, so it is done ever less often, up to this.
static const int64_t LONGEST_SEARCH_GAP_NS = NS_PER_S;

typedef struct {
  pid_t process;
  const char *fdinfo;
} Descriptor;

typedef struct {
  DrmUsage usage;
  int64_t read_ns;
} Client;

struct DrmClients {
  VEC(Descriptor) descriptors; // By process.
  Arena paths;
  bool has_unseen;
  int64_t first_ns, next_search_ns;
  GHashTable *known; // Of Client, by device and id.
};

// The shares of a device's engines, as the `cycles` of a usage: of the whole, or of one process.
typedef DrmUsage Shares;

DrmClients *drm_clients_new(void) {
  DrmClients *clients = g_new0(DrmClients, 1);
  clients->known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  return clients;
}

void drm_clients_free(DrmClients *clients) {
  VEC_FREE(&clients->descriptors);
  arena_free(&clients->paths);
  g_hash_table_unref(clients->known);
  g_free(clients);
}

static void search_process(DrmClients *clients, const char *folder) {
  AUTO_ARENA Arena arena = {0};
  const char *descriptors = str_format(&arena, "%s/fd", folder).data;
  clients->has_unseen |= access(descriptors, R_OK) != 0 && errno == EACCES;
  for (char **path = system_list(&arena, descriptors, "*"); *path; path++) {
    g_autofree char *target = g_file_read_link(*path, NULL);
    if (target && g_str_has_prefix(target, "/dev/dri/"))
      VEC_PUSH(
          &clients->descriptors,
          (Descriptor){(pid_t)strtol(basename(folder), NULL, DECIMAL),
                       str_format(&clients->paths, "%s/fdinfo/%s", folder, basename(*path)).data});
  }
}

static void search(DrmClients *clients, int64_t now_ns) {
  AUTO_ARENA Arena arena = {0};
  clients->first_ns = clients->first_ns ?: now_ns;
  clients->next_search_ns = now_ns + MIN((now_ns - clients->first_ns) / 2, LONGEST_SEARCH_GAP_NS);
  clients->descriptors.count = 0;
  clients->has_unseen = false;
  arena_free(&clients->paths);
  for (char **folder = system_list(&arena, system_path(&arena, "/proc"), "+([0-9])"); *folder;
       folder++)
    search_process(clients, *folder);
}

static Gpu *find_gpu(const DrmUsage *usage, Gpu *gpus, size_t count) {
  for (Gpu *gpu = gpus; gpu < gpus + count; gpu++)
    if (*usage->bus ? !strcmp(usage->bus, gpu->bus) : !strcmp(usage->driver, gpu->driver))
      return gpu;
  return NULL;
}

// Returns the busiest engine's share so far, as a percentage.
static double add_share(Shares *shares, const char *name, double share) {
  const double whole = 100;
  Engine *sum = drm_usage_engine(shares, str_from(name));
  if (!sum || isnan(share))
    return NAN;
  sum->cycles = fmin(1, fmax(0, sum->cycles) + share);
  return whole * sum->cycles;
}

typedef struct {
  Shares device, process;
  pid_t latest_process;
  double busy;
} Sums;

static void add_client(Client *client, Client *before, Gpu *gpu, pid_t process, Sums *sums) {
  if (sums->latest_process != process)
    sums->process.engine_count = 0;
  sums->latest_process = process;
  double *values = gpu_user(gpu, process)->values;
  if (!isnan(client->usage.memory_bytes))
    values[GPU_MEMORY_USED] = fmax(0, values[GPU_MEMORY_USED]) + client->usage.memory_bytes;
  for (size_t i = 0; before && i < client->usage.engine_count; i++) {
    Engine *engine = &client->usage.engines[i];
    const Engine *earlier = drm_usage_engine(&before->usage, str_from(engine->name));
    double share =
        earlier ? drm_engine_advance(engine, earlier, client->read_ns - before->read_ns) : NAN;
    values[GPU_BUSY] = fmax(values[GPU_BUSY], add_share(&sums->process, engine->name, share));
    sums->busy = fmax(sums->busy, add_share(&sums->device, engine->name, share));
  }
}

// Descriptors that were duplicated or inherited share a client, which counts once, for the process
// with the lowest id.
void drm_clients_read(DrmClients *clients, int64_t now_ns, Gpu *gpus, size_t gpu_count) {
  if (now_ns >= clients->next_search_ns)
    search(clients, now_ns);
  AUTO_ARENA Arena arena = {0};
  Sums *sums = arena_new(&arena, gpu_count, sizeof *sums);
  for (size_t i = 0; i < gpu_count; i++)
    sums[i].busy = gpus[i].counts_clients ? 0 : NAN;
  g_autoptr(GHashTable) earlier = clients->known;
  clients->known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  VEC_EACH (descriptor, &clients->descriptors) {
    Client client = {.read_ns = now_ns};
    const DrmUsage *usage = &client.usage;
    Gpu *gpu =
        drm_usage_parse(str_from(system_text(&arena, descriptor->fdinfo, NULL)), &client.usage)
            ? find_gpu(usage, gpus, gpu_count)
            : NULL;
    const char *key =
        str_format(&arena, "%s %s", usage->bus, *usage->client ? usage->client : descriptor->fdinfo)
            .data;
    if (!gpu || g_hash_table_contains(clients->known, key))
      continue;
    add_client(&client, g_hash_table_lookup(earlier, key), gpu, descriptor->process,
               &sums[gpu - gpus]);
    g_hash_table_insert(clients->known, g_strdup(key), g_memdup2(&client, sizeof client));
  }
  for (size_t i = 0; i < gpu_count; i++)
    if (isnan(gpus[i].values[GPU_BUSY]) && !isnan(sums[i].busy)) {
      gpus[i].values[GPU_BUSY] = sums[i].busy;
      gpus[i].counts_clients = true;
      gpus[i].is_busy_partial = clients->has_unseen;
    }
}
