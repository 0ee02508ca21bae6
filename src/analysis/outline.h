// A profile without its instructions: the self costs at one source position are added up, and the
// jumps are left out. Only a listing of machine code can tell the difference, and there are far
// fewer rows to go through whenever the user chooses other threads or hides other code.
#pragma once
#include "base/buckets.h"
#include "model/profile.h"

typedef struct Outline {
  Profile profile; // Borrows its other tables. Never grow or free it.
  const Profile *detail;
  Buckets costs, jumps; // The rows of `detail`, by function.
  Arena arena;
} Outline;

Outline outline_new(const Profile *detail);
void outline_free(Outline *outline);
