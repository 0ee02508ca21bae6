// Finds or adds the objects, functions and locations at which a recording's addresses lie.
#pragma once
#include "base/map.h"
#include "model/profile.h"

// Set `profile` and zero the rest.
typedef struct {
  Profile *profile;
  Map objects, functions, locations;
} PlaceRows;

void place_rows_free(PlaceRows *rows);

// `flags` are added to those that it has.
ObjectId place_rows_object(PlaceRows *rows, const char *path, const char *build_id, uint32_t flags);

// A function without a name, for binary_symbolize() to complete.
FunctionId place_rows_function(PlaceRows *rows, ObjectId object, uint64_t entry);

// `name` may be mangled. With an entry of 0, all code of that name is one function.
FunctionId place_rows_named(PlaceRows *rows, ObjectId object, uint64_t entry, Str name);

// All of an object's code that cannot be told apart, named like "(libfoo.so.1)".
FunctionId place_rows_rest(PlaceRows *rows, ObjectId object);

LocationId place_rows_location(PlaceRows *rows, FunctionId function, uint64_t address);
