// The selection's callers and callees at any distance.
#include "api/anchor.h"
#include "api/routes/routes.h"
#include "api/table.h"

static RowList find_rows(const Query *query, Direction direction) {
  const Flow *flow = lens_flow(query->lens);
  Arena *arena = &query->subject->arena;
  Reach reach = reach_find(arena, flow, anchor_of_subject(query), direction);
  RowList rows = {arena_new(arena, reach.count, sizeof(Row)), reach.count};
  for (size_t i = 0; i < reach.count; i++)
    rows.items[i] = anchor_row(query, &reach.items[i]);
  return rows;
}

static bool reply_reach(const Query *query, Direction direction) {
  RowList *rows =
      direction == TO_CALLERS ? &query->subject->all_callers : &query->subject->all_callees;
  if (!rows->items)
    *rows = find_rows(query, direction);
  return table_reply(query, (TableRequest){.rows = *rows});
}

bool route_all_callers(Query *query) {
  return reply_reach(query, TO_CALLERS);
}

bool route_all_callees(Query *query) {
  return reply_reach(query, TO_CALLEES);
}
