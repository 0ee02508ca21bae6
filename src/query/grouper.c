#include "query/grouper.h"

Row *grouper_add(Grouper *grouper, MapKey key, GroupIds *groups) {
  uint32_t *id = map_slot(&grouper->ids, key);
  bool is_new = *id == MAP_ABSENT;
  if (is_new)
    *id = (uint32_t)VEC_PUSH(&grouper->rows, (Row){0});
  VEC_PUSH(groups, *id);
  return is_new ? &grouper->rows.items[*id] : NULL;
}

Row *grouper_add_inlined(Grouper *grouper, InlineId copy, GroupIds *groups) {
  const Inline *call = &grouper->graph->profile->inlines.items[copy];
  Row *row = grouper_add(grouper, (MapKey){map_pack(call->name, call->file), call->line}, groups);
  if (row)
    *row = row_of_inline(grouper->graph, copy);
  return &grouper->rows.items[groups->items[groups->count - 1]];
}

RowList grouper_measure(Arena *arena, Grouper *grouper, Classify *classify, void *context,
                        CallCounting counting) {
  GroupCosts costs = groups_measure(arena, grouper->graph, grouper->within, classify, context);
  if (!(grouper->graph->profile->flags & PROFILE_HAS_CALL_COUNTS))
    counting = COUNT_NO_CALLS;
  RowList rows = {arena_new(arena, costs.count, sizeof(Row)), costs.count};
  for (GroupId group = 0; group < costs.count; group++) {
    const GroupCost *cost = &costs.items[group];
    Row *row = &rows.items[group];
    *row = grouper->rows.items[group];
    row->self = cost->self;
    row->inclusive = cost->inclusive;
    row->estimates = cost->estimates;
    row->calls = counting == COUNT_CALLS_IN ? cost->calls_in : cost->calls_out;
    if (counting == COUNT_NO_CALLS)
      row->calls = CALLS_UNKNOWN;
    row->recursive_calls = 0;
  }
  return rows;
}

void grouper_free(Grouper *grouper) {
  map_free(&grouper->ids);
  VEC_FREE(&grouper->rows);
}
