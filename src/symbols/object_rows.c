#include "symbols/object_rows.h"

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

void object_rows_free(ObjectRows *rows) {
  VEC_FREE(&rows->functions);
  VEC_FREE(&rows->locations);
}
