// The selection's loops, as its outline.
#include "api/routes/routes.h"
#include "api/table.h"

bool route_loops(Query *query) {
  return table_reply(query, (TableRequest){.rows = subject_loops(query->subject, query->lens),
                                           .keeps_order = true});
}
