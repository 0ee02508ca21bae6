#include "record/sensors/drm_device.h"

#include "record/sensors/system_files.h"

#include <math.h>

static const double MILLI = 1e3, MICRO = 1e6;

struct DrmDevice {
  const char *card, *device, *hwmon; // The last is null if there is none.
  double energy_uj;
  int64_t energy_ns;
};

static const struct {
  const char *id, *name;
} VENDORS[] = {{"0x1002", "AMD"}, {"0x8086", "Intel"}, {"0x10de", "NVIDIA"}};

DrmDevice *drm_device_open(Arena *arena, const char *card, Gpu *gpu) {
  const char *device = str_format(arena, "%s/device", card).data, *vendor = NULL;
  const char *driver = system_link_name(arena, device, "driver");
  for (size_t i = 0; i < G_N_ELEMENTS(VENDORS); i++)
    vendor = strcmp(system_text(arena, device, "vendor"), VENDORS[i].id) ? vendor : VENDORS[i].name;
  bool renders =
      *driver && *system_list(arena, str_format(arena, "%s/drm", device).data, "renderD*");
  if (!vendor && !renders)
    return NULL;
  const char *name = system_text(arena, device, "product_name");
  if (!*name)
    name = vendor ? str_format(arena, "%s %s", vendor, system_text(arena, device, "device")).data
                  : driver;
  *gpu = (Gpu){name, driver, .bus = system_link_name(arena, card, "device")};
  DrmDevice *opened = arena_new(arena, 1, sizeof *opened);
  *opened = (DrmDevice){card, device,
                        *system_list(arena, str_format(arena, "%s/hwmon", device).data, "hwmon*"),
                        .energy_uj = NAN};
  return opened;
}

static double first_known(double first, double second) {
  return isnan(first) ? second : first;
}

// Intel's cards count energy. The counter starts again with the driver.
static double read_power(DrmDevice *device, int64_t now_ns) {
  const char *hwmon = device->hwmon;
  double energy_uj =
      first_known(system_number(hwmon, "energy1_input"), system_number(hwmon, "energy2_input"));
  double spent_uj = energy_uj - device->energy_uj;
  double counted = spent_uj >= 0 ? spent_uj * MILLI / (double)(now_ns - device->energy_ns) : NAN;
  device->energy_uj = energy_uj;
  device->energy_ns = now_ns;
  return first_known(
      first_known(system_number(hwmon, "power1_average"), system_number(hwmon, "power1_input")) /
          MICRO,
      counted);
}

// To ask a sleeping device would wake it.
void drm_device_read(DrmDevice *device, int64_t now_ns, Gpu *gpu) {
  AUTO_ARENA Arena arena = {0};
  double *values = gpu->values;
  values[GPU_MEMORY_USED] = system_number(device->device, "mem_info_vram_used");
  values[GPU_MEMORY_TOTAL] = system_number(device->device, "mem_info_vram_total");
  if (!strcmp(system_text(&arena, device->device, "power/runtime_status"), "suspended")) {
    values[GPU_BUSY] = 0;
    return;
  }
  const char *hwmon = device->hwmon;
  values[GPU_BUSY] = system_number(device->device, "gpu_busy_percent");
  values[GPU_CLOCK] =
      first_known(system_number(hwmon, "freq1_input") / MICRO,
                  first_known(system_number(device->card, "gt_act_freq_mhz"),
                              system_number(device->device, "tile0/gt0/freq0/act_freq")));
  values[GPU_MEMORY_CLOCK] = system_number(hwmon, "freq2_input") / MICRO;
  values[GPU_TEMPERATURE] =
      first_known(system_number(hwmon, "temp1_input"), system_number(hwmon, "temp2_input")) / MILLI;
  values[GPU_POWER] = read_power(device, now_ns);
}
