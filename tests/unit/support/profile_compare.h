// Compares and describes profiles field by field, without relying on the schema.
#pragma once
#include "model/profile.h"

// Fails the test unless every table has the same rows in the same order.
void profile_assert_identical(const Profile *a, const Profile *b);

// Lists the costs, calls and jumps, a line each, summed by key and sorted:
//   cost T0 object|file|function file:line@address = 5 7
//   call T0 PLACE > FUNCTION = COUNT RECURSIVE_COUNT 5 7
//   jump T0 PLACE > PLACE = TAKEN EXECUTED
char *profile_describe_graph(const Profile *profile);

// Lists the events, objects, functions, inlines, parts, threads and warnings.
char *profile_describe_tables(const Profile *profile);
