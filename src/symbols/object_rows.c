#include "symbols/object_rows.h"

#include "base/memory.h"

ObjectRows object_rows_find(Profile *profile, ObjectId object) {
  ObjectRows rows = {.profile = profile, .object = object};
  for (FunctionId id = 1; id < profile->functions.count; id++)
    if (profile->functions.items[id].object == object)
      VEC_PUSH(&rows.functions, id);
  if (!rows.functions.count)
    return rows;
  FunctionId first = rows.functions.items[0];
  FunctionId span = rows.functions.items[rows.functions.count - 1] - first;
  for (LocationId id = 1; id < profile->locations.count; id++) {
    FunctionId function = profile->locations.items[id].function;
    if (function - first <= span && profile->functions.items[function].object == object)
      VEC_PUSH(&rows.locations, id);
  }
  return rows;
}

ObjectRows *object_rows_find_all(Profile *profile) {
  ObjectRows *all = memory_new(profile->objects.count, sizeof *all);
  for (ObjectId id = 0; id < profile->objects.count; id++)
    all[id] = (ObjectRows){.profile = profile, .object = id};
  const Function *functions = profile->functions.items;
  for (FunctionId id = 1; id < profile->functions.count; id++)
    VEC_PUSH(&all[functions[id].object].functions, id);
  for (LocationId id = 1; id < profile->locations.count; id++)
    VEC_PUSH(&all[functions[profile->locations.items[id].function].object].locations, id);
  return all;
}

void object_rows_free(ObjectRows *rows) {
  VEC_FREE(&rows->functions);
  VEC_FREE(&rows->locations);
}
