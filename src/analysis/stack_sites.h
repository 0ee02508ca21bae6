// Where a stack stands as its owner would say it: at the innermost line of the user's own, which
// called into a library, and not deep within that library.
#pragma once
#include "analysis/findings/own_place.h"

typedef struct {
  OwnPlace place;  // All zeroes if the stack has no code of the user's.
  StringId callee; // The foreign function called or inlined there, or else the last library's.
  WaitCause cause; // WAIT_CAUSE_COUNT if the stack was running.
} StackSite;

typedef struct StackSites StackSites;

// They live as long as the arena and the profile. A stack is walked once, however often it is met.
StackSites *stack_sites_new(Arena *arena, const Profile *profile);

// `location` is within the innermost frame.
StackSite stack_site(StackSites *sites, StackId stack, LocationId location);

// "sleeping", "waiting for a lock" and so on; "running" for WAIT_CAUSE_COUNT.
Str wait_cause_text(WaitCause cause);

// "sleeping in usleep at log.c:12 in flush", less whatever is not known.
Str stack_site_text(Arena *arena, const Profile *profile, const StackSite *site);

// Equal for sites with one line, callee and cause.
MapKey stack_site_key(const StackSite *site);
