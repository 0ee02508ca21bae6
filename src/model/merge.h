// Joins profiles into one, following the schema. Events are matched by name, and the same object,
// function, place or stack in two profiles becomes one row. Costs keep their parts and threads.
#pragma once
#include "base/error.h"
#include "model/profile.h"

typedef struct Merger Merger;

Merger *merger_new(void);

// `from` is valid, and is not needed afterwards. Its warnings are left to the caller, who knows
// where it came from. After a failure the merger can only be freed.
bool merger_add(Merger *merger, const Profile *from, Error *error);

// Adds a warning of the caller's choice.
void merger_warn(Merger *merger, Str text);

// Frees the merger. The sums may overflow, so the profile has yet to be validated.
Profile *merger_finish(Merger *merger);

void merger_free(Merger *merger);
