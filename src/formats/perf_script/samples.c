#include "formats/perf_script/samples.h"

#include "formats/scaled.h"

enum { EVENT_SAMPLES = 0 };

// "cpu-clock:u" and "cpu-clock/freq=99/" are both "cpu-clock".
static bool is_event(Str event, Str name) {
  return str_starts_with(event, name) &&
         (event.size == name.size || event.data[name.size] == ':' || event.data[name.size] == '/');
}

// Without process ids, which perf leaves out by default, all threads share one part.
static ThreadId find_thread(ScriptSamples *samples, const Heading *heading) {
  Profile *profile = samples->timeline.profile;
  bool has_id = heading->fields & FIELD_THREAD;
  if (!has_id && !heading->command.size)
    return stack_rows_only_thread(samples->rows);
  bool has_process = heading->fields & FIELD_PROCESS;
  PartId part =
      stack_rows_part(samples->rows, heading->process_id, has_process ? heading->command : STR(""));
  if (has_process && heading->thread_id == heading->process_id) // An exec changes its name.
    profile->parts.items[part].command = profile_intern(profile, heading->command);
  uint64_t key =
      has_id ? heading->thread_id : map_pack(profile_intern(profile, heading->command), 0);
  ThreadId thread = stack_rows_thread(samples->rows, part, key, heading->command);
  profile->threads.items[thread].system_id = heading->thread_id;
  return thread;
}

bool script_samples_describe(ScriptSamples *samples, const Heading *heading, ScriptSample *sample,
                             Error *error) {
  *sample = (ScriptSample){.period = 1,
                           .time_ns = heading->time_ns,
                           .has_time = heading->fields & FIELD_TIME,
                           .is_dummy = is_event(heading->event, STR("dummy"))};
  if (sample->is_dummy)
    return true;
  if (!samples->timeline.profile->events.count &&
      !stack_rows_event(samples->rows, STR("samples"), STR("samples"), &sample->event, error))
    return false;
  sample->thread = find_thread(samples, heading);
  if (!(heading->fields & (FIELD_PERIOD | FIELD_EVENT)))
    return true;

  Str name = heading->event.size ? heading->event : STR("period"), unit = STR("samples");
  if (heading->fields & FIELD_PERIOD) {
    if (!scaled_parse(heading->period, 0, &sample->period))
      return error_set(error, "a sample's period overflows 64 bits");
    bool is_clock = is_event(name, STR("cpu-clock")) || is_event(name, STR("task-clock"));
    unit = is_clock ? STR("ns") : STR("");
    if (is_clock && sample->period <= INT64_MAX - sample->time_ns)
      sample->duration_ns = sample->period;
  }
  if (str_equal(name, STR("samples")))
    name = STR("samples (event)");
  return stack_rows_event(samples->rows, name, unit, &sample->event, error);
}

bool script_samples_add(ScriptSamples *samples, const ScriptSample *sample, StackPlace place,
                        Error *error) {
  uint32_t cost = stack_rows_cost(samples->rows, sample->thread, place);
  if (!stack_rows_add(samples->rows, cost, EVENT_SAMPLES, 1, error) ||
      (sample->event && !stack_rows_add(samples->rows, cost, sample->event, sample->period, error)))
    return false;
  if (!sample->has_time)
    return true;
  VEC_RESIZE(&samples->values, samples->timeline.profile->events.count);
  int64_t *values = samples->values.items;
  values[sample->event] = sample->period;
  values[EVENT_SAMPLES] = 1;
  timeline_add_sample(
      &samples->timeline,
      (Sample){sample->time_ns, sample->duration_ns, sample->thread, place.stack, place.location},
      values);
  values[sample->event] = 0;
  return true;
}
