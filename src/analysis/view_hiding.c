// Hides functions and inlined calls in their callers: in the graph, the stacks and all that has
// one.
#include "analysis/fold.h"
#include "analysis/view_rows.h"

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
  view_replace_rows(view, all.costs.count + fold.charges.count, all.calls.count + fold.calls.count);
  for (size_t row = 0; row < all.costs.count; row++)
    if (!fold.moved_costs[row])
      view_add_cost(view, all.costs.items[row], profile_cost_values(&all, row));
  for (size_t row = 0; row < all.calls.count; row++)
    if (!fold.moved_calls[row])
      view_add_call(view, all.calls.items[row], profile_call_values(&all, row));
  view->charge_count = fold.charges.count;
  for (size_t i = 0; i < fold.charges.count; i++) {
    const Charge *charge = &fold.charges.items[i];
    view_add_cost(view, (Cost){charge->thread, charge->site}, fold.charge_values.items + i * width);
    mark_apportioned(view, charge);
  }
  for (size_t i = 0; i < fold.calls.count; i++)
    view_add_call(view, fold.calls.items[i], fold.call_values.items + i * width);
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

static void move_to_holder(const Holder *holders, StackId *stack, LocationId *location) {
  Holder holder = holders[*stack];
  *stack = holder.stack;
  *location = holder.is_hidden ? holder.site : *location;
}

static void hide_in_times(View *view, const Holder *holders) {
  Profile *profile = &view->profile;
  profile->samples.items =
      copy_rows(view, profile->samples.items, profile->samples.count, sizeof(Sample));
  VEC_EACH (sample, &profile->samples)
    move_to_holder(holders, &sample->stack, &sample->location);
  profile->lock_waits.items =
      copy_rows(view, profile->lock_waits.items, profile->lock_waits.count, sizeof(LockWait));
  VEC_EACH (wait, &profile->lock_waits)
    move_to_holder(holders, &wait->stack, &wait->location);
  const Profile all = *profile;
  VIEW_REPLACE_TABLE(view, &profile->spans, all.spans.count);
  VEC_EACH (span, &all.spans)
    if (span->kind != SPAN_CALL || !holders[span->stack].is_hidden)
      VEC_PUSH(&profile->spans, (Span){span->start_ns, span->duration_ns, span->thread, span->kind,
                                       holders[span->stack].stack});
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
