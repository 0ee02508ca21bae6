// The selection as a place from which to follow calls.
#pragma once
#include "analysis/reach.h"
#include "api/query.h"

// It lives as long as the query.
const Anchor *anchor_of_subject(const Query *query);

// A function's row, with its part of the selection for its costs.
Row anchor_row(const Query *query, const Reached *reached);
