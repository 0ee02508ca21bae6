// Checks a profile once, after reading, so that analysis need not.
#pragma once
#include "base/error.h"
#include "model/profile.h"

enum { EVENT_DECIMALS_LIMIT = 18 };

// A profile that passes has:
// - from 1 to PROFILE_EVENT_LIMIT events, with distinct names that are not empty;
// - every id in range, row 0 all zeroes where it means "unknown", and one value for each
//   event in every cost and call;
// - each inline's parent before it;
// - no negative count, no more recursive calls than calls, and no conditional jump taken
//   more often than it was executed;
// - no run of code that passes the end of the address space;
// - for each event, absolute values that sum to at most INT64_MAX over all costs and calls
//   together; the same holds for call counts, and for each of the two jump counts. With stacks
//   and exact inclusive costs it need only hold for each table but `calls`, for the calls into
//   each function, and for each function's self costs with its calls.
bool profile_validate(const Profile *profile, Error *error);
