#include "model/profile.h"

#include "base/memory.h"
#include "model/schema.h"

Profile *profile_new(void) {
  Profile *profile = memory_new(1, sizeof *profile);
  strings_init(&profile->strings);
  VEC_RESIZE(&profile->objects, 1);
  VEC_RESIZE(&profile->functions, 1);
  VEC_RESIZE(&profile->inlines, 1);
  VEC_RESIZE(&profile->locations, 1);
  VEC_RESIZE(&profile->stacks, 1);
  return profile;
}

void profile_free(Profile *profile) {
  if (!profile)
    return;
  strings_free(&profile->strings);
  for (const Table *table = &TABLES[TABLE_PROFILE + 1]; table < TABLES + TABLE_COUNT; table++) {
    free(table_rows(table, profile).first);
    Values *values = table_values(table, profile);
    if (values)
      VEC_FREE(values);
  }
  arena_free(&profile->arena);
  free(profile);
}

void profile_free_pointed(Profile **profile) {
  profile_free(*profile);
}

int64_t *profile_add_cost(Profile *profile, Cost cost) {
  size_t row = VEC_PUSH(&profile->costs, cost);
  VEC_RESIZE(&profile->cost_values, (row + 1) * profile->events.count);
  return profile_cost_values(profile, row);
}

int64_t *profile_add_call(Profile *profile, Call call) {
  size_t row = VEC_PUSH(&profile->calls, call);
  VEC_RESIZE(&profile->call_values, (row + 1) * profile->events.count);
  return profile_call_values(profile, row);
}

int64_t *profile_add_data_cost(Profile *profile, DataCost cost) {
  size_t row = VEC_PUSH(&profile->data_costs, cost);
  VEC_RESIZE(&profile->data_values, (row + 1) * profile->events.count);
  return profile_data_values(profile, row);
}

int64_t *profile_add_stack_cost(Profile *profile, StackCost cost) {
  size_t row = VEC_PUSH(&profile->stack_costs, cost);
  VEC_RESIZE(&profile->stack_values, (row + 1) * profile->events.count);
  return profile_stack_values(profile, row);
}

int64_t *profile_add_sample(Profile *profile, Sample sample) {
  size_t row = VEC_PUSH(&profile->samples, sample);
  VEC_RESIZE(&profile->sample_values, (row + 1) * profile->events.count);
  return profile_sample_values(profile, row);
}

void profile_warn(Profile *profile, const char *format, ...) {
  AUTO_ARENA Arena arena = {0};
  va_list arguments;
  va_start(arguments, format);
  StringId warning = profile_intern(profile, str_format_list(&arena, format, arguments));
  va_end(arguments);
  VEC_EACH (known, &profile->warnings)
    if (*known == warning)
      return;
  VEC_PUSH(&profile->warnings, warning);
}

// Parts are in no particular order, and the user typed the command that has no recorded parent.
StringId profile_first_command(const Profile *profile) {
  AUTO_MAP Map processes = {0};
  VEC_EACH (part, &profile->parts)
    *map_slot(&processes, (MapKey){part->process_id, 0}) = 0;
  VEC_EACH (part, &profile->parts)
    if (!part->parent_process_id ||
        map_get(&processes, (MapKey){part->parent_process_id, 0}) == MAP_ABSENT)
      return part->command;
  return STRING_EMPTY;
}
