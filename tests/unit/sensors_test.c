// GPU clients and energy counters, on a tree of files and with times of our choosing.
#include "record/sensors/drm_clients.h"
#include "record/sensors/energy.h"

#include <glib.h>
#include <glib/gstdio.h>
#include <math.h>
#include <unistd.h>

static const int64_t SECOND = 1000000000;
static char *root;

static char *prepare(const char *name) {
  char *path = g_build_filename(root, name, NULL);
  g_autofree char *folder = g_path_get_dirname(path);
  g_mkdir_with_parents(folder, 0700);
  return path;
}

static void put(const char *name, const char *text) {
  g_autofree char *path = prepare(name);
  g_assert_true(
      g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL));
}

static void put_client(int process, int descriptor, int client, const char *keys) {
  g_autofree char *name = g_strdup_printf("proc/%d/fd/%d", process, descriptor),
                  *link = prepare(name);
  g_autofree char *info = g_strdup_printf("proc/%d/fdinfo/%d", process, descriptor);
  g_autofree char *text = g_strdup_printf(
      "pos:\t0\ndrm-driver:\ti915\ndrm-pdev:\t0000:00:02.0\ndrm-client-id:\t%d\n%s", client, keys);
  g_unlink(link);
  g_assert_cmpint(symlink("/dev/dri/renderD128", link), ==, 0);
  put(info, text);
}

static void begin(void) {
  root = g_dir_make_tmp("quern-sensors-XXXXXX", NULL);
  g_setenv("QUERN_SYSTEM_ROOT", root, true);
}

static void end(void) {
  g_assert_true(g_spawn_sync(NULL, (char *[]){"rm", "-r", root, NULL}, NULL, G_SPAWN_SEARCH_PATH,
                             NULL, NULL, NULL, NULL, NULL, NULL));
  g_free(root);
}

static void read_at(DrmClients *clients, int64_t seconds, Gpu *gpu) {
  gpu_forget(gpu);
  drm_clients_read(clients, seconds * SECOND, gpu, 1);
}

static void put_shared(const char *keys) {
  put_client(10, 3, 1, keys);
  put_client(10, 4, 1, keys);
  put_client(20, 3, 1, keys);
}

static void test_clients(void) {
  begin();
  Gpu gpu = {"test", "i915", .bus = "0000:00:02.0"};
  DrmClients *clients = drm_clients_new();
  put_shared(
      "drm-engine-render:\t1000000000 ns\ndrm-memory-vram:\t3 KiB\ndrm-resident-vram:\t3 KiB\n"
      "drm-resident-gtt:\t1 MiB\ndrm-total-vram:\t9 MiB\n");
  put_client(30, 5, 2,
             "drm-engine-render:\t0 ns\ndrm-engine-video:\t0 ns\ndrm-engine-capacity-video:\t2\n");
  read_at(clients, 1, &gpu);
  g_assert_cmpuint(gpu.users.count, ==, 2);
  g_assert_cmpfloat(gpu_user(&gpu, 10)->values[GPU_MEMORY_USED], ==, 3 * 1024 + 1048576);
  g_assert_true(isnan(gpu_user(&gpu, 30)->values[GPU_MEMORY_USED]));
  g_assert_true(isnan(gpu.values[GPU_BUSY]));

  // In two seconds, the first renders for one. The second renders for a half, and its two video
  // engines work for 1.2 together.
  put_shared("drm-engine-render:\t2000000000 ns\n");
  put_client(30, 5, 2,
             "drm-engine-render:\t500000000 ns\ndrm-engine-video:\t1200000000 "
             "ns\ndrm-engine-capacity-video:\t2\n");
  read_at(clients, 3, &gpu);
  g_assert_cmpfloat_with_epsilon(gpu_user(&gpu, 10)->values[GPU_BUSY], 50, 1e-9);
  g_assert_cmpfloat_with_epsilon(gpu_user(&gpu, 30)->values[GPU_BUSY], 30, 1e-9);
  g_assert_cmpfloat_with_epsilon(gpu.values[GPU_BUSY], 75, 1e-9);

  // A counter that steps back stands still until it has caught up.
  put_shared("drm-engine-render:\t1500000000 ns\n");
  read_at(clients, 4, &gpu);
  g_assert_cmpfloat(gpu_user(&gpu, 10)->values[GPU_BUSY], ==, 0);
  put_shared("drm-engine-render:\t2100000000 ns\n");
  read_at(clients, 5, &gpu);
  g_assert_cmpfloat_with_epsilon(gpu_user(&gpu, 10)->values[GPU_BUSY], 10, 1e-9);
  drm_clients_free(clients);
  VEC_FREE(&gpu.users);
  end();
}

static void test_cycles(void) {
  begin();
  Gpu gpu = {"test", "xe", .bus = "0000:00:02.0"};
  DrmClients *clients = drm_clients_new();
  put_client(10, 3, 1, "drm-cycles-rcs:\t100\ndrm-total-cycles-rcs:\t1000\n");
  put_client(20, 3, 2, "drm-cycles-fragment:\t0\ndrm-maxfreq-fragment:\t2 MHz\n");
  read_at(clients, 1, &gpu);
  put_client(10, 3, 1, "drm-cycles-rcs:\t500\ndrm-total-cycles-rcs:\t3000\n");
  put_client(20, 3, 2, "drm-cycles-fragment:\t100000\ndrm-maxfreq-fragment:\t2 MHz\n");
  read_at(clients, 2, &gpu);
  g_assert_cmpfloat_with_epsilon(gpu_user(&gpu, 10)->values[GPU_BUSY], 20, 1e-9);
  g_assert_cmpfloat_with_epsilon(gpu_user(&gpu, 20)->values[GPU_BUSY], 5, 1e-9);
  g_assert_true(isnan(gpu_user(&gpu, 10)->values[GPU_MEMORY_USED]));
  drm_clients_free(clients);
  VEC_FREE(&gpu.users);
  end();
}

static void put_zone(const char *zone, const char *name, const char *counter) {
  const char *files[][2] = {
      {"name", name}, {"energy_uj", counter}, {"max_energy_range_uj", "10000000"}};
  for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
    g_autofree char *path = g_strdup_printf("sys/class/powercap/%s/%s", zone, files[i][0]);
    put(path, files[i][1]);
  }
}

// The package wraps, and gains 3 J; its memory gains 0.5. The rest lie within or around them.
static void test_energy(void) {
  begin();
  static const char *const ZONES[][4] = {
      {"intel-rapl:0", "package-0", "9000000", "2000000"},
      {"intel-rapl:0:0", "core", "0", "1000000"},
      {"intel-rapl:0:1", "dram", "0", "500000"},
      {"intel-rapl:1", "psys", "0", "7000000"},
      {"intel-rapl-mmio:0", "package-0", "0", "3000000"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(ZONES); i++)
    put_zone(ZONES[i][0], ZONES[i][1], ZONES[i][2]);
  AUTO_ENERGY_METER EnergyMeter meter;
  Error error;
  g_assert_true(energy_open(&meter, &error));
  g_assert_cmpuint(meter.sources.count, ==, 4);
  for (size_t i = 0; i < G_N_ELEMENTS(ZONES); i++)
    put_zone(ZONES[i][0], ZONES[i][1], ZONES[i][3]);
  energy_read(&meter);
  g_assert_cmpfloat_with_epsilon(meter.joules, 3.5, 1e-9);
  put_zone("intel-rapl:0", "package-0", "");
  energy_read(&meter);
  g_assert_true(isnan(meter.joules));
  end();
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/sensors/clients", test_clients);
  g_test_add_func("/sensors/cycles", test_cycles);
  g_test_add_func("/sensors/energy", test_energy);
  return g_test_run();
}
