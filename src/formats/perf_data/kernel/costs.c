#include "formats/perf_data/kernel/costs.h"

enum { EVENT_SAMPLES = 0 };

// Past this, samples stop waiting for their user frames.
enum { DEFERRED_FRAME_LIMIT = 1 << 22 };

typedef struct {
  Charge charge;
  LocationIds frames;
} WaitingSample;

struct Deferral {
  uint64_t cookie;
  VEC(WaitingSample) samples;
};

void costs_start(Costs *costs) {
  EventId event;
  stack_rows_event(costs->chain.rows, STR("samples"), STR("samples"), &event, &(Error){0});
}

static bool is_clock(const Attribute *attribute) {
  return attribute_is_software(attribute, PERF_COUNT_SW_CPU_CLOCK) ||
         attribute_is_software(attribute, PERF_COUNT_SW_TASK_CLOCK);
}

static bool is_off_cpu_time(const Counter *counter) {
  return attribute_is_software(&counter->attribute, PERF_COUNT_SW_BPF_OUTPUT) &&
         str_equal(counter->name, STR("offcpu-time"));
}

static bool find_event(Costs *costs, Counter *counter, Error *error) {
  AUTO_ARENA Arena arena = {0};
  Str name = counter->name.size ? counter->name : attribute_name(&counter->attribute, &arena);
  if (str_equal(name, STR("samples")))
    name = STR("samples (event)");
  Str unit = is_clock(&counter->attribute) || is_off_cpu_time(counter) ? STR("ns") : STR("");
  return stack_rows_event(costs->chain.rows, name, unit, &counter->event, error);
}

static bool add_gain(Costs *costs, Counter *counter, uint64_t period, Error *error) {
  costs->stray_count += !counter;
  if (!counter || attribute_is_software(&counter->attribute, PERF_COUNT_SW_DUMMY))
    return true;
  if (period > INT64_MAX)
    return error_set(error, "a sample's period overflows 64 bits");
  if (counter->event == EVENT_SAMPLES && !find_event(costs, counter, error))
    return false;
  VEC_PUSH(&costs->charge.gains, (Gain){counter->event, (int64_t)period});
  if (is_clock(&counter->attribute))
    costs->charge.duration_ns = (int64_t)period;
  return true;
}

// An inherited counter is read apart in each thread. A reading that fell is a new thread's.
static uint64_t gain_since_last(Costs *costs, const Counter *leader, CounterReading reading) {
  bool is_inherited = leader->attribute.flags & ATTRIBUTE_INHERIT;
  MapKey key = {reading.event_id, is_inherited ? costs->charge.origin.thread_id : 0};
  uint32_t *index = map_slot(&costs->reading_by_instance, key);
  if (*index == MAP_ABSENT)
    *index = VEC_PUSH(&costs->last_readings, 0);
  uint64_t last = costs->last_readings.items[*index];
  costs->last_readings.items[*index] = reading.value;
  return reading.value < last ? reading.value : reading.value - last;
}

static bool add_gains(Costs *costs, Counter *leader, const SampleRecord *sample, Error *error) {
  const Attribute *attribute = &leader->attribute;
  // Readings without ids cannot be told apart by processor.
  if (!(attribute->sample_type & PERF_SAMPLE_READ && attribute->read_format & PERF_FORMAT_ID))
    return add_gain(costs, leader, sample->period, error);
  Wire readings = sample->counters;
  for (CounterReading reading; record_next_counter(&readings, attribute, &reading);) {
    Counter *member = perf_counters_find(costs->counters, reading.event_id);
    uint64_t gain = member ? gain_since_last(costs, leader, reading) : 1;
    if (gain && !add_gain(costs, member, gain, error))
      return false;
  }
  return true;
}

static bool enter_frames(Chain *chain, StackPlace *place, Error *error) {
  if (!chain->frames.count)
    return stack_rows_enter(chain->rows, place, LOCATION_UNKNOWN, error);
  for (size_t i = chain->frames.count; i--;)
    if (!stack_rows_enter(chain->rows, place, chain->frames.items[i], error))
      return false;
  return true;
}

// The stack is that of `costs->chain`.
static bool apply(Costs *costs, const Charge *charge, Error *error) {
  StackRows *rows = costs->chain.rows;
  Timeline *timeline = costs->tasks->timeline;
  StackPlace place = {0};
  if (!enter_frames(&costs->chain, &place, error))
    return false;
  uint32_t cost = stack_rows_cost(rows, charge->thread, place);
  costs->values.count = 0;
  VEC_RESIZE(&costs->values, timeline->profile->events.count);
  VEC_EACH (gain, &charge->gains) {
    if (!stack_rows_add(rows, cost, EVENT_SAMPLES, 1, error) ||
        !stack_rows_add(rows, cost, gain->event, gain->period, error))
      return false;
    costs->values.items[EVENT_SAMPLES]++;
    costs->values.items[gain->event] += gain->period;
  }
  int64_t time_ns = costs_known_time(charge->origin.time_ns);
  int64_t duration_ns = charge->duration_ns <= INT64_MAX - time_ns ? charge->duration_ns : 0;
  if (time_ns)
    timeline_add_sample(timeline,
                        (Sample){time_ns, duration_ns, charge->thread, place.stack, place.location},
                        costs->values.items);
  if (charge->precedes_switch)
    tasks_expect_switch(costs->tasks, &charge->origin, place.stack);
  return true;
}

static void discard_waiting(Deferral *deferral) {
  VEC_EACH (waiting, &deferral->samples) {
    VEC_FREE(&waiting->charge.gains);
    VEC_FREE(&waiting->frames);
  }
  VEC_FREE(&deferral->samples);
}

static size_t waiting_size(const WaitingSample *waiting) {
  return 1 + waiting->frames.count + waiting->charge.gains.count;
}

// Leaves the chain as it found it.
static bool settle(Costs *costs, Deferral *deferral, Wire user_addresses, Error *error) {
  Chain found = costs->chain;
  bool is_applied = true;
  VEC_EACH (waiting, &deferral->samples) {
    costs->deferred_frame_count -= waiting_size(waiting);
    costs->chain.frames = waiting->frames;
    chain_append_user(&costs->chain, waiting->charge.origin.process_id, user_addresses);
    waiting->frames = costs->chain.frames;
    is_applied = is_applied && apply(costs, &waiting->charge, error);
  }
  costs->chain = found;
  discard_waiting(deferral);
  return is_applied;
}

static Deferral *find_deferral(Costs *costs, const Origin *origin) {
  uint32_t *index = map_slot(&costs->deferral_by_thread, (MapKey){.first = origin->thread_id});
  if (*index == MAP_ABSENT)
    *index = VEC_PUSH(&costs->deferrals, (Deferral){0});
  return &costs->deferrals.items[*index];
}

static bool defer(Costs *costs, Error *error) {
  Deferral *deferral = find_deferral(costs, &costs->charge.origin);
  if (deferral->cookie != costs->chain.cookie && !settle(costs, deferral, (Wire){0}, error))
    return false;
  deferral->cookie = costs->chain.cookie;
  WaitingSample waiting = {costs->charge, costs->chain.frames};
  costs->deferred_frame_count += waiting_size(&waiting);
  VEC_PUSH(&deferral->samples, waiting);
  costs->charge = (Charge){0};
  costs->chain.frames = (LocationIds){0};
  return true;
}

static bool is_taken_at_switch(const Counter *counter) {
  return attribute_is_software(&counter->attribute, PERF_COUNT_SW_CONTEXT_SWITCHES) ||
         str_equal(counter->name, STR("sched:sched_switch"));
}

static bool decode(const Counter *counter, const Record *record, SampleRecord *sample) {
  bool is_embedded = is_off_cpu_time(counter) && counter->attribute.sample_type & PERF_SAMPLE_RAW;
  return record_decode_sample(record, &counter->attribute, sample) &&
         (!is_embedded || record_decode_embedded_sample(sample));
}

bool costs_add_sample(Costs *costs, const Record *record, Error *error) {
  Counter *counter = perf_counters_of_record(costs->counters, record);
  if (!counter) {
    costs->stray_count++;
    return true;
  }
  SampleRecord sample;
  if (!decode(counter, record, &sample))
    return error_set(error, "a sample is too short for the fields that its event records");
  Charge *charge = &costs->charge;
  *charge = (Charge){sample.origin, .precedes_switch = is_taken_at_switch(counter),
                     .gains = charge->gains};
  charge->gains.count = 0;
  if (!add_gains(costs, counter, &sample, error))
    return false;
  if (!charge->gains.count)
    return true;
  charge->thread =
      tasks_thread(costs->tasks, &sample.origin, costs_known_time(sample.origin.time_ns));
  chain_read(&costs->chain, record, &counter->attribute, &sample);
  if (costs->chain.is_deferred && costs->deferred_frame_count < DEFERRED_FRAME_LIMIT)
    return defer(costs, error);
  return apply(costs, charge, error);
}

bool costs_add_deferred_chain(Costs *costs, const Origin *origin,
                              const DeferredChainRecord *deferred, Error *error) {
  Deferral *deferral = find_deferral(costs, origin);
  return deferral->cookie != deferred->cookie || settle(costs, deferral, deferred->chain, error);
}

bool costs_finish(Costs *costs, Error *error) {
  VEC_EACH (deferral, &costs->deferrals)
    if (!settle(costs, deferral, (Wire){0}, error))
      return false;
  return true;
}

void costs_free(Costs *costs) {
  VEC_EACH (deferral, &costs->deferrals)
    discard_waiting(deferral);
  VEC_FREE(&costs->deferrals);
  map_free(&costs->deferral_by_thread);
  VEC_FREE(&costs->last_readings);
  map_free(&costs->reading_by_instance);
  VEC_FREE(&costs->values);
  VEC_FREE(&costs->charge.gains);
  VEC_FREE(&costs->chain.frames);
}
