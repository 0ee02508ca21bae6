// The functions that the user's patterns choose. A pattern covers a function's name, its full
// name or any of its symbols. Each object is searched as it is mapped, while the program waits.
#pragma once
#include "symbols/binary.h"
#include "translator/protocol.h"

// Each list ends in null, or is null.
typedef struct {
  char **of[WATCH_KIND_COUNT];
  char **skipped; // For skip_functions. The translator only folds stacks by them.
} WatchPatterns;

typedef struct Watches Watches;

// Borrows the patterns. Returns null if there are none.
Watches *watches_new(const WatchPatterns *patterns);
void watches_free(Watches *watches);

// Sets the `watches` of an object's bounds.
void watches_mark(Watches *watches, Binary *binary, uint32_t object, Bounds *bounds, size_t count);

const char *watches_name(const Watches *watches, uint32_t object, uint64_t entry);

// For the patterns that have matched no function.
bool watches_lack_matches(const Watches *watches);
void watches_look_for_inlined(Watches *watches, Binary *binary);
void watches_warn(const Watches *watches, Profile *profile);
