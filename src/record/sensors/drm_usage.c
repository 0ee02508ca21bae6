#include "record/sensors/drm_usage.h"

#include "base/radix.h"
#include "base/str_ends.h"
#include "base/time_units.h"

#include <glib.h>
#include <math.h>

static const struct {
  const char *name;
  double factor;
} UNITS[] = {{"", 1},         {"ns", 1}, {"KiB", 0x1p10}, {"MiB", 0x1p20},
             {"GiB", 0x1p30}, {"Hz", 1}, {"KHz", 1e3},    {"MHz", 1e6}};

// A longer prefix stands before one that begins it.
static const struct {
  const char *prefix;
  size_t offset;
} ENGINE_KEYS[] = {
    {"engine-capacity-", offsetof(Engine, capacity)},  {"engine-", offsetof(Engine, busy_ns)},
    {"total-cycles-", offsetof(Engine, total_cycles)}, {"cycles-", offsetof(Engine, cycles)},
    {"maxfreq-", offsetof(Engine, highest_hz)},
};

static double parse_quantity(Str text) {
  double number = 0;
  size_t digits = 0;
  for (; digits < text.size && g_ascii_isdigit(text.data[digits]); digits++)
    number = number * DECIMAL + (text.data[digits] - '0');
  Str unit = str_trim((Str){text.data + digits, text.size - digits});
  for (size_t i = 0; digits && isfinite(number) && i < G_N_ELEMENTS(UNITS); i++)
    if (str_equal(unit, str_from(UNITS[i].name)))
      return number * UNITS[i].factor;
  return NAN;
}

static void set_name(char name[DRM_NAME_SIZE], Str text) {
  g_snprintf(name, DRM_NAME_SIZE, "%.*s", STR_ARGS(text));
}

Engine *drm_usage_engine(DrmUsage *usage, Str name) {
  Engine engine = {"", 1, NAN, NAN, NAN, NAN};
  set_name(engine.name, name);
  for (size_t i = 0; i < usage->engine_count; i++)
    if (!strcmp(usage->engines[i].name, engine.name))
      return &usage->engines[i];
  if (usage->engine_count == MOST_ENGINES)
    return NULL;
  usage->engines[usage->engine_count] = engine;
  return &usage->engines[usage->engine_count++];
}

static void read_engine_key(DrmUsage *usage, Str key, double quantity) {
  for (size_t i = 0; i < G_N_ELEMENTS(ENGINE_KEYS); i++)
    if (str_take_prefix(&key, str_from(ENGINE_KEYS[i].prefix))) {
      Engine *engine = drm_usage_engine(usage, key);
      if (engine)
        *(double *)((char *)engine + ENGINE_KEYS[i].offset) = quantity;
      return;
    }
}

static void add(double *sum, double quantity) {
  *sum = isnan(*sum) ? quantity : *sum + quantity;
}

// "memory-" is the older name of "resident-", and amdgpu gives both.
bool drm_usage_parse(Str text, DrmUsage *usage) {
  *usage = (DrmUsage){.memory_bytes = NAN};
  double old_bytes = NAN;
  for (Str line; str_next_line(&text, &line);) {
    const char *colon = memchr(line.data, ':', line.size);
    Str key = {line.data, colon ? (size_t)(colon - line.data) : 0};
    if (!colon || !str_take_prefix(&key, STR("drm-")))
      continue;
    Str value = str_trim((Str){colon + 1, (size_t)(line.data + line.size - colon - 1)});
    if (str_equal(key, STR("driver")))
      set_name(usage->driver, value);
    else if (str_equal(key, STR("pdev")))
      set_name(usage->bus, value);
    else if (str_equal(key, STR("client-id")))
      set_name(usage->client, value);
    else if (str_starts_with(key, STR("resident-")))
      add(&usage->memory_bytes, parse_quantity(value));
    else if (str_starts_with(key, STR("memory-")))
      add(&old_bytes, parse_quantity(value));
    else
      read_engine_key(usage, key, parse_quantity(value));
  }
  usage->memory_bytes = isnan(usage->memory_bytes) ? old_bytes : usage->memory_bytes;
  return *usage->driver;
}

double drm_engine_advance(Engine *now, const Engine *before, int64_t elapsed_ns) {
  now->busy_ns = now->busy_ns < before->busy_ns ? before->busy_ns : now->busy_ns;
  now->cycles = now->cycles < before->cycles ? before->cycles : now->cycles;
  double share = (now->busy_ns - before->busy_ns) / (double)elapsed_ns;
  if (isnan(share)) {
    double possible = isnan(now->total_cycles) ? now->highest_hz * (double)elapsed_ns / NS_PER_S
                                               : now->total_cycles - before->total_cycles;
    share = possible > 0 ? (now->cycles - before->cycles) / possible : NAN;
  }
  return isnan(share) ? NAN : fmin(1, share / fmax(1, now->capacity));
}
