// All the code that goes by one name: overloads, template instances, the compiler's clones, and
// the copies that it inlined elsewhere.
#pragma once
#include "analysis/frames.h"
#include "base/error.h"
#include "query/rows.h"

typedef struct {
  const Graph *graph;
  bool *functions, *inlines; // By id.
  FunctionList hosts;        // The functions that hold any of its code.
} Scope;

// The one symbol, less the copies of it that were inlined.
Scope scope_of_function(Arena *arena, const Graph *graph, FunctionId id);

// Every copy of the function that one inlined call leads to, inlined or not.
Scope scope_of_inline(Arena *arena, const Graph *graph, InlineId id);

// Takes the first of these that finds anything: the exact name or full name; the name less its
// template arguments or leading scopes; a pattern; "FILE:NAME". The error suggests near names.
bool scope_find(Arena *arena, const Graph *graph, Str name, Scope *scope, Error *error);

// Where a location stands in a scope.
typedef struct {
  Frame frame;    // The outermost that is in the scope.
  InlineId child; // The call inlined at that frame's line, if the location is within one.
} Placement;

// Returns false for a location outside the scope.
bool scope_place(const Scope *scope, const Location *location, Placement *placement);

// The same, for a location by its id, which may be LOCATION_UNKNOWN.
bool scope_holds(const Scope *scope, LocationId location);

// By stack: whether it passes through the scope. Inlined copies in its innermost frame are left to
// scope_holds.
const bool *scope_mark_stacks(Arena *arena, const Scope *scope);

// Returns a row for each function in the scope, and one for the inlined copies of each.
RowList scope_rows(Arena *arena, const Scope *scope);

// Sets a row's costs to those of the whole scope.
void scope_measure(Arena *arena, const Scope *scope, Row *row);
