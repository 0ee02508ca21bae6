// The pieces that answers are made of; viewer/src/api.ts has their types. Each function writes
// members of an object that is already open. Exact numbers are strings, since JavaScript's numbers
// hold only 53 bits.
#pragma once
#include "analysis/stack_sites.h"
#include "api/query.h"

// A Figure, as an item of an array or after a key: one measure of a value for each event.
void reply_figure(const Query *query, const Measure *measure, const int64_t *values,
                  bool is_estimate);

// A Cost: a Figure for each event that is shown.
void reply_cost(const Query *query, const char *key, const int64_t *values, bool is_estimate);

// A Figure that is no row's.
void reply_plain_figure(const Query *query, const char *key, int64_t value, uint32_t decimals,
                        Str unit, int64_t whole);

// A Figure of nanoseconds that are no event's.
void reply_time(const Query *query, const char *key, int64_t time_ns, int64_t whole_ns);

// A Count, or nothing for CALLS_UNKNOWN.
void reply_count(const Query *query, const char *key, int64_t count);

// Nothing for an empty text.
void reply_text(const Query *query, const char *key, Str text);

// Nothing for false.
void reply_flag(const Query *query, const char *key, bool is_set);

// The members of a Name: what a row is of, and where that is.
void reply_name(const Query *query, const Row *row);

// The members of a Row: its Name, costs and calls.
void reply_row(const Query *query, const Row *row);

// `frames`, the Names on a stack from the innermost out, each at the line where it stands; and
// `more`, how many are left out past the first `most`. The first that is the user's own says so,
// and is never left out.
void reply_stack(const Query *query, Lens *lens, StackId stack, LocationId location, size_t most);

// `place`, `callee` and `state`, as far as they are known.
void reply_site(const Query *query, const Profile *profile, const StackSite *site, StackId stack);
