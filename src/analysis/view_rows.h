// Refills a view's costs and calls, for the choices that rewrite them.
#pragma once
#include "analysis/view.h"

#include <string.h>

static inline void view_replace_rows(View *view, size_t cost_room, size_t call_room) {
  Profile *profile = &view->profile;
  VIEW_REPLACE_TABLE(view, &profile->costs, cost_room);
  VIEW_REPLACE_TABLE(view, &profile->cost_values, cost_room * profile->events.count);
  VIEW_REPLACE_TABLE(view, &profile->calls, call_room);
  VIEW_REPLACE_TABLE(view, &profile->call_values, call_room * profile->events.count);
}

static inline void view_add_cost(View *view, Cost cost, const int64_t *values) {
  size_t size = view->profile.events.count * sizeof *values;
  memcpy(profile_add_cost(&view->profile, cost), values, size);
}

static inline void view_add_call(View *view, Call call, const int64_t *values) {
  size_t size = view->profile.events.count * sizeof *values;
  memcpy(profile_add_call(&view->profile, call), values, size);
}
