#include "record/sensors/energy.h"

#include "record/clock.h"
#include "record/sensors/system_files.h"

#include <math.h>

static const double MICRO = 1e6;

// A zone's folder is its parent's with one more number, as in intel-rapl:0:1. AMD's are named
// alike.
static const char *name_zone(Arena *arena, const char *folder) {
  const char *own = system_text(arena, folder, "name"), *colon = strrchr(folder, ':');
  if (strchr(basename(folder), ':') == colon)
    return own;
  const char *parent = str_copy(arena, (Str){folder, (size_t)(colon - folder)}).data;
  return str_format(arena, "%s %s", system_text(arena, parent, "name"), own).data;
}

// Returns whether there is a zone that we may not read.
static bool find_zones(EnergyMeter *meter) {
  Arena *arena = &meter->arena;
  bool has_closed = false;
  for (char **folder =
           system_list(arena, system_path(arena, "/sys/class/powercap"), "intel-rapl:*");
       *folder; folder++) {
    double counter_uj = system_number(*folder, "energy_uj");
    has_closed |= isnan(counter_uj);
    if (!isnan(counter_uj))
      VEC_PUSH(&meter->sources,
               (EnergySource){name_zone(arena, *folder), *folder, .counter_uj = counter_uj, NAN});
  }
  return has_closed;
}

// A battery says what the machine uses only while nothing else feeds it. Some count outward current
// as negative.
static double read_battery(const char *folder) {
  AUTO_ARENA Arena arena = {0};
  if (strcmp(system_text(&arena, folder, "status"), "Discharging"))
    return NAN;
  double watts = system_number(folder, "power_now") / MICRO;
  return fabs(isnan(watts) ? system_number(folder, "current_now") / MICRO *
                                 system_number(folder, "voltage_now") / MICRO
                           : watts);
}

// A mouse has a battery too.
static void find_batteries(EnergyMeter *meter) {
  Arena *arena = &meter->arena;
  for (char **folder = system_list(arena, system_path(arena, "/sys/class/power_supply"), "*");
       *folder; folder++)
    if (!strcmp(system_text(arena, *folder, "type"), "Battery") &&
        strcmp(system_text(arena, *folder, "scope"), "Device") && !isnan(read_battery(*folder)))
      VEC_PUSH(&meter->sources,
               (EnergySource){str_format(arena, "battery %s", basename(*folder)).data, *folder,
                              true, .watts = NAN});
}

// The cores and the graphics lie within their package, and memory beside it; psys holds them all.
static void choose_total(EnergyMeter *meter) {
  static const char *const PATTERNS[][2] = {
      {"package-*", "* dram"}, {"psys", "psys"}, {"battery *", "battery *"}};
  bool has_any = false;
  for (size_t i = 0; !has_any && i < G_N_ELEMENTS(PATTERNS); i++)
    VEC_EACH (source, &meter->sources) {
      bool is_whole = source->is_battery || !strchr(source->name, ' ');
      source->is_in_total = g_pattern_match_simple(PATTERNS[i][!is_whole], source->name);
      has_any |= source->is_in_total;
    }
  meter->joules = has_any ? 0 : NAN;
}

bool energy_open(EnergyMeter *meter, Error *error) {
  *meter = (EnergyMeter){0};
  bool has_closed = find_zones(meter);
  meter->read_ns = clock_now_ns();
  find_batteries(meter);
  choose_total(meter);
  return meter->sources.count ||
         error_set(
             error,
             "energy cannot be measured: %s, and no battery is discharging and tells its power",
             has_closed ? "only root may read RAPL's counters (sudo chmod a+r "
                          "/sys/class/powercap/intel-rapl:*/energy_uj allows it)"
                        : "there are no RAPL counters, as in most virtual machines");
}

static double read_zone_joules(EnergySource *source) {
  double counter_uj = system_number(source->folder, "energy_uj"),
         spent_uj = counter_uj - source->counter_uj;
  source->counter_uj = counter_uj;
  return (spent_uj < 0 ? spent_uj + system_number(source->folder, "max_energy_range_uj")
                       : spent_uj) /
         MICRO;
}

void energy_read(EnergyMeter *meter) {
  int64_t before_ns = meter->read_ns;
  meter->read_ns = MAX(clock_now_ns(), before_ns + 1);
  double seconds = (double)(meter->read_ns - before_ns) / NS_PER_S;
  VEC_EACH (source, &meter->sources) {
    source->watts =
        source->is_battery ? read_battery(source->folder) : read_zone_joules(source) / seconds;
    meter->joules += source->is_in_total ? source->watts * seconds : 0;
  }
}

void energy_close(EnergyMeter *meter) {
  VEC_FREE(&meter->sources);
  arena_free(&meter->arena);
}
