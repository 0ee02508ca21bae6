// The selection's callers and callees.
#include "query/relatives.h"
#include "api/routes/routes.h"
#include "api/table.h"

bool route_callers(Query *query) {
  return table_reply(
      query, (TableRequest){.rows = relatives_callers(query->arena, &query->subject->scope)});
}

bool route_callees(Query *query) {
  return table_reply(
      query, (TableRequest){.rows = relatives_callees(query->arena, &query->subject->scope)});
}
