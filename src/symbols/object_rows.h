// The rows of a profile that belong to one object.
#pragma once
#include "model/profile.h"

typedef struct {
  Profile *profile;
  ObjectId object;
  VEC(FunctionId) functions;
  VEC(LocationId) locations;
} ObjectRows;

ObjectRows object_rows_find(Profile *profile, ObjectId object);
void object_rows_free(ObjectRows *rows);

// By object, in one pass for them all. Free each, and then the array.
ObjectRows *object_rows_find_all(Profile *profile);

static inline const char *object_rows_path(const ObjectRows *rows) {
  return profile_string(rows->profile, rows->profile->objects.items[rows->object].path).data;
}
