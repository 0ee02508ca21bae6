// Locks as a view shows them. own_place_text() words a site.
#pragma once
#include "analysis/locks.h"
#include "analysis/view.h"
#include "query/rows.h"

// The view's profile from before any hiding, which still has the causes of waiting.
const Profile *profile_with_waits(const View *view);

// Hiding changes no wait and no site, so the stacks are those of the result's own `profile`.
LockRows lock_rows(Arena *arena, const View *view);

// Those that pass the filters, the threshold of all threads' time, and `top`. Counts in `left_out`
// the ones that fail only the last two.
LockRows lock_rows_page(Arena *arena, const Graph *graph, const Paging *paging, size_t *left_out);

typedef struct {
  StringId *items;
  size_t count;
} NameList;

// The functions on one side's stacks, inlined ones too: the costliest stack first, innermost
// first, and each name once. What the view hides is left out, and so are frames of STATES_OBJECT.
NameList lock_rows_functions(Arena *arena, const View *view, WaitGroups groups);

// "lock", "sleep", "io", "child", "runnable" or "other"; "running" for WAIT_CAUSE_COUNT.
const char *wait_cause_key(WaitCause cause);
