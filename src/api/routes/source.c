#include "api/routes/routes.h"

bool route_source(Query *query) {
  return error_set(query->error, "not built yet");
}
