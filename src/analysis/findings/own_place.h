// Which code a finding may point at: what the user built and can change.
#pragma once
#include "analysis/findings/findings.h"
#include "analysis/frames.h"
#include "analysis/own_code.h"

typedef struct {
  const Profile *profile;
  OwnCode code;
  // False if nothing of the user's ran. The programs' own functions then stand in.
  bool is_users;
  const bool *allocators; // In a heap profile, by name: those that only allocate for their callers.
} OwnPlaces;

OwnPlaces own_places_new(Arena *arena, const Profile *profile);

// Returns false for foreign code that is not inlined into the user's.
bool own_place_at(const OwnPlaces *own, LocationId location, OwnPlace *place);

// Steps out to the innermost frame that is on a line of the user's, if there is one.
bool own_place_step_out(const OwnPlaces *own, Frame *frame);

// Whether the user's compiler made it, be it from a library's header.
bool own_place_is_compiled(const OwnPlaces *own, FunctionId function);

// "list.c:12 in insert". Either part may be lacking, or both.
Str own_place_text(Arena *arena, const Profile *profile, const OwnPlace *place);

static inline bool own_place_equal(const OwnPlace *a, const OwnPlace *b) {
  return a->file == b->file && a->line == b->line && (a->line || a->function == b->function);
}
