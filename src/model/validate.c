#include "model/validate.h"

#include "base/map.h"
#include "base/memory.h"
#include "model/schema.h"

#include <inttypes.h>

static bool check_column(const Profile *profile, const Table *table, const Column *column,
                         Error *error) {
  Rows rows = table_rows(table, profile);
  if (table->has_unknown_row && (!rows.count || column_get(column, rows.first)))
    return error_set(error, "the first row of %s is not empty", table->name);
  if (column->kind != COLUMN_STRING && column->kind != COLUMN_ID)
    return true;

  const Table *target = column->kind == COLUMN_ID ? &TABLES[column->target] : NULL;
  size_t limit = target ? table_rows(target, profile).count : profile->strings.by_id.count;
  for (size_t row = 0; row < rows.count; row++) {
    uint64_t id = column_get(column, rows.first + row * table->row_size);
    if (id >= limit)
      return error_set(error, "%s.%s is %" PRIu64 " in row %zu, but there are only %zu %s",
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
  for (size_t i = 0; i < table->column_count; i++)
    if (!check_column(profile, table, &table->columns[i], error))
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

static bool check_sums(const Profile *profile, Error *error) {
  size_t event_count = profile->events.count;
  AUTO_FREE int64_t *sums = memory_new(event_count, sizeof *sums);
  for (const Table *table = TABLES; table < TABLES + TABLE_COUNT; table++) {
    const Values *values = table_values(table, profile);
    for (size_t row_start = 0; values && row_start < values->count; row_start += event_count)
      for (size_t event = 0; event < event_count; event++)
        if (!add_magnitude(&sums[event], values->items[row_start + event]))
          return error_set(error, "the total cost in %s overflows 64 bits",
                           profile_string(profile, profile->events.items[event].name).data);
  }
  return true;
}

static bool check_stacks(const Profile *profile, Error *error) {
  for (size_t id = 1; id < profile->stacks.count; id++)
    if (profile->stacks.items[id].parent >= id)
      return error_set(error, "stack %zu does not come after its parent", id);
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

bool profile_validate(const Profile *profile, Error *error) {
  for (const Table *table = TABLES; table < TABLES + TABLE_COUNT; table++)
    if (!check_table(profile, table, error))
      return false;
  return check_events(profile, error) && check_places(profile, error) &&
         check_counts(profile, error) && check_sums(profile, error) &&
         check_evidence(profile, error) && check_stacks(profile, error) &&
         (!profile_has_stacks(profile) || check_stack_sums(profile, error));
}
