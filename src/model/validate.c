#include "model/validate.h"

#include "base/map.h"
#include "base/memory.h"
#include "model/schema.h"

#include <inttypes.h>
#include <math.h>

// So many rows stay in the cache from one column to the next.
enum { ROWS_AT_ONCE = 4096 };

static bool check_column(const Profile *profile, const Table *table, const Column *column,
                         size_t first_row, Error *error) {
  Rows rows = table_rows(table, profile);
  if (table->has_unknown_row && (!rows.count || column_get(column, rows.first)))
    return error_set(error, "the first row of %s is not empty", table->name);
  if (column->kind != COLUMN_STRING && column->kind != COLUMN_ID)
    return true;

  const Table *target = column->kind == COLUMN_ID ? &TABLES[column->target] : NULL;
  size_t limit = target ? table_rows(target, profile).count : profile->strings.by_id.count;
  size_t end = rows.count - first_row < ROWS_AT_ONCE ? rows.count : first_row + ROWS_AT_ONCE;
#pragma GCC unroll 8
  for (size_t row = first_row; row < end; row++) {
    uint32_t id = *(const uint32_t *)(rows.first + row * table->row_size + column->offset);
    if (id >= limit)
      return error_set(error, "%s.%s is %" PRIu32 " in row %zu, but there are only %zu %s",
                       table->name, column->name, id, row, limit,
                       target ? target->name : "strings");
  }
  return true;
}

static bool check_table(const Profile *profile, const Table *table, Error *error) {
  size_t row_count = table_rows(table, profile).count;
  if (row_count >= UINT32_MAX)
    return error_set(error, "there are too many %s for 32-bit ids", table->name);
  const Values *values = table_values(table, profile);
  if (values && values->count != (uint64_t)row_count * profile->events.count)
    return error_set(error, "%zu %s of %zu events have %zu values", row_count, table->name,
                     profile->events.count, values->count);
  for (size_t row = 0; row == 0 || row < row_count; row += ROWS_AT_ONCE)
    for (size_t i = 0; i < table->column_count; i++)
      if (!check_column(profile, table, &table->columns[i], row, error))
        return false;
  return true;
}

static bool check_events(const Profile *profile, Error *error) {
  if (!profile->events.count)
    return error_set(error, "there are no events");
  if (profile->events.count > PROFILE_EVENT_LIMIT)
    return error_set(error, "there are more events than the limit of 1,024");
  AUTO_MAP Map names = {0};
  VEC_EACH (event, &profile->events) {
    Str name = profile_string(profile, event->name);
    if (!name.size)
      return error_set(error, "an event has no name");
    uint32_t *seen = map_slot(&names, (MapKey){event->name, 0});
    if (*seen != MAP_ABSENT)
      return error_set(error, "two events are named %s", name.data);
    *seen = 0;
    if (event->decimals > EVENT_DECIMALS_LIMIT)
      return error_set(error, "event %s has more than %d decimals", name.data,
                       EVENT_DECIMALS_LIMIT);
  }
  return true;
}

static bool check_places(const Profile *profile, Error *error) {
  for (size_t id = 1; id < profile->inlines.count; id++)
    if (profile->inlines.items[id].parent >= id)
      return error_set(error, "inlined call %zu does not come after its parent", id);
  VEC_EACH (location, &profile->locations)
    if (location->instruction_class >= INSTRUCTION_CLASS_COUNT)
      return error_set(error, "instruction class %" PRIu32 " is unknown",
                       location->instruction_class);
  VEC_EACH (copy, &profile->copies)
    if (copy->bytes < 0)
      return error_set(error, "an instruction cannot copy %" PRId64 " bytes", copy->bytes);
  for (size_t row = 1; row < profile->forms.count; row++)
    if (profile->forms.items[row].location < profile->forms.items[row - 1].location)
      return error_set(error, "row %zu of forms is out of order", row);
  VEC_EACH (code, &profile->code)
    if (code->bytes.size > UINT64_MAX - code->address)
      return error_set(error, "the code at 0x%" PRIx64 " passes the last address", code->address);
  return true;
}

static bool add_magnitude(int64_t *sum, int64_t value) {
  return value < 0 ? !__builtin_sub_overflow(*sum, value, sum)
                   : !__builtin_add_overflow(*sum, value, sum);
}

static bool check_counts(const Profile *profile, Error *error) {
  int64_t calls = 0, taken = 0, executed = 0;
  VEC_EACH (call, &profile->calls) {
    if (call->recursive_count < 0 || call->recursive_count > call->count)
      return error_set(error, "%" PRId64 " of %" PRId64 " calls cannot be recursive",
                       call->recursive_count, call->count);
    if (!add_magnitude(&calls, call->count))
      return error_set(error, "the total number of calls overflows 64 bits");
  }
  VEC_EACH (jump, &profile->jumps) {
    if (jump->taken < 0 || (jump->executed && jump->executed < jump->taken))
      return error_set(error, "a jump cannot be taken %" PRId64 " times out of %" PRId64,
                       jump->taken, jump->executed);
    if (!add_magnitude(&taken, jump->taken) || !add_magnitude(&executed, jump->executed))
      return error_set(error, "the total number of jumps overflows 64 bits");
  }
  return true;
}

static bool check_evidence(const Profile *profile, Error *error) {
  VEC_EACH (phase, &profile->phases)
    if (phase->times <= 0 || phase->amount <= 0)
      return error_set(error, "a phase cannot add %" PRId64 " in %" PRId64 " runs", phase->amount,
                       phase->times);
  VEC_EACH (transfer, &profile->transfers)
    if (transfer->small_count < 0 || transfer->small_count > transfer->count || transfer->bytes < 0)
      return error_set(
          error, "%" PRId64 " transfers, %" PRId64 " of them small, cannot hold %" PRId64 " bytes",
          transfer->count, transfer->small_count, transfer->bytes);
  return true;
}

static bool check_moments(const Profile *profile, Error *error) {
  for (size_t row = 0; row < profile->moments.count; row++) {
    const Moment *moment = &profile->moments.items[row];
    int64_t sum = 0;
    if ((moment->time | moment->live_bytes | moment->overhead_bytes | moment->stack_bytes |
         moment->resident_bytes | moment->allocations | moment->temporaries |
         moment->suppressed_bytes | moment->mapped_bytes | moment->most_mapped_bytes) < 0 ||
        !add_magnitude(&sum, moment->live_bytes) || !add_magnitude(&sum, moment->overhead_bytes) ||
        !add_magnitude(&sum, moment->stack_bytes) || moment->clock >= HEAP_CLOCK_COUNT)
      return error_set(error, "moment %zu of the heap has a figure that is out of range", row);
    if (row && moment->part <= moment[-1].part &&
        (moment->part < moment[-1].part || moment->time < moment[-1].time ||
         moment->clock != moment[-1].clock))
      return error_set(error, "moment %zu of the heap is out of order", row);
  }
  return true;
}

static bool check_holdings(const Profile *profile, Error *error) {
  int64_t left = 0;
  for (size_t row = 0; row < profile->holdings.count; row++) {
    const Holding *holding = &profile->holdings.items[row];
    if (row && holding->moment < holding[-1].moment)
      return error_set(error, "row %zu of holdings is out of order", row);
    if (!row || holding->moment != holding[-1].moment)
      left = profile->moments.items[holding->moment].live_bytes;
    if (holding->bytes < 0 || holding->bytes > left)
      return error_set(error, "the stacks of moment %" PRIu32 " do not fit its live bytes",
                       holding->moment);
    left -= holding->bytes;
  }
  return true;
}

static bool check_block_groups(const Profile *profile, Error *error) {
  int64_t counts[BLOCK_KIND_COUNT] = {0}, amounts[BLOCK_KIND_COUNT] = {0};
  for (size_t row = 0; row < profile->block_groups.count; row++) {
    const BlockGroup *group = &profile->block_groups.items[row];
    if (group->kind < BLOCK_KIND_COUNT &&
        ((group->count | group->amount) < 0 || !add_magnitude(&counts[group->kind], group->count) ||
         !add_magnitude(&amounts[group->kind], group->amount) ||
         group->rank >= (group->kind == BLOCKS_OF_AGE ? AGE_RANK_COUNT : BLOCK_RANK_COUNT)))
      return error_set(error, "row %zu of block_groups has a figure that is out of range", row);
  }
  return true;
}

static bool fail_sum(const Profile *profile, size_t event, Error *error) {
  return error_set(error, "the total cost in %s overflows 64 bits",
                   profile_string(profile, profile->events.items[event].name).data);
}

// The usual case, which is quicker to tell than the sums: no value is negative, or large enough.
static bool are_all_small(const Profile *profile) {
  uint64_t any_bits = 0, count = 0;
  for (const Table *table = TABLES; table < TABLES + TABLE_COUNT; table++) {
    const Values *values = table_values(table, profile);
    if (!values)
      continue;
    count += values->count;
#pragma GCC unroll 8
    for (size_t i = 0; i < values->count; i++)
      any_bits |= (uint64_t)values->items[i];
  }
  return !count || any_bits <= INT64_MAX / count;
}

// Adds the tables from `first` up to `end`.
static bool check_sums_of(const Profile *profile, const Table *first, const Table *end,
                          Error *error) {
  size_t event_count = profile->events.count;
  AUTO_FREE int64_t *sums = memory_new(event_count, sizeof *sums);
  for (const Table *table = first; table < end; table++) {
    const Values *values = table_values(table, profile);
    for (size_t row_start = 0; values && row_start < values->count; row_start += event_count)
      for (size_t event = 0; event < event_count; event++)
        if (!add_magnitude(&sums[event], values->items[row_start + event]))
          return fail_sum(profile, event, error);
  }
  return true;
}

// Each function's calls in, and its self costs with its calls out.
static bool check_sums_by_function(const Profile *profile, size_t event, Error *error) {
  AUTO_FREE int64_t *in = memory_new(profile->functions.count, sizeof *in);
  AUTO_FREE int64_t *out = memory_new(profile->functions.count, sizeof *out);
  const Location *locations = profile->locations.items;
  for (size_t row = 0; row < profile->costs.count; row++)
    add_magnitude(&out[locations[profile->costs.items[row].location].function],
                  profile_cost_values(profile, row)[event]);
  for (size_t row = 0; row < profile->calls.count; row++) {
    const Call *call = &profile->calls.items[row];
    int64_t value = profile_call_values(profile, row)[event];
    if (!add_magnitude(&in[call->callee], value) ||
        !add_magnitude(&out[locations[call->site].function], value))
      return fail_sum(profile, event, error);
  }
  return true;
}

// Stacks repeat their cost in a call for each frame, which a sum over all tables may not hold.
static bool check_sums(const Profile *profile, Error *error) {
  if (are_all_small(profile) || check_sums_of(profile, TABLES, TABLES + TABLE_COUNT, error))
    return true;
  if (!profile->stack_costs.count || !(profile->flags & PROFILE_HAS_EXACT_INCLUSIVE))
    return false;
  for (const Table *table = TABLES; table < TABLES + TABLE_COUNT; table++)
    if (table != &TABLES[TABLE_CALLS] && !check_sums_of(profile, table, table + 1, error))
      return false;
  for (size_t event = 0; event < profile->events.count; event++)
    if (!check_sums_by_function(profile, event, error))
      return false;
  return true;
}

static bool check_stacks(const Profile *profile, Error *error) {
  for (size_t id = 1; id < profile->stacks.count; id++)
    if (profile->stacks.items[id].parent >= id)
      return error_set(error, "stack %zu does not come after its parent", id);
  VEC_EACH (cost, &profile->base_costs)
    if (cost->decimals > EVENT_DECIMALS_LIMIT)
      return error_set(error, "a base cost has more than %d decimals", EVENT_DECIMALS_LIMIT);
  int64_t calls = 0;
  VEC_EACH (cost, &profile->stack_costs) {
    if (cost->calls < 0)
      return error_set(error, "a stack cannot be entered %" PRId64 " times", cost->calls);
    if (!add_magnitude(&calls, cost->calls))
      return error_set(error, "the total number of calls overflows 64 bits");
  }
  return true;
}

// A few events at a time, so that the memory follows the threads alone.
static bool check_stack_sums(const Profile *profile, Error *error) {
  enum { AT_ONCE = 16 };
  AUTO_FREE int64_t *left = memory_new(profile->threads.count, AT_ONCE * sizeof *left);
  for (size_t first = 0; first < profile->events.count; first += AT_ONCE) {
    size_t rest = profile->events.count - first, count = rest < AT_ONCE ? rest : AT_ONCE;
    for (size_t row = 0; row < profile->costs.count; row++)
      for (size_t i = 0, at = (size_t)profile->costs.items[row].thread * AT_ONCE; i < count; i++)
        left[at + i] += profile_cost_values(profile, row)[first + i];
    for (size_t row = 0; row < profile->stack_costs.count; row++)
      for (size_t i = 0, at = (size_t)profile->stack_costs.items[row].thread * AT_ONCE; i < count;
           i++)
        left[at + i] -= profile_stack_values(profile, row)[first + i];
    for (size_t at = 0; at < profile->threads.count * AT_ONCE; at++)
      if (left[at])
        return error_set(
            error, "the stacks in row %zu of threads miss its total %s by %" PRId64, at / AT_ONCE,
            profile_string(profile, profile->events.items[first + at % AT_ONCE].name).data,
            left[at]);
  }
  return true;
}

static bool check_stretch(int64_t start_ns, int64_t duration_ns, Error *error) {
  int64_t end_ns;
  return (duration_ns >= 0 && !__builtin_add_overflow(start_ns, duration_ns, &end_ns)) ||
         error_set(error, "nothing can start at %" PRId64 " ns and last %" PRId64 " ns", start_ns,
                   duration_ns);
}

static bool check_times(const Profile *profile, Error *error) {
  VEC_EACH (sample, &profile->samples)
    if (!check_stretch(sample->time_ns, sample->duration_ns, error))
      return false;
  VEC_EACH (span, &profile->spans)
    if (!check_stretch(span->start_ns, span->duration_ns, error))
      return false;
  VEC_EACH (point, &profile->track_points)
    if (isinf(point->value) ||
        (isnan(point->value) && !(profile->tracks.items[point->track].flags & TRACK_IS_OF_MACHINE)))
      return error_set(error, "a track's value at %" PRId64 " ns is not a number", point->time_ns);
  return true;
}

static bool check_lock_waits(const Profile *profile, Error *error) {
  int64_t total_ns = 0;
  VEC_EACH (wait, &profile->lock_waits) {
    if (!check_stretch(wait->start_ns, wait->duration_ns, error))
      return false;
    if (wait->wait_ns < 0)
      return error_set(error, "a wait for a lock cannot last %" PRId64 " ns", wait->wait_ns);
    if (!add_magnitude(&total_ns, wait->wait_ns))
      return error_set(error, "the total wait for locks overflows 64 bits");
  }
  return true;
}

static bool check_screen_frames(const Profile *profile, Error *error) {
  int64_t total = 0;
  VEC_EACH (frame, &profile->screen_frames) {
    if (!check_stretch(frame->start_ns, frame->duration_ns, error))
      return false;
    const int64_t amounts[] = {frame->duration_ns, frame->present_ns, frame->layout_ns,
                               frame->render_ns,   frame->gpu_ns,     frame->stall_ns,
                               frame->upload_bytes};
    for (size_t i = 0; i < COUNT_OF(amounts); i++)
      if (amounts[i] < 0 || !add_magnitude(&total, amounts[i]))
        return error_set(error,
                         "the frames' times or sizes are negative, or their sum overflows 64 bits");
    const ScreenFrame *last = frame == profile->screen_frames.items ? NULL : frame - 1;
    if (last && (frame->surface == last->surface ? frame->start_ns < screen_frame_end_ns(last)
                                                 : frame->surface < last->surface))
      return error_set(error, "the frames are out of order");
  }
  return true;
}

bool profile_validate(const Profile *profile, Error *error) {
  for (const Table *table = TABLES; table < TABLES + TABLE_COUNT; table++)
    if (!check_table(profile, table, error))
      return false;
  return check_events(profile, error) && check_places(profile, error) &&
         check_counts(profile, error) && check_sums(profile, error) &&
         check_moments(profile, error) && check_holdings(profile, error) &&
         check_block_groups(profile, error) && check_evidence(profile, error) &&
         check_stacks(profile, error) && check_times(profile, error) &&
         check_lock_waits(profile, error) && check_screen_frames(profile, error) &&
         (!profile_has_stacks(profile) || check_stack_sums(profile, error));
}
