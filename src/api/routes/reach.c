// The selection's callers and callees at any distance.
#include "api/anchor.h"
#include "api/routes/routes.h"
#include "api/table.h"

static bool reply_reach(const Query *query, Direction direction) {
  const Flow *flow = anchor_flow(query);
  Reach reach = reach_find(query->arena, flow, anchor_of_subject(query, flow), direction);
  RowList rows = {arena_new(query->arena, reach.count, sizeof(Row)), reach.count};
  for (size_t i = 0; i < reach.count; i++)
    rows.items[i] = anchor_row(query, &reach.items[i]);
  return table_reply(query, (TableRequest){.rows = rows});
}

bool route_all_callers(Query *query) {
  return reply_reach(query, TO_CALLERS);
}

bool route_all_callees(Query *query) {
  return reply_reach(query, TO_CALLEES);
}
