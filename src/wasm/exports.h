// What the one-file report's worker calls (viewer/src/host/worker.ts), beside malloc and free.
#pragma once
#include "api/session.h"

// Opens a pack, which must never be freed.
Session *report_open(const char *pack, size_t size);

// The request is the route, then names and values in turn, each ending in a NUL.
// Returns JSON that ends in a NUL, for free().
char *report_answer(Session *session, const char *request, size_t size);
