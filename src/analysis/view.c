#include "analysis/view.h"

#include "analysis/fold.h"
#include "analysis/values.h"

#include <string.h>

View view_of(const Profile *profile) {
  View view = {.profile = *profile, .original = profile};
  VEC_EACH (warning, &profile->warnings)
    VEC_PUSH(&view.warnings, profile_string(profile, *warning));
  return view;
}

void view_warn(View *view, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  VEC_PUSH(&view->warnings, str_format_list(&view->arena, format, arguments));
  va_end(arguments);
}

void view_free(View *view) {
  VEC_FREE(&view->warnings);
  arena_free(&view->arena);
}

static void replace_rows(View *view, size_t cost_room, size_t call_room) {
  Profile *profile = &view->profile;
  VIEW_REPLACE_TABLE(view, &profile->costs, cost_room);
  VIEW_REPLACE_TABLE(view, &profile->cost_values, cost_room * profile->events.count);
  VIEW_REPLACE_TABLE(view, &profile->calls, call_room);
  VIEW_REPLACE_TABLE(view, &profile->call_values, call_room * profile->events.count);
}

static void add_cost(View *view, Cost cost, const int64_t *values) {
  size_t size = view->profile.events.count * sizeof *values;
  memcpy(profile_add_cost(&view->profile, cost), values, size);
}

static void add_call(View *view, Call call, const int64_t *values) {
  size_t size = view->profile.events.count * sizeof *values;
  memcpy(profile_add_call(&view->profile, call), values, size);
}

static void keep_data_costs(View *view, const Profile *all, const bool *kept) {
  VIEW_REPLACE_TABLE(view, &view->profile.data_costs, all->data_costs.count);
  VIEW_REPLACE_TABLE(view, &view->profile.data_values, all->data_values.count);
  for (size_t row = 0; row < all->data_costs.count; row++)
    if (kept[all->data_costs.items[row].thread])
      memcpy(profile_add_data_cost(&view->profile, all->data_costs.items[row]),
             profile_data_values(all, row), all->events.count * sizeof(int64_t));
}

static void keep_stack_costs(View *view, const Profile *all, const bool *kept) {
  size_t count = 0;
  VEC_EACH (cost, &all->stack_costs)
    count += kept[cost->thread];
  VIEW_REPLACE_TABLE(view, &view->profile.stack_costs, count);
  VIEW_REPLACE_TABLE(view, &view->profile.stack_values, count * all->events.count);
  for (size_t row = 0; row < all->stack_costs.count; row++)
    if (kept[all->stack_costs.items[row].thread])
      memcpy(profile_add_stack_cost(&view->profile, all->stack_costs.items[row]),
             profile_stack_values(all, row), all->events.count * sizeof(int64_t));
}

static void keep_evidence(View *view, const Profile *all, const bool *kept) {
  VIEW_REPLACE_TABLE(view, &view->profile.phases, all->phases.count);
  VIEW_REPLACE_TABLE(view, &view->profile.transfers, all->transfers.count);
  VEC_EACH (phase, &all->phases)
    if (kept[phase->thread])
      VEC_PUSH(&view->profile.phases, *phase);
  VEC_EACH (transfer, &all->transfers)
    if (kept[transfer->thread])
      VEC_PUSH(&view->profile.transfers, *transfer);
}

static void keep_times(View *view, const Profile *all, const bool *kept) {
  VIEW_REPLACE_TABLE(view, &view->profile.samples, all->samples.count);
  VIEW_REPLACE_TABLE(view, &view->profile.sample_values, all->sample_values.count);
  for (size_t row = 0; row < all->samples.count; row++)
    if (kept[all->samples.items[row].thread])
      memcpy(profile_add_sample(&view->profile, all->samples.items[row]),
             profile_sample_values(all, row), all->events.count * sizeof(int64_t));
  VIEW_REPLACE_TABLE(view, &view->profile.spans, all->spans.count);
  VEC_EACH (span, &all->spans)
    if (kept[span->thread])
      VEC_PUSH(&view->profile.spans, *span);
  VIEW_REPLACE_TABLE(view, &view->profile.screen_frames, all->screen_frames.count);
  VEC_EACH (frame, &all->screen_frames)
    if (kept[frame->thread])
      VEC_PUSH(&view->profile.screen_frames, *frame);
  bool *has_thread = arena_new(&view->arena, all->parts.count, sizeof *has_thread);
  for (ThreadId id = 0; id < all->threads.count; id++)
    has_thread[all->threads.items[id].part] |= kept[id];
  VIEW_REPLACE_TABLE(view, &view->profile.track_points, all->track_points.count);
  VEC_EACH (point, &all->track_points)
    if (!view->lacks_threads || all->tracks.items[point->track].flags & TRACK_IS_OF_MACHINE ||
        has_thread[all->tracks.items[point->track].part])
      VEC_PUSH(&view->profile.track_points, *point);
}

// Holders are mostly other threads, so theirs are the rows of any thread. They are not told apart
// by waiter, and shrink in proportion to the lock's wait that is kept.
static void keep_lock_waits(View *view, const Profile *all, const bool *kept) {
  AUTO_ARENA Arena scratch = {0};
  int64_t *all_ns = values_new(&scratch, all->locks.count, 1);
  int64_t *kept_ns = values_new(&scratch, all->locks.count, 1);
  VEC_EACH (wait, &all->lock_waits)
    if (!(wait->flags & LOCK_WAIT_IS_OF_HOLDER)) {
      all_ns[wait->lock] += wait->wait_ns;
      kept_ns[wait->lock] += kept[wait->thread] ? wait->wait_ns : 0;
    }
  bool is_shared_out = false;
  VIEW_REPLACE_TABLE(view, &view->profile.lock_waits, all->lock_waits.count);
  VEC_EACH (wait, &all->lock_waits) {
    LockWait row = *wait;
    bool is_of_holder = row.flags & LOCK_WAIT_IS_OF_HOLDER;
    if (is_of_holder ? !kept_ns[row.lock] : !kept[row.thread])
      continue;
    if (is_of_holder && kept_ns[row.lock] < all_ns[row.lock]) {
      row.wait_ns = (int64_t)((__int128)row.wait_ns * kept_ns[row.lock] / all_ns[row.lock]);
      is_shared_out = true;
    }
    VEC_PUSH(&view->profile.lock_waits, row);
  }
  if (is_shared_out)
    view_warn(view, "other threads waited for the same locks, so the times of their holders are "
                    "shared out in proportion");
}

// A part's heap is one for all its threads, so its moments stay if any of them does.
static void keep_heap(View *view, const Profile *all, const bool *kept) {
  AUTO_ARENA Arena scratch = {0};
  bool *kept_parts = arena_new(&scratch, all->parts.count, sizeof *kept_parts);
  MomentId *new_ids = arena_new(&scratch, all->moments.count, sizeof *new_ids);
  for (ThreadId thread = 0; thread < all->threads.count; thread++)
    kept_parts[all->threads.items[thread].part] |= kept[thread];
  VIEW_REPLACE_TABLE(view, &view->profile.moments, all->moments.count);
  VIEW_REPLACE_TABLE(view, &view->profile.holdings, all->holdings.count);
  for (MomentId id = 0; id < all->moments.count; id++)
    if (kept_parts[all->moments.items[id].part])
      new_ids[id] = (MomentId)VEC_PUSH(&view->profile.moments, all->moments.items[id]);
  VEC_EACH (holding, &all->holdings)
    if (kept[holding->thread] && kept_parts[all->moments.items[holding->moment].part]) {
      size_t row = VEC_PUSH(&view->profile.holdings, *holding);
      view->profile.holdings.items[row].moment = new_ids[holding->moment];
    }
  VIEW_REPLACE_TABLE(view, &view->profile.block_groups, all->block_groups.count);
  VEC_EACH (group, &all->block_groups)
    if (kept[group->thread])
      VEC_PUSH(&view->profile.block_groups, *group);
}

void view_keep_threads(View *view, const bool *kept) {
  const Profile all = view->profile;
  view->lacks_threads = memchr(kept, false, all.threads.count);
  replace_rows(view, all.costs.count, all.calls.count);
  VIEW_REPLACE_TABLE(view, &view->profile.jumps, all.jumps.count);
  for (size_t row = 0; row < all.costs.count; row++)
    if (kept[all.costs.items[row].thread])
      add_cost(view, all.costs.items[row], profile_cost_values(&all, row));
  for (size_t row = 0; row < all.calls.count; row++)
    if (kept[all.calls.items[row].thread])
      add_call(view, all.calls.items[row], profile_call_values(&all, row));
  VEC_EACH (jump, &all.jumps)
    if (kept[jump->thread])
      view->profile.jumps.items[view->profile.jumps.count++] = *jump;
  VIEW_REPLACE_TABLE(view, &view->profile.copies, all.copies.count);
  VEC_EACH (copy, &all.copies)
    if (kept[copy->thread])
      view->profile.copies.items[view->profile.copies.count++] = *copy;
  keep_data_costs(view, &all, kept);
  keep_evidence(view, &all, kept);
  keep_stack_costs(view, &all, kept);
  keep_heap(view, &all, kept);
  keep_times(view, &all, kept);
  keep_lock_waits(view, &all, kept);
}

static void mark_apportioned(View *view, const Charge *charge) {
  const Profile *profile = &view->profile;
  if (!charge->site_is_estimate)
    return;
  if (!view->apportioned_locations) {
    view->apportioned_locations = arena_new(&view->arena, profile->locations.count, sizeof(bool));
    view->apportioned_functions = arena_new(&view->arena, profile->functions.count, sizeof(bool));
  }
  view->apportioned_locations[charge->site] = true;
  if (charge->function_is_estimate)
    view->apportioned_functions[profile->locations.items[charge->site].function] = true;
}

static void hide_functions(View *view, const bool *functions) {
  const Profile all = view->profile;
  size_t width = all.events.count;
  AUTO_FOLD Fold fold = fold_new(&all, (FoldRequest){.functions = functions, .wants_calls = true});
  replace_rows(view, all.costs.count + fold.charges.count, all.calls.count + fold.calls.count);
  for (size_t row = 0; row < all.costs.count; row++)
    if (!fold.moved_costs[row])
      add_cost(view, all.costs.items[row], profile_cost_values(&all, row));
  for (size_t row = 0; row < all.calls.count; row++)
    if (!fold.moved_calls[row])
      add_call(view, all.calls.items[row], profile_call_values(&all, row));
  view->charge_count = fold.charges.count;
  for (size_t i = 0; i < fold.charges.count; i++) {
    const Charge *charge = &fold.charges.items[i];
    add_cost(view, (Cost){charge->thread, charge->site}, fold.charge_values.items + i * width);
    mark_apportioned(view, charge);
  }
  for (size_t i = 0; i < fold.calls.count; i++)
    add_call(view, fold.calls.items[i], fold.call_values.items + i * width);
}

static void *copy_rows(View *view, const void *rows, size_t count, size_t row_size) {
  return memcpy(arena_new(&view->arena, count, row_size), rows, count * row_size);
}

static void hide_inlines(View *view, const bool *hidden) {
  Profile *profile = &view->profile;
  Inline *inlines = copy_rows(view, profile->inlines.items, profile->inlines.count, sizeof(Inline));
  profile->inlines.items = inlines;
  profile->locations.items =
      copy_rows(view, profile->locations.items, profile->locations.count, sizeof(Location));

  // Parents come first, so a hidden parent already stands at a visible position.
  VEC_EACH (call, &profile->inlines)
    if (call->parent && hidden[call->parent]) {
      const Inline *parent = &inlines[call->parent];
      call->call_file = parent->call_file;
      call->call_line = parent->call_line;
      call->parent = parent->parent;
    }
  VEC_EACH (location, &profile->locations)
    if (location->inlined && hidden[location->inlined]) {
      const Inline *call = &inlines[location->inlined];
      location->file = call->call_file;
      location->line = call->call_line;
      location->inlined = call->parent;
    }
}

// What became of a stack: the visible one that holds its cost, and if it is hidden, the site there
// that led to it.
typedef struct {
  StackId stack;
  LocationId site;
  bool is_hidden;
} Holder;

static const Holder *drop_hidden_stacks(Arena *scratch, View *view, const bool *hidden) {
  const Profile all = view->profile;
  Profile *profile = &view->profile;
  Holder *holders = arena_new(scratch, all.stacks.count, sizeof *holders);
  VIEW_REPLACE_TABLE(view, &profile->stacks, all.stacks.count);
  profile->stacks.count = 1;
  for (StackId id = 1; id < all.stacks.count; id++) {
    Stack stack = all.stacks.items[id];
    Holder above = holders[stack.parent];
    stack.parent = above.stack;
    stack.site = above.is_hidden ? above.site : stack.site;
    if (stack.parent && hidden[stack.function] && !(stack.flags & STACK_IS_REMAINDER)) {
      holders[id] = (Holder){stack.parent, stack.site, true};
      profile->stacks.items[stack.parent].flags |= stack.flags & STACK_IS_FOLDED;
    } else {
      holders[id].stack = (StackId)VEC_PUSH(&profile->stacks, stack);
    }
  }
  return holders;
}

static void hide_in_times(View *view, const Holder *holders) {
  const Profile all = view->profile;
  VIEW_REPLACE_TABLE(view, &view->profile.samples, all.samples.count);
  VEC_EACH (sample, &all.samples) {
    Holder holder = holders[sample->stack];
    VEC_PUSH(&view->profile.samples,
             (Sample){sample->time_ns, sample->duration_ns, sample->thread, holder.stack,
                      holder.is_hidden ? holder.site : sample->location});
  }
  VIEW_REPLACE_TABLE(view, &view->profile.spans, all.spans.count);
  VEC_EACH (span, &all.spans)
    if (span->kind != SPAN_CALL || !holders[span->stack].is_hidden)
      VEC_PUSH(&view->profile.spans, (Span){span->start_ns, span->duration_ns, span->thread,
                                            span->kind, holders[span->stack].stack});
  VIEW_REPLACE_TABLE(view, &view->profile.lock_waits, all.lock_waits.count);
  VEC_EACH (wait, &all.lock_waits) {
    Holder holder = holders[wait->stack];
    LockWait row = *wait;
    row.stack = holder.stack;
    row.location = holder.is_hidden ? holder.site : row.location;
    VEC_PUSH(&view->profile.lock_waits, row);
  }
}

static void move_to_holder(const Holder *holders, StackId *stack, LocationId *location) {
  Holder holder = holders[*stack];
  *stack = holder.stack;
  *location = holder.is_hidden ? holder.site : *location;
}

static void hide_in_heap(View *view, const Holder *holders) {
  Profile *profile = &view->profile;
  profile->holdings.items =
      copy_rows(view, profile->holdings.items, profile->holdings.count, sizeof(Holding));
  VEC_EACH (holding, &profile->holdings)
    move_to_holder(holders, &holding->stack, &holding->location);
  profile->block_groups.items =
      copy_rows(view, profile->block_groups.items, profile->block_groups.count, sizeof(BlockGroup));
  VEC_EACH (group, &profile->block_groups)
    move_to_holder(holders, &group->stack, &group->location);
}

static void hide_in_stacks(View *view, const bool *hidden) {
  AUTO_ARENA Arena scratch = {0};
  const Holder *holders = drop_hidden_stacks(&scratch, view, hidden);
  hide_in_times(view, holders);
  Profile *profile = &view->profile;
  profile->stack_costs.items =
      copy_rows(view, profile->stack_costs.items, profile->stack_costs.count, sizeof(StackCost));
  VEC_EACH (cost, &profile->stack_costs) {
    Holder holder = holders[cost->stack];
    cost->stack = holder.stack;
    if (holder.is_hidden)
      *cost = (StackCost){0, cost->thread, holder.stack, holder.site};
  }
  hide_in_heap(view, holders);
}

void view_hide(View *view, Hidden hidden) {
  view->unhidden = copy_rows(view, &view->profile, 1, sizeof(Profile));
  view->hidden_functions =
      copy_rows(view, hidden.functions, view->profile.functions.count, sizeof(bool));
  hide_functions(view, hidden.functions);
  if (view->profile.stack_costs.count || view->profile.holdings.count)
    hide_in_stacks(view, hidden.functions);
  if (view->profile.inlines.count > 1 && memchr(hidden.inlines, true, view->profile.inlines.count))
    hide_inlines(view, hidden.inlines);
}
