#include "api/routes/routes.h"

bool route_tree(Query *query) {
  return error_set(query->error, "not built yet");
}
