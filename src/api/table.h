// Answers with a page of rows, by the arguments search, sort, reversed, offset and count.
#pragma once
#include "api/query.h"

// `kept` remembers the order for the next request, and is optional. A row is left out if
// `is_wanted`, which is optional too, says so by the request's arguments alone.
typedef struct {
  RowList rows;
  Ordering *kept;
  bool (*is_wanted)(const Query *query, const Row *row);
  bool keeps_order; // The rows stay as they are, whatever `sort` says.
} TableRequest;

bool table_reply(const Query *query, TableRequest request);
