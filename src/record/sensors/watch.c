#include "record/sensors/watch.h"

#include "base/map.h"
#include "base/memory.h"
#include "record/sensors/energy.h"
#include "record/sensors/gpus.h"

#include <glib.h>
#include <math.h>
#include <signal.h>

enum { PERIOD_US = 100000 };

// Each point holds what was read at the end of the period that it begins.
typedef struct {
  const char *name, *series, *unit;
  pid_t process; // 0 for the machine's.
  int64_t seen_ns;
  VEC(TrackPoint) points;
} Line;

struct SensorWatch {
  Gpus gpus;
  EnergyMeter meter;
  VEC(const char *) warnings;
  bool has_foreign, has_partial;

  GThread *thread;
  GAsyncQueue *ending;
  int64_t period_start_ns;
  Map line_ids;
  VEC(Line) lines;
  Arena arena;
};

static void warn(SensorWatch *watch, const char *text) {
  VEC_PUSH(&watch->warnings, str_copy(&watch->arena, str_from(text)).data);
}

// Threads that begin meanwhile, ours or a vendor's, must leave signals to the recorder.
static sigset_t block_signals(void) {
  sigset_t all, original;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &original);
  return original;
}

SensorWatch *sensor_watch_new(bool wants_gpu, bool wants_energy) {
  if (!wants_gpu && !wants_energy)
    return NULL;
  SensorWatch *watch = memory_new(1, sizeof *watch);
  watch->ending = g_async_queue_new();
  Error error;
  sigset_t original = block_signals();
  if (wants_gpu && !gpus_open(&watch->gpus, &error))
    warn(watch, error.message);
  else if (watch->gpus.trouble)
    warn(watch, watch->gpus.trouble);
  pthread_sigmask(SIG_SETMASK, &original, NULL);
  if (wants_energy && !energy_open(&watch->meter, &error))
    warn(watch, error.message);
  return watch;
}

const char *sensor_watch_warning(const SensorWatch *watch, size_t index) {
  return watch && index < watch->warnings.count ? watch->warnings.items[index] : NULL;
}

static void add_point(const SensorWatch *watch, Line *line, double value) {
  double last = line->points.count ? line->points.items[line->points.count - 1].value : NAN;
  if (last != value && !(isnan(last) && isnan(value)))
    VEC_PUSH(&line->points, (TrackPoint){watch->period_start_ns, .value = value});
  line->seen_ns = watch->period_start_ns;
}

// Returns the line if it is new, and so lacks its names.
static Line *note(SensorWatch *watch, MapKey key, double value) {
  if (!isfinite(value)) {
    uint32_t known = map_get(&watch->line_ids, key);
    if (known != MAP_ABSENT && !watch->lines.items[known].process)
      add_point(watch, &watch->lines.items[known], NAN);
    return NULL;
  }
  uint32_t *id = map_slot(&watch->line_ids, key);
  bool is_new = *id == MAP_ABSENT;
  if (is_new)
    *id = (uint32_t)VEC_PUSH(&watch->lines, (Line){0});
  add_point(watch, &watch->lines.items[*id], value);
  return is_new ? &watch->lines.items[*id] : NULL;
}

static void note_gpu(SensorWatch *watch, uint32_t index, pid_t process, GpuMetric metric,
                     double value) {
  Line *line = note(watch, (MapKey){map_pack(index + 1, metric), (uint64_t)process}, value);
  if (!line)
    return;
  line->name = str_format(&watch->arena, "GPU %u %s", index, GPU_METRICS[metric].title).data;
  line->series = process ? str_format(&watch->arena, "process %d", process).data : "";
  line->unit = GPU_METRICS[metric].unit;
  line->process = process;
}

static void note_gpus(SensorWatch *watch) {
  gpus_read(&watch->gpus);
  for (uint32_t index = 0; index < watch->gpus.all.count; index++) {
    const Gpu *gpu = &watch->gpus.all.items[index];
    watch->has_partial |= gpu->is_busy_partial;
    for (GpuMetric metric = 0; metric < GPU_METRIC_COUNT; metric++)
      if (metric != GPU_MEMORY_TOTAL)
        note_gpu(watch, index, 0, metric, gpu->values[metric]);
    VEC_EACH (user, &gpu->users) {
      watch->has_foreign |= user->is_foreign;
      for (int metric = 0; !user->is_foreign && metric < GPU_USER_METRIC_COUNT; metric++)
        note_gpu(watch, index, user->process, (GpuMetric)metric, user->values[metric]);
      // A share that is unknown for the moment does not mean that the process has left.
      VEC_EACH (line, &watch->lines)
        line->seen_ns = line->process == user->process ? watch->period_start_ns : line->seen_ns;
    }
  }
  VEC_EACH (line, &watch->lines)
    if (line->process && line->seen_ns != watch->period_start_ns)
      add_point(watch, line, 0);
}

static void note_energy(SensorWatch *watch) {
  energy_read(&watch->meter);
  for (size_t i = 0; i < watch->meter.sources.count; i++) {
    const EnergySource *source = &watch->meter.sources.items[i];
    Line *line = note(watch, (MapKey){i, 0}, source->watts);
    if (!line)
      continue;
    line->name = "Whole machine's power";
    line->series = source->name;
    line->unit = "W";
  }
}

static void *run(void *context) {
  SensorWatch *watch = context;
  energy_read(&watch->meter);
  for (bool is_over = false; !is_over;) {
    watch->period_start_ns = watch->meter.read_ns;
    is_over = g_async_queue_timeout_pop(watch->ending, PERIOD_US);
    note_energy(watch);
    note_gpus(watch);
  }
  return NULL;
}

void sensor_watch_start(SensorWatch *watch) {
  if (!watch)
    return;
  sigset_t original = block_signals();
  watch->thread = g_thread_new("sensors", run, watch);
  pthread_sigmask(SIG_SETMASK, &original, NULL);
}

void sensor_watch_stop(SensorWatch *watch) {
  if (!watch || !watch->thread)
    return;
  g_async_queue_push(watch->ending, watch);
  g_thread_join(g_steal_pointer(&watch->thread));
}

// A last point marks where the readings end.
static void add_track(Profile *profile, const Line *line, int64_t end_ns) {
  PartId part = line->process ? (PartId)profile->parts.count : 0;
  for (PartId id = 0; line->process && id < profile->parts.count; id++)
    part = (pid_t)profile->parts.items[id].process_id == line->process ? id : part;
  if (part == profile->parts.count)
    return;
  TrackPoint last = {
      .track = (TrackId)VEC_PUSH(&profile->tracks,
                                 (Track){part, profile_intern(profile, str_from(line->name)),
                                         profile_intern(profile, str_from(line->unit)),
                                         profile_intern(profile, str_from(line->series)),
                                         line->process ? 0 : TRACK_IS_OF_MACHINE})};
  VEC_EACH (point, &line->points) {
    last = (TrackPoint){point->time_ns, point->value, last.track};
    VEC_PUSH(&profile->track_points, last);
  }
  last.time_ns = end_ns;
  VEC_PUSH(&profile->track_points, last);
}

void sensor_watch_finish(SensorWatch *watch, Profile *profile) {
  if (!watch)
    return;
  sensor_watch_stop(watch);
  if (watch->has_foreign)
    warn(watch, "the GPU's driver gives process ids from outside this container, so those "
                "processes have no tracks");
  if (watch->has_partial)
    warn(watch,
         "a GPU may have been busier than is shown, since other users' processes cannot be seen");
  VEC_EACH (warning, &watch->warnings)
    if (profile)
      profile_warn(profile, "%s", *warning);
  VEC_EACH (line, &watch->lines) {
    if (profile)
      add_track(profile, line, watch->meter.read_ns);
    VEC_FREE(&line->points);
  }
  gpus_close(&watch->gpus);
  energy_close(&watch->meter);
  g_async_queue_unref(watch->ending);
  map_free(&watch->line_ids);
  VEC_FREE(&watch->lines);
  VEC_FREE(&watch->warnings);
  arena_free(&watch->arena);
  free(watch);
}
