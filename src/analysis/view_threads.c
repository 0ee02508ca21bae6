// Narrows a view to some of its threads.
#include "analysis/values.h"
#include "analysis/view_rows.h"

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
  view_replace_rows(view, all.costs.count, all.calls.count);
  VIEW_REPLACE_TABLE(view, &view->profile.jumps, all.jumps.count);
  for (size_t row = 0; row < all.costs.count; row++)
    if (kept[all.costs.items[row].thread])
      view_add_cost(view, all.costs.items[row], profile_cost_values(&all, row));
  for (size_t row = 0; row < all.calls.count; row++)
    if (kept[all.calls.items[row].thread])
      view_add_call(view, all.calls.items[row], profile_call_values(&all, row));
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
