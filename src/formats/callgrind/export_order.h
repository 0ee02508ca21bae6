// The order in which a Callgrind export writes a profile's costs, calls and jumps:
// thread by thread, then by function and place. The calls of all threads come with the
// first thread, next to each other where they have the same site and callee.
#pragma once
#include "model/profile.h"

typedef enum { ENTRY_COST, ENTRY_CALL, ENTRY_JUMP } EntryKind;

typedef struct {
  ThreadId thread;
  uint32_t rank; // Of its location.
  EntryKind kind;
  FunctionId callee;
  uint32_t row;
  LocationId location;
} Entry;

typedef VEC(Entry) Entries;

// Leaves out the root calls, which have no place.
Entries export_order(const Profile *profile);
