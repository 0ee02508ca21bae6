// Builds rows from groups of locations that are told apart by a key.
#pragma once
#include "analysis/groups.h"
#include "query/rows.h"

// Set `graph`, perhaps `within`, and zero the rest.
typedef struct {
  const Graph *graph;
  FunctionList within; // The only functions that can hold a group.
  Map ids;
  VEC(Row) rows; // By group.
} Grouper;

// Appends the key's group to `groups`. If the group is new, returns its row to be described;
// the pointer holds until the next call.
Row *grouper_add(Grouper *grouper, MapKey key, GroupIds *groups);

// Adds the group of all the inlined copies of one function, and returns its row.
Row *grouper_add_inlined(Grouper *grouper, InlineId copy, GroupIds *groups);

// Which calls a row counts.
typedef enum { COUNT_NO_CALLS, COUNT_CALLS_IN, COUNT_CALLS_OUT } CallCounting;

// Runs `classify`, which adds the groups, and returns their rows in the order of their ids.
RowList grouper_measure(Arena *arena, Grouper *grouper, Classify *classify, void *context,
                        CallCounting counting);

void grouper_free(Grouper *grouper);
