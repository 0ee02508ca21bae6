#include "api/routes/routes.h"

bool route_all_callers(Query *query) {
  return error_set(query->error, "not built yet");
}

bool route_all_callees(Query *query) {
  return error_set(query->error, "not built yet");
}
