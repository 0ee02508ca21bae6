// The callers and callees of a scope. A row's inclusive cost is that of the calls it counts,
// and it has no self cost. Inlined calls are rows too, with no count.
#pragma once
#include "query/scope.h"

// A row for each calling line, with the caller's name.
RowList relatives_callers(Arena *arena, const Scope *scope);

// A row for each function that the scope calls or inlines.
RowList relatives_callees(Arena *arena, const Scope *scope);
